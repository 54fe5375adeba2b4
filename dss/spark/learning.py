"""From a DataFrame or a Parquet path to a rule set, with the work done by Spark."""

import logging
import os
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from dss.data.dataset import Dataset
from dss.data.reading import Reading, ReadOptions
from dss.errors import OptionError, Problem
from dss.learner import Learner
from dss.plugin.options import pruner, with_stopping
from dss.rules.model import RuleSet
from dss.spark.coding import encode
from dss.spark.files import find_parts
from dss.spark.growing import Bud, grow
from dss.spark.parts import Parts
from dss.spark.plan import Plan
from dss.spark.reading import Coding, plan_coding, survey_source
from dss.spark.session import explained, session
from dss.spark.sources import Source, of_files, of_frame, of_url
from dss.trees.arrays import Floats
from dss.trees.pruners import mdl, prune_by_length
from dss.trees.settings import Pruner
from dss.trees.tree import Node, Tree

log = logging.getLogger("dss")


class Fitted(NamedTuple):
    """`reading` is of the table's miniature. `loaded` is the time at which the first pass ended."""

    ruleset: RuleSet
    tree: Tree
    reading: Reading
    rows_learned: int
    fingerprint: str
    loaded: float


def fit_on_spark(source: Any, reading: ReadOptions, learner: Learner, *, keep: bool) -> Fitted:
    _refuse_what_needs_rows(learner, reading, keep)
    with ExitStack() as cleanup:
        if isinstance(source, DataFrame):
            rows = of_frame(source)
        else:
            # A path that is wrong is told before Java starts.
            files = [] if "://" in os.fspath(source) else find_parts(os.fspath(source))
            log.info("starting Spark")
            spark = cleanup.enter_context(session(learner.options["master"]))
            rows = of_files(spark, files) if files else of_url(spark, source)
        hint = "Check that the table is whole, and that every worker has this version of dss and enough memory."
        with explained("a Spark job failed", hint):
            return _fit(rows, reading, learner)


def _fit(source: Source, reading: ReadOptions, learner: Learner) -> Fitted:
    log.info("surveying the table")
    most = learner.options["max_values"]
    table = survey_source(source, reading, most)
    for notice in table.reading.notices:
        log.warning("%s", notice)
    learner.check_target(table.reading.dataset)
    coding, loaded = plan_coding(table, reading, most, learner.options["quantiles"]), time.perf_counter()
    with source.parts(coding.places).cached(partial(encode, coding.inputs, coding.target)) as blocks:
        ruleset, tree = fit_blocks(blocks, coding, table.reading.dataset, learner)
    return Fitted(ruleset, tree, table.reading, int(coding.class_rows.sum()), table.fingerprint, loaded)


def fit_blocks(blocks: Parts[Any], coding: Coding, declared: Dataset, learner: Learner) -> tuple[RuleSet, Tree]:
    """Only the names, kinds and labels of `declared` count."""
    for notice in coding.notices:
        log.warning("%s", notice)
    assert learner.algorithm.on_spark
    growth, totals = with_stopping(learner.algorithm.on_spark, learner.options), coding.class_rows.astype(float)

    def learn(factors: Floats | None) -> Tree:
        weights = np.ones(len(totals)) if factors is None else factors
        # The lightest row is that of the whole table, and not of each task's part.
        least = growth.min_cases or float(weights[totals > 0].min())
        legends = [each.legend for each in coding.inputs]
        plan = Plan(legends, coding.target.legend, factors, replace(growth, min_cases=least), {})
        root = Bud(1, Node((totals * weights).tolist()), int(totals.sum()))
        tree = grow(blocks, plan, root, partial(_prune, pruner(learner.options)), learner.options["task_rows"])
        coders = {each.legend: each for each in coding.inputs}
        for node in tree.nodes():
            if node.input and node.cuts:
                node.cuts = (coders[node.input].threshold(node.cuts[0]),)
        return tree

    return learner.fit_elsewhere(declared, totals, learn)


def _prune(method: Pruner | None, tree: Tree, uses: Counter[str]) -> Tree:
    """Each of these judges a node by the counts below it, so a second go at a pruned subtree changes nothing."""
    if method is mdl:
        return prune_by_length(tree, uses)
    return method(Dataset("classes", (), tree.target, np.empty(0), ()), lambda _: tree) if method else tree


def _refuse_what_needs_rows(learner: Learner, reading: ReadOptions, keep: bool) -> None:
    options, leave = learner.options, "Leave it out, or learn from a sample without Spark."
    pruners = "Use mdl, laplace or none, or pessimistic with --set raising=false."
    refusals = [
        (keep, "--keep", leave),
        (options["steps"], "--steps", leave),
        (reading.drop_duplicates, "--drop-duplicates", "Drop them first, with Spark's dropDuplicates."),
        (learner.shared["fill"], "--fill", "Leave it out: a row with a gap goes down both branches."),
        (learner.shared["bins"], "--bins", "Set max_values and quantiles instead."),
        (options["prune"] in ("reduced-error", "cost-complexity"), f"{options['prune']} pruning", pruners),
        (options["prune"] == "pessimistic" and options["raising"], "pessimistic pruning with raising", pruners),
    ]
    problems = [
        Problem("not-on-spark", f"{what} needs all the rows on one machine, so it does not work on Spark", hint)
        for asked, what, hint in refusals
        if asked
    ]
    if problems:
        raise OptionError(*problems)
