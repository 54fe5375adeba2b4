"""The first pass: of each column, every different cell if there are few enough, and otherwise a sample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa

from dss.data.arrays import as_text, from_numpy, to_numpy
from dss.trees.arrays import Ints

SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class Survey:
    """One column in some rows. However the rows were partitioned, merging gives the same survey.

    `tally` has each different `cell`, with its `count` and `first` position, or is None if they are too many.
    `sample` has the cells of the different rows with the lowest `hashes`, and `digest` is the sum of all rows' hashes.
    """

    rows: int
    digest: int
    tally: pa.Table | None
    hashes: Ints
    sample: pa.Array


def comparable(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot group lists and the like, which the reader takes as text in any case."""
    return as_text(cells) if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type) else cells


def survey(most: int, blocks: Iterator[pa.Table]) -> Iterable[tuple[int, Survey]]:
    """Of each column of a partition, whose last two are its rows' positions and hashes."""
    found: dict[int, Survey] = {}
    for block in blocks:
        *columns, positions, hashed = block.columns
        hashes = to_numpy(hashed, np.int64)
        lowest, digest = _lowest(hashes), int(hashes.sum())
        for index, cells in enumerate(map(comparable, columns)):
            earlier, tally = found.get(index), None
            if not earlier or earlier.tally is not None:
                tally = _tally(most, cells, positions)
            own = Survey(len(block), digest, tally, hashes[lowest], cells.combine_chunks().take(from_numpy(lowest)))
            found[index] = _merged(most, earlier, own) if earlier else own
    return found.items()


def merge(most: int, index: int, surveys: Iterator[Survey]) -> Survey:
    return reduce(lambda one, other: _merged(most, one, other), surveys)


def _merged(most: int, one: Survey, other: Survey) -> Survey:
    tally = None
    if one.tally is not None and other.tally is not None:
        tally = _grouped(most, pa.concat_tables([one.tally, other.tally]))
    hashes = np.concatenate([one.hashes, other.hashes])
    lowest = _lowest(hashes)
    sample = pa.concat_arrays([one.sample, other.sample]).take(from_numpy(lowest))
    return Survey(one.rows + other.rows, one.digest + other.digest, tally, hashes[lowest], sample)


def _tally(most: int, cells: pa.ChunkedArray, positions: pa.ChunkedArray) -> pa.Table | None:
    # The first rows of most wide columns show that they are.
    if len(cells[: 2 * most].unique()) > most + 1:
        return None
    return _grouped(most, pa.table({"cell": cells, "count": np.ones(len(cells), np.int64), "first": positions}))


def _grouped(most: int, rows: pa.Table) -> pa.Table | None:
    tally = rows.group_by("cell", use_threads=False).aggregate([("count", "sum"), ("first", "min")])
    tally = tally.rename_columns({"count_sum": "count", "first_min": "first"})
    return tally if len(tally) - tally["cell"].null_count <= most else None


def _lowest(hashes: Ints) -> Ints:
    return np.unique(hashes, return_index=True)[1][:SAMPLE_ROWS]
