"""The first pass: of each column, every different cell if there are few enough, and otherwise a sample."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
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
    `sample` has the cells of the different rows with the lowest `hashes`, which occur `repeats` times each.
    `digest` is the sum of all rows' hashes.
    """

    rows: int
    digest: int
    tally: pa.Table | None
    hashes: Ints
    repeats: Ints
    sample: pa.Array

    def cases(self) -> pa.Array:
        """The sample with its rows repeated in proportion."""
        ends = np.cumsum(self.repeats)
        count = min(ends[-1], SAMPLE_ROWS)
        return self.sample.take(from_numpy(ends.searchsorted(np.arange(count) * ends[-1] // count, "right")))


def comparable(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow cannot group lists and the like, which the reader takes as text in any case."""
    return as_text(cells) if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type) else cells


def survey(most: int, blocks: Iterator[pa.Table]) -> Iterable[tuple[int, Survey]]:
    """Of each column of a partition, whose last holds the rows' positions."""
    found: dict[int, Survey] = {}
    for block in blocks:
        *columns, positions = map(comparable, block.columns)
        hashes = _row_hashes(columns, len(block))
        (lowest, repeats), digest = _lowest(hashes, np.ones(len(block), np.int64)), int(hashes.sum())
        for index, cells in enumerate(columns):
            earlier, tally = found.get(index), None
            if not earlier or earlier.tally is not None:
                tally = _tally(most, cells, positions)
            sample = cells.combine_chunks().take(from_numpy(lowest))
            own = Survey(len(block), digest, tally, hashes[lowest], repeats, sample)
            found[index] = _merged(most, earlier, own) if earlier else own
    return found.items()


def merge(most: int, index: int, surveys: Iterator[Survey]) -> Survey:
    return reduce(lambda one, other: _merged(most, one, other), surveys)


def _merged(most: int, one: Survey, other: Survey) -> Survey:
    tally = None
    if one.tally is not None and other.tally is not None:
        tally = _grouped(most, pa.concat_tables([one.tally, other.tally]))
    hashes = np.concatenate([one.hashes, other.hashes])
    lowest, repeats = _lowest(hashes, np.concatenate([one.repeats, other.repeats]))
    sample = pa.concat_arrays([one.sample, other.sample]).take(from_numpy(lowest))
    return Survey(one.rows + other.rows, one.digest + other.digest, tally, hashes[lowest], repeats, sample)


def _tally(most: int, cells: pa.ChunkedArray, positions: pa.ChunkedArray) -> pa.Table | None:
    # The first rows of most wide columns show that they are.
    if len(cells[: 2 * most].unique()) > most + 1:
        return None
    return _grouped(most, pa.table({"cell": cells, "count": np.ones(len(cells), np.int64), "first": positions}))


def _grouped(most: int, rows: pa.Table) -> pa.Table | None:
    tally = rows.group_by("cell", use_threads=False).aggregate([("count", "sum"), ("first", "min")])
    tally = tally.rename_columns({"count_sum": "count", "first_min": "first"})
    return tally if len(tally) - tally["cell"].null_count <= most else None


def _row_hashes(columns: Sequence[pa.ChunkedArray], rows: int) -> Ints:
    hashes = np.zeros(rows, np.int64)
    for cells in columns:
        # Multiplying by an odd number spreads the low bits upwards, and the shift brings the high ones down.
        hashes = (hashes ^ _cell_bits(cells)) * 0x2545F4914F6CDD1D + 1
        hashes ^= hashes >> 32 & 0xFFFFFFFF
    return hashes


def _cell_bits(cells: pa.ChunkedArray) -> Ints:
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return to_numpy(cells, np.float64, np.nan).view(np.int64)
    if pa.types.is_integer(cells.type) or pa.types.is_timestamp(cells.type):
        return to_numpy(cells, np.int64, -(2**63))
    coded = as_text(cells).combine_chunks().dictionary_encode()
    sums = np.array([*map(zlib.crc32, coded.dictionary.cast(pa.binary()).to_pylist()), -1], np.int64)
    return sums.take(to_numpy(coded.indices, np.int32, -1))


def _lowest(hashes: Ints, repeats: Ints) -> tuple[Ints, Ints]:
    """A row with each of the lowest hashes, and that hash's repeats in all."""
    order = np.argsort(hashes)
    starts = np.flatnonzero(np.append(True, np.diff(hashes[order]) != 0))
    return order[starts[:SAMPLE_ROWS]], np.add.reduceat(repeats[order], starts)[:SAMPLE_ROWS]
