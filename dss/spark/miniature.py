"""A small table that the ordinary reader types as it would the whole, so that no rule of reading is written twice.

Each column is made apart from the others, so its rows are not cases.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dss.data import guards
from dss.data.arrays import from_numpy, to_numpy
from dss.data.dataset import Column
from dss.rules.values import Kind
from dss.spark.survey import REPEATS, Survey


class Variety(NamedTuple):
    """What no sample shows of a column. `span` is the width of its range, if it holds only whole numbers."""

    known: int
    different: int
    span: float | None


def in_order(tally: pa.Table) -> pa.Table:
    return tally.sort_by("first").combine_chunks()


def miniature(survey: Survey, variety: Variety | None, seed: int) -> pa.Array | pa.ChunkedArray:
    """A tallied column starts with each different cell, `in_order`, and goes on with their repeats in proportion."""
    rows = survey.size
    if survey.tally is None:
        cells = survey.sample.take(from_numpy(np.arange(rows) % len(survey.sample)))
        return _as_varied(cells, variety) if variety and cells.null_count < rows else cells
    tally = in_order(survey.tally)
    counts = to_numpy(tally["count"], np.int64)
    kept = np.minimum(counts, REPEATS)
    rest = np.cumsum(counts - kept)
    kept += np.diff(rest * (rows - kept.sum()) // max(rest[-1], 1), prepend=0)
    # Shuffled, so that no column seems to predict another.
    repeats = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(kept)), kept - 1))
    return tally["cell"].take(from_numpy(np.concatenate([np.arange(len(kept)), repeats])))


def may_be_id(name: str, survey: Survey) -> bool:
    """Whether a column's `Variety` could get it left out."""
    return survey.tally is None and (not _is_measure(survey.sample) or _named_as_id(name))


def _is_measure(cells: pa.Array) -> bool:
    if pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type):
        return bool((np.abs(to_numpy(cells, np.float64)) < 1e16).all())
    return bool(cells.type != pa.string())


def _named_as_id(name: str) -> bool:
    return guards.reason_to_leave_out(Column(name, Kind.NUMBER, np.arange(100.0)), name) is not None


def _as_varied(cells: pa.Array, variety: Variety) -> pa.Array:
    """In a sample, a column with many repeats looks as if it had none, and a row counter looks sparse."""
    gaps, different = to_numpy(cells.is_null(), bool), cells.drop_null().unique()
    known, places = len(cells) - cells.null_count, np.cumsum(~gaps) - 1
    if variety.different == variety.known and variety.span and variety.span < 2 * variety.known:
        return from_numpy(np.floor(places * (variety.span + 1) / variety.known), gaps)
    wanted = max(known * variety.different // variety.known, known // REPEATS, 1)
    return different.take(from_numpy(places % min(wanted, len(different)), gaps))
