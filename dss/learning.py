"""From a table to a rule file: read, learn, print."""

import hashlib
import json
import logging
import os
import time
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from dss.analysis.keep import keeping
from dss.analysis.keep.declarations import check_units, conformed
from dss.api import Rules, as_rules, parse
from dss.data.dataset import Dataset
from dss.data.habits import Habits
from dss.data.memory import is_spark_frame
from dss.data.reading import ReadOptions, read_dataset
from dss.engine.testing import failed_tests
from dss.errors import DssError, OptionError, Problem
from dss.extras import extra
from dss.files import StrPath
from dss.learner import Learner, class_costs
from dss.provenance import as_learned, is_provenance, learned_by, with_checksum
from dss.rules.model import RuleSet
from dss.rules.printer import format_ruleset
from dss.text import counted
from dss.trees.tree import Tree

log = logging.getLogger("dss")


@dataclass(frozen=True)
class Learned:
    """On Spark, `data` has the table's columns but not its rows."""

    rules: Rules
    tree: Tree | None
    data: Dataset
    rows: int
    rows_learned: int
    seconds: dict[str, float]


def learn(data: Any, *, algorithm: str | None = None, keep: Rules | StrPath | None = None, **options: Any) -> Rules:
    """Learns rules from a file, a pandas, Polars or Arrow table, or a list of dicts.

    `options` are those of reading, such as `target` and `ignore`, the algorithm's own, and `cost`.
    What a person wrote in the rules to `keep` is carried over. The algorithm is by default theirs, or else c45.
    A Spark DataFrame stays where it is, and sprint learns from it.
    """
    algorithm = algorithm or ("sprint" if is_spark_frame(data) else None)
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    old = None if keep is None else as_rules(keep)
    rules = learn_from(data, ReadOptions(**reading), learner_for(algorithm, options, old), old).rules
    for problem in failed_tests(rules.engine) if old else ():
        log.warning("%s", problem.message)
    return rules


def learner_for(algorithm: str | None, options: dict[str, Any], old: Rules | None = None) -> Learner:
    """Unless an algorithm is named, old rules are learned again as they were, but for the `options` given."""
    recorded = learned_by(old.ruleset.comments) if old and not algorithm else None
    if not recorded:
        return Learner.named(algorithm or "c45", options)
    try:
        return Learner.named(recorded[0], recorded[1] | options)
    except DssError as error:
        message = f"the old rules were learned by {recorded[0]}, so it was chosen again, with the options that it had"
        raise type(error)(
            *error.problems, Problem("kept-algorithm", message, "To start afresh, name an algorithm.")
        ) from None


def learn_from(source: Any, reading: ReadOptions, learner: Learner, old: Rules | None = None) -> Learned:
    if learner.algorithm.on_spark and _is_for_spark(source, reading, learner.options["master"]):
        return _learn_on_spark(source, reading, learner, old)
    started = time.perf_counter()
    log.info("reading the table")
    table = read_dataset(source, _reading_as(old.ruleset, reading) if old else reading, learner.registry)
    for notice in table.notices:
        log.warning("%s", notice)
    data, loaded = table.dataset, time.perf_counter()
    if old:
        check_units(old.ruleset, table.habits)
        data = conformed(data, old.ruleset, [*reading.use, *reading.types])
        learner = replace(learner, costs=_costs_as(old.ruleset, data, learner))
    ruleset, tree = learner.fit(data)
    fitted = time.perf_counter()

    header = _header(learner, len(data), _fingerprint(table.dataset), table.habits)
    rules = _relearned(old, ruleset, header) if old else _fresh(ruleset, header, data.name)
    return Learned(rules, tree, data, table.rows, len(data), _seconds(started, loaded, fitted))


