"""From a table to a rule file: read, learn, print."""

import hashlib
import json
import logging
import time
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from dss.api import Rules
from dss.data.dataset import Dataset
from dss.data.reading import ReadOptions, read_dataset
from dss.learner import Learner
from dss.provenance import with_checksum
from dss.rules.printer import format_ruleset
from dss.text import counted
from dss.trees.tree import Tree

log = logging.getLogger("dss")


@dataclass(frozen=True)
class Learned:
    rules: Rules
    tree: Tree | None
    data: Dataset
    rows: int
    seconds: dict[str, float]


def learn(data: Any, *, algorithm: str = "c45", **options: Any) -> Rules:
    """Learns rules from a file, a pandas, Polars or Arrow table, or a list of dicts.

    `options` are those of reading, such as `target` and `ignore`, the algorithm's own, and `cost`.
    """
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    return learn_from(data, ReadOptions(**reading), Learner.named(algorithm, options)).rules


def learn_from(source: Any, reading: ReadOptions, learner: Learner) -> Learned:
    started = time.perf_counter()
    log.info("reading the table")
    table = read_dataset(source, reading, learner.registry)
    for notice in table.notices:
        log.warning("%s", notice)
    data, loaded = table.dataset, time.perf_counter()
    ruleset, tree = learner.fit(data)
    fitted = time.perf_counter()

    origin = f"Learned by {learner.describe()} from {counted(len(data), 'row')}, hash {_fingerprint(data)}"
    text = with_checksum(format_ruleset(replace(ruleset, comments=(origin,))))
    ruleset = replace(ruleset, comments=tuple(line[2:] for line in text.split("\n", 2)[:2]))
    seconds = {"load": loaded - started, "fit": fitted - loaded, "write": time.perf_counter() - fitted}
    return Learned(Rules(text, ruleset, data.name), tree, data, table.rows, seconds)


def _fingerprint(data: Dataset) -> str:
    """A hash of the typed table, so that it does not depend on how the file was saved."""
    digest = hashlib.sha256(np.ascontiguousarray(data.weights).data)
    for column in (*data.inputs, data.target):
        digest.update(json.dumps([column.name, column.kind, column.labels]).encode())
        digest.update(np.ascontiguousarray(column.values).data)
    return digest.hexdigest()[:12]
