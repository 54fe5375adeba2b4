"""Decides a table by two rule sets: the rows that flip and, where it has the right answers, what that gains."""

from typing import Any

import numpy as np
import pyarrow as pa

from dss.analysis.diff.difference import MAX_FLIPS, Flip, Flips
from dss.data.arrays import to_numpy
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.engine.table import score_columns
from dss.errors import DataError
from dss.evaluation.answers import read_answers
from dss.evaluation.decisions import Decisions
from dss.evaluation.measures import ClassScores, measure
from dss.rules.model import Outcome, RuleSet
from dss.scoring import Scorer, open_cases


def flipped_rows(old: Engine, new: Engine, data: Any, reading: ReadOptions) -> Flips:
    flips = Flips()
    column = str(reading.target or new.ruleset.target.name)
    with open_cases(data, reading, old.ruleset, new.ruleset) as table:
        before, after = (_scored(engine, table, reading, flips.notices) for engine in (old, new))
        try:
            index, costs = table.find(column), dict(new.ruleset.target.costs)
            was = _figures(old.ruleset, before, table, reading, index, costs)
            now = _figures(new.ruleset, after, table, reading, index, costs)
            flips.measures = {name: (was[name], now[name]) for name in was if name in now}
        except DataError as error:
            flips.notices.append(f"the decisions were not compared with right answers: {error.problems[0].message}")
    flips.notices = list(dict.fromkeys(flips.notices))
    _count(flips, before["decision"], after["decision"])
    return flips


def _scored(engine: Engine, table: OpenTable, reading: ReadOptions, notices: list[str]) -> pa.Table:
    scorer = Scorer(engine, table, reading)
    parts = list(scorer.decisions())
    notices += scorer.summary.notices
    return pa.concat_tables(parts) if parts else score_columns(engine, {}, 0)


def _figures(
    ruleset: RuleSet, scored: pa.Table, table: OpenTable, reading: ReadOptions, index: int, costs: dict[str, float]
) -> dict[str, float | None]:
    target, weights = read_answers(table, reading, ruleset, index)
    scores = measure(Decisions.of(scored, ruleset, target, weights).take(~target.missing()), target, costs)
    if isinstance(scores, ClassScores):
        return {"accuracy": scores.accuracy, "cost": scores.cost}
    return {"rmse": scores.rmse, "mae": scores.mae}


def _count(flips: Flips, before: pa.ChunkedArray, after: pa.ChunkedArray) -> None:
    numbers: dict[Outcome | None, int] = {None: 0}
    codes = []
    for column in (before, after):
        coded = column.combine_chunks().dictionary_encode()
        lookup = [numbers.setdefault(outcome, len(numbers)) for outcome in coded.dictionary.to_pylist()]
        codes.append(np.array([*lookup, 0], np.int64)[to_numpy(coded.indices, np.int32, -1)])
    (old, new), outcomes = codes, list(numbers)
    rows = np.flatnonzero(old != new)
    flips.cases = len(old)
    flips.keep(Flip(row + 1, outcomes[old[row]], outcomes[new[row]]) for row in rows[:MAX_FLIPS].tolist())
    pairs, counts = np.unique(old[rows] * len(outcomes) + new[rows], return_counts=True)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        flips.counts[outcomes[pair // len(outcomes)], outcomes[pair % len(outcomes)]] = count
