"""The work of a run: learn, measure and draw, and later look into one node."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from dss.data.dataset import Dataset
from dss.data.profile import shown_rows
from dss.data.reading import Reading
from dss.drawing.formats import DRAWINGS
from dss.drawing.outline import outline_nodes
from dss.drawing.style import main_classes
from dss.evaluation import tables
from dss.evaluation.algorithms import evaluate_learned
from dss.evaluation.plans import Method
from dss.learner import Learner
from dss.plugin.options import MAX_STEPS, PruningOptions, TreeOptions
from dss.service import limits
from dss.service.jobs.learning import learn_and_report, learner_asked
from dss.service.jobs.tables import read
from dss.service.replies import Refusal, Reply, json_reply
from dss.service.scratch.shelf import read_json, write_json
from dss.service.scratch.tables import StoredTable
from dss.trees.formats import tree_outline
from dss.trees.passages import Passage, passages, path_to, shares_along
from dss.trees.steps import Step
from dss.trees.tree import Tree
from dss.trees.working import step_in_words

log = logging.getLogger("dss")

_RULES_SHOWN = 20


class _Progress(logging.Handler):
    """Writes down each step that the library logs. Growing is a fixed part of the whole, and the folds are the rest."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.share = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            share = self.share + (1 - self.share) * getattr(record, "tested", 0)
            write_json(self._path, {"step": record.getMessage(), "share": round(share, 3)})


def learn(folder: Path, table: StoredTable, settings: Mapping[str, Any]) -> Reply:
    """Leaves the rules, their evaluation and the trees in `folder`, and answers with a summary."""
    started, learner = time.perf_counter(), learner_asked(settings, None)
    with _reporting(folder / "progress.json") as progress:
        log.info("reading the table")
        reading = read(table, settings)
        watched = _keeping_steps(learner, len(reading.dataset.inputs))
        progress.share = 0.05
        learned, report = learn_and_report(table.upload(), settings, watched)
        rules, trees = learned.rules, {}
        (folder / "source").write_bytes(rules.text.encode())
        if learned.tree:
            trees["pruned"] = _keep_tree(folder / "pruned", learned.tree, learned.data)
            progress.share = 0.2
            if unpruned := _unpruned(learner, learned.data):
                trees["unpruned"] = _keep_tree(folder / "unpruned", unpruned, learned.data)
        progress.share = 0.35
        evaluation = evaluate_learned(reading, learner, rules.ruleset, Method(folds=settings.get("folds")))
    write_json(folder / "evaluation.json", evaluation.to_dict())
    write_json(folder / "evaluation.tables", tables.in_words(evaluation, _RULES_SHOWN))
    scores = evaluation.models[0].scores
    return json_reply(
        {
            **report,
            "description": learner.describe(),
            "inputs": len(learned.data.inputs),
            "leaves": trees.get("pruned"),
            "unpruned_leaves": trees.get("unpruned"),
            "accuracy": evaluation.accuracy,
            "rmse": getattr(scores, "rmse", None),
            "method": evaluation.method,
            "figures": tables.figures(scores, bool(evaluation.costs)),
            "seconds": round(time.perf_counter() - started, 3),
        }
    )


def node(stem: Path, table: StoredTable, settings: Mapping[str, Any], place: int, query: Mapping[str, Any]) -> Reply:
    """`stem` names one of a run's trees."""
    ways = _passages(stem)
    if place > len(ways):
        raise Refusal(404, "no-node", f"this tree has the nodes 0 to {len(ways)}", "Give a place in its `nodes`.")
    reading, path = read(table, settings), path_to(place, ways)
    shares = shares_along(path, reading.dataset)
    rows = np.flatnonzero(shares)
    # Whole cases say more than the fractions of those with gaps.
    page = rows[np.argsort(shares[rows] < 1, kind="stable")][query["offset"] :][: query["limit"]]
    weight = float(shares @ reading.dataset.weights)
    cases = {"total": len(rows), "weight": weight, "shares": shares[page].tolist(), **_cells(reading, path, page)}
    with stem.with_suffix(".steps").open("rb") as lines:
        step = orjson.loads(next(islice(lines, place, None)))
    working = step and step_in_words(Step.of(step), weight)
    return json_reply({"node": place, "cases": cases, "step": step, "working": working})


@contextmanager
def _reporting(path: Path) -> Iterator[_Progress]:
    progress, level = _Progress(path), log.level
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    try:
        yield progress
    finally:
        log.removeHandler(progress)
        log.setLevel(level)


def _keeping_steps(learner: Learner, inputs: int) -> Learner:
    if not issubclass(learner.algorithm.options, TreeOptions):
        return learner
    most = limits.MAX_WORKING_LINES // max(inputs, 10)
    # This pruner grows a tree for each of its folds, and each would keep its working.
    most = min(most, MAX_STEPS) if learner.options.get("prune") == "cost-complexity" else most
    return replace(learner, options={**learner.options, "steps": most})


def _unpruned(learner: Learner, data: Dataset) -> Tree | None:
    """None if nothing was pruned, or if a plugin prunes in a way of its own."""
    own = issubclass(learner.algorithm.options, PruningOptions)
    if (learner.options if own else learner.shared).get("prune", "none") == "none":
        return None
    options = {**learner.options, "prune": "none"} if own else learner.options
    bare = replace(learner, options=options, shared={**learner.shared, "prune": "none"})
    return _keeping_steps(bare, len(data.inputs)).fit(data)[1]


def _keep_tree(stem: Path, tree: Tree, data: Dataset) -> int:
    """Returns the number of its leaves."""
    log.info("drawing the %s tree", stem.name)
    outline, (nodes, ways) = tree_outline(tree), passages(tree, data)
    for suffix, draw in DRAWINGS.items():
        stem.with_suffix(suffix).write_bytes(draw(outline).encode())
    steps = [each.step for each in nodes]
    stem.with_suffix(".steps").write_bytes(b"\n".join(orjson.dumps(step, default=float) for step in steps))
    write_json(stem.with_suffix(".passages"), list(map(tuple, ways)))
    # Nodes whose working was not kept were grown after the others. No case reached those that were never grown.
    order = {place: step.number if step else np.inf for place, step in enumerate(steps) if nodes[place].weight}
    counted = [shown | {"cases": each.weight} for shown, each in zip(outline_nodes(outline), nodes, strict=True)]
    drawn = {"classes": main_classes(outline.weights), "nodes": counted}
    write_json(stem.with_suffix(".json"), drawn | {"growth": sorted(order, key=order.__getitem__)})
    return sum(not each.children for each in nodes)


@lru_cache(2)
def _passages(stem: Path) -> list[Passage]:
    return [Passage(*way) for way in read_json(stem.with_suffix(".passages")) or ()]


def _cells(reading: Reading, path: list[Passage], rows: np.ndarray) -> dict[str, Any]:
    """The target and the tested inputs come first. Columns that were left out, such as an ID, tell who a case is."""
    data = reading.dataset
    columns = {column.name: column for column in reading.columns}
    labelled = np.flatnonzero(~columns[data.target.name].missing())
    if len(labelled) == len(data):
        rows = labelled[rows]
    else:
        # Duplicates were dropped, so the cases no longer line up with the table's rows.
        columns = {column.name: column for column in (data.target, *data.inputs)}
    names = list(dict.fromkeys([data.target.name, *(way.input for way in path), *columns]))
    return shown_rows([columns[name] for name in names[: limits.MAX_SHOWN_COLUMNS]], rows)