def _is_for_spark(source: Any, reading: ReadOptions, master: str | None) -> bool:
    """Spark reads Parquet. Any other file is read here, since only dss reads it as people write it."""
    if is_spark_frame(source):
        return True
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    spread = bool(path) and (Path(path).is_dir() or "://" in path)
    parquet = spread or (bool(path) and (reading.format or Path(path).suffix[1:]).lower() in ("parquet", "pq"))
    if spread and not master:
        hint = "Add --set master=URL, where local[*] is this machine."
        raise OptionError(Problem("no-master", "a folder or a URL is read by Spark, which needs a master", hint))
    if parquet and not master:
        log.warning("with no master, this table is learned from in memory; --set master=URL sends it to Spark")
    if master and not parquet:
        log.warning("only Parquet and Spark's DataFrames go to Spark, so this table is learned from in memory")
    return parquet and bool(master)


def _learn_on_spark(source: Any, reading: ReadOptions, learner: Learner, old: Rules | None) -> Learned:
    with extra("spark", "pyspark"):
        from dss.spark.learning import fit_on_spark

    started = time.perf_counter()
    ruleset, tree, table, rows, fingerprint, loaded = fit_on_spark(source, reading, learner, keep=bool(old))
    fitted, name = time.perf_counter(), table.dataset.name if is_spark_frame(source) else Path(source).stem
    rules = _fresh(ruleset, _header(learner, rows, fingerprint, table.habits), name)
    return Learned(rules, tree, table.dataset, table.rows, rows, _seconds(started, loaded, fitted))


def _header(learner: Learner, rows: int, fingerprint: str, habits: Habits) -> tuple[str, ...]:
    return f"Learned by {learner.describe()} from {counted(rows, 'row')}, hash {fingerprint}", *habits.comments()


def _fresh(ruleset: RuleSet, header: tuple[str, ...], name: str) -> Rules:
    text = with_checksum(format_ruleset(replace(ruleset, comments=header)))
    comments = tuple(line[2:] for line in text.split("\n", len(header) + 1)[:-1])
    return Rules(text, replace(ruleset, comments=comments), name)


def _seconds(started: float, loaded: float, fitted: float) -> dict[str, float]:
    return {"load": loaded - started, "fit": fitted - loaded, "write": time.perf_counter() - fitted}


def _reading_as(old: RuleSet, reading: ReadOptions) -> ReadOptions:
    """What is not said is as it was for the old rules."""
    habits = Habits.of(old)
    return replace(
        reading,
        target=reading.target or old.target.name,
        missing=reading.missing or habits.missing,
        date_format=reading.date_format or habits.date_format,
    )


def _costs_as(old: RuleSet, data: Dataset, learner: Learner) -> dict[str, float]:
    """A kept COST steers learning as it steers the estimate. Weighting by a cost of zero would lose the class."""
    kept = {label: max(cost, 1e-6) for label, cost in old.target.costs.items() if label in data.target.labels}
    return kept | class_costs(learner.costs, data.target)


def _relearned(old: Rules, new: RuleSet, header: tuple[str, ...]) -> Rules:
    before = old.ruleset
    outdated = Habits.of(before).comments()
    own = [i for i, line in enumerate(before.comments) if not is_provenance(line) and line not in outdated]
    gaps = tuple(len(header) + place for place, i in enumerate(own) if i in before.header.gaps)
    comments = (*header, *(before.comments[i] for i in own))
    text = format_ruleset(replace(keeping(before, new), comments=comments, header=replace(before.header, gaps=gaps)))
    # With no checksum, the file counts as holding edits for good.
    return parse(with_checksum(text) if as_learned(old.text) else text, name=old.name, source=before.source)


def _fingerprint(data: Dataset) -> str:
    """A hash of the typed table, so that it does not depend on how the file was saved."""
    digest = hashlib.sha256(np.ascontiguousarray(data.weights).data)
    for column in (*data.inputs, data.target):
        digest.update(json.dumps([column.name, column.kind, column.labels]).encode())
        digest.update(np.ascontiguousarray(column.values).data)
    return digest.hexdigest()[:12]
