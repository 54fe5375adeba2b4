"""What a table of real cases tells a check: how many rows fall in each gap, and which inputs no row has."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.engine.index import Index
from dss.engine.table.columns import Cases
from dss.rules.boxes import Box
from dss.scoring import Scorer, open_cases


class Census(NamedTuple):
    rows: list[int]
    lacking: set[str]
    notices: list[str]


def take_census(engine: Engine, gaps: list[Box], data: Any, reading: ReadOptions) -> Census:
    """A row counts for a gap if it is valid, and what is known of it puts it there."""
    rows, lacking, index = [0] * len(gaps), set(engine.tested), Index(gaps)
    with open_cases(data, reading, engine.ruleset) as table:
        scorer = Scorer(_testing_only_columns(engine, table), table, reading)
        for batch in table.batches():
            columns = scorer.read_inputs(batch.columns)
            lacking -= {name for name, column in columns.items() if name in lacking and not column.missing().all()}
            cases = Cases(engine, columns, len(batch))
            for point in cases.points(cases.valid(np.arange(len(batch) if gaps else 0))):
                for gap in index.members(index.admitting(point)) if None in point else [index.first(point)]:
                    if gap >= 0 and None not in map(point.__getitem__, gaps[gap]):
                        rows[gap] += 1
        return Census(rows, lacking, table.notices)


def _testing_only_columns(engine: Engine, table: OpenTable) -> Engine:
    """Scoring refuses a table that lacks a tested input. Here that is a finding."""
    lenient = copy(engine)
    lenient.tested = engine.tested.intersection(map(engine.match_input, table.names))
    return lenient
