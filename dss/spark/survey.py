"""The first pass: of each column, every different cell if there are few enough, and otherwise a sample."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dss.data.arrays import as_text, from_numpy, to_numpy
from dss.trees.arrays import Ints

SAMPLE_ROWS = 100_000
# A wide table has fewer rows in its sample, which the driver must hold.
SAMPLE_CELLS = 4_000_000
# In a miniature, a cell keeps this many of its repeats however rare it is, or a sparse column would pass for an ID.
REPEATS = 3
_CASES = 5_000
# Enough of a text to tell a number or a date from an ID or prose.
_CHARACTERS = 200


class Survey(NamedTuple):
    """What the driver learns of one column. It is the same however the rows were partitioned.

    `tally` has each different `cell`, with its `count` and `first` position, or is None if they are too many.
    Only then is there a `sample`, of up to `size` cells. `cases` are of the same few rows in every column.
    `digest` is the sum of all rows' hashes.
    """

    rows: int
    digest: int
    size: int
    tally: pa.Table | None
    sample: pa.Array
    cases: pa.Array


class Piece(NamedTuple):
    """One column in some rows. `sample` has a `cell` for each row with a low `hash`, and that row's `repeats`."""

    rows: int
    digest: int
    size: int
    tally: pa.Table | None
    sample: pa.Table


def comparable(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """In a type that Arrow can group. The reader takes all but numbers and dates as text in any case."""
    if pa.types.is_float16(cells.type):
        return cells.cast(pa.float64())
    typed = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_date, pa.types.is_timestamp)
    return cells if any(test(cells.type) for test in typed) else as_text(cells)


def survey(most: int, blocks: Iterator[pa.Table]) -> Iterable[tuple[int, Piece]]:
    """Of each column of a partition, whose last holds the rows' positions."""
    rows, digest, samples, tallies = 0, 0, list[pa.Table](), dict[int, pa.Table | None]()
    for block in blocks:
        *columns, positions = map(comparable, block.columns)
        size = min(SAMPLE_ROWS, max(SAMPLE_CELLS // len(columns), REPEATS * (most + 1)))
        hashes = _row_hashes(columns, len(block))
        rows, digest = rows + len(block), digest + int(hashes.sum())
        hashed = {str(index): cells for index, cells in enumerate(columns)} | {"hash": hashes}
        fresh = pa.table(hashed | {"repeats": np.ones(len(block), np.int64)})
        if samples and len(samples[0]) == size:
            fresh = fresh.filter(from_numpy(hashes <= samples[0]["hash"][-1].as_py()))
        samples = [_lowest(size, *samples, fresh)]
        for index, cells in enumerate(columns):
            if index not in tallies:
                tallies[index] = _tally(most, cells, positions)
            elif tallies[index] is not None:
                tallies[index] = _added(most, tallies[index], _tally(most, cells, positions))
    for index, tally in tallies.items():
        sample = samples[0].select([str(index), "hash", "repeats"]).rename_columns({str(index): "cell"})
        yield index, Piece(rows, digest, size, tally, sample)


def merge(most: int, index: int, pieces: Iterator[Piece]) -> Survey:
    whole = reduce(partial(_merged, most), pieces)
    cells, ends = whole.sample["cell"].combine_chunks(), np.cumsum(to_numpy(whole.sample["repeats"], np.int64))
    if whole.tally is None and cells.type == pa.string():
        cells = pc.utf8_slice_codeunits(pc.utf8_trim_whitespace(cells), 0, _CHARACTERS)
    count = min(ends[-1], _CASES)
    cases = cells.take(from_numpy(ends.searchsorted(np.arange(count) * ends[-1] // count, "right")))
    sample = cells if whole.tally is None else pa.nulls(0, cells.type)
    return Survey(whole.rows, whole.digest, min(whole.rows, whole.size), whole.tally, sample, cases)


def _merged(most: int, one: Piece, other: Piece) -> Piece:
    tally, sample = _added(most, one.tally, other.tally), _lowest(one.size, one.sample, other.sample)
    return Piece(one.rows + other.rows, one.digest + other.digest, one.size, tally, sample)


def _added(most: int, one: pa.Table | None, other: pa.Table | None) -> pa.Table | None:
    return None if one is None or other is None else _grouped(most, pa.concat_tables([one, other]))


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


def _lowest(size: int, *samples: pa.Table) -> pa.Table:
    """A row with each of the lowest hashes, and that hash's repeats in all."""
    rows = pa.concat_tables(samples)
    hashes = to_numpy(rows["hash"], np.int64)
    order = np.argsort(hashes)
    starts = np.flatnonzero(np.append(True, np.diff(hashes[order]) != 0))
    repeats = np.add.reduceat(to_numpy(rows["repeats"], np.int64)[order], starts)[:size]
    return rows.take(from_numpy(order[starts[:size]])).set_column(rows.num_columns - 1, "repeats", from_numpy(repeats))
