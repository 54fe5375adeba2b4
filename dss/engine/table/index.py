"""Finds the first box for every row of a large table, and groups the rows for which unknowns leave it in doubt."""

from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data.arrays import to_numpy
from dss.engine.index import Block, Index
from dss.engine.table.columns import Cases
from dss.engine.table.kernels import find_pieces, look_up_pieces, match_block, match_complete, padded
from dss.jit import compiled, read_only
from dss.threads import in_parallel

# Few enough rows for their pieces to stay in the processor's cache, and enough for threads to seldom need the GIL.
_CHUNK = 65_536


class Matches(NamedTuple):
    """`first` is a box for each row, or -1. Each of the `doubtful` rows has a group, and each group a sample row.

    Where there are `prints`, a group has the same one in every batch.
    """

    first: NDArray[np.intp]
    doubtful: NDArray[np.intp]
    groups: NDArray[np.intp]
    samples: NDArray[np.intp]
    prints: list[bytes] | None = None


class _Block:
    """One block of the index as the arrays that `match_block` describes."""

    def __init__(self, block: Block) -> None:
        self.start = block.start
        self.tests: list[tuple[int, NDArray[np.float64], int, int]] = []
        rows = [block.everything]
        for dimension, cuts, masks in block.tests:
            self.tests.append((dimension, padded(cuts), len(rows), len(rows) + len(masks)))
            rows += [*masks, block.everything, block.everything ^ reduce(and_, masks)]
        words = (block.everything.bit_length() + 63) // 64
        packed = b"".join(row.to_bytes(8 * words, "little") for row in rows)
        self.masks = np.frombuffer(packed, "<u8").astype(np.uint64).reshape(-1, words)
        self.summaries = (self.masks != 0) @ (np.uint64(1) << np.arange(words, dtype=np.uint64))
        self.unknown = np.array([unknown for *_, unknown in self.tests], np.uint32)


class TableIndex:
    def __init__(self, index: Index) -> None:
        self._blocks = [_Block(block) for block in index.blocks]

    def match_uncompiled(self, cases: Cases) -> Matches:
        """Every row that is in doubt is a group of its own, and the judge's memo finds the repeats."""
        first, rows = np.full(cases.rows, -1, np.intp), np.arange(cases.rows)
        doubtful = reduce(np.logical_or, cases.new.values(), np.zeros(cases.rows, bool))
        for block in self._blocks:
            alive = np.tile(block.masks[0], (len(rows), 1))
            hanging = np.zeros_like(alive)
            for dimension, cuts, base, unknown in block.tests:
                values = cases.places[dimension].at(rows)
                gaps = np.isnan(values)
                alive &= block.masks[np.where(gaps, unknown, base + cuts.searchsorted(values, "right"))]
                hanging[gaps] |= block.masks[unknown + 1]
            each, at = np.arange(len(rows)), (alive != 0).argmax(axis=1)
            bits = alive[each, at] & -alive[each, at]
            # The exponent of a single bit is one more than its position.
            first[rows] = np.where(bits, block.start + 64 * at + np.frexp(bits.astype(float))[1] - 1, -1)
            doubtful[rows] |= (hanging[each, at] & bits) != 0
            rows = rows[bits == 0]
        unsure = cases.valid(np.flatnonzero(doubtful))
        return Matches(first, unsure, np.arange(len(unsure)), unsure)

    def match(self, cases: Cases) -> Matches:
        """Rows with the same admitting boxes, unknowns and new labels have one verdict, and so form a group."""
        places, new, rows = cases.places, cases.new, cases.rows
        find, look_up = compiled(find_pieces), compiled(look_up_pieces)
        first = np.empty(rows, np.intp)
        doubtful = reduce(np.logical_or, new.values(), np.zeros(rows, bool))
        prints = np.zeros((rows, 2), np.uint64)

        def pieces_of(
            values: NDArray[np.float64], test: int, block: _Block, out: NDArray[np.uint32]
        ) -> NDArray[np.uint32]:
            find(read_only(values), *block.tests[test][1:], out)
            return out

        by_code = {
            (block.start, test): pieces_of(lookup, test, block, np.empty(len(lookup), np.uint32))
            for block in self._blocks
            for test, (dimension, *_) in enumerate(block.tests)
            if (lookup := places[dimension].lookup) is not None
        }

        def match_chunk(start: int) -> None:
            part = slice(start, min(start + _CHUNK, rows))
            first[part] = -1
            for block in self._blocks:
                pieces = np.empty((len(block.tests), part.stop - start), np.uint32)
                for test, (dimension, *_) in enumerate(block.tests):
                    values, lookup = places[dimension]
                    if lookup is None:
                        pieces_of(values[part], test, block, pieces[test])
                    else:
                        look_up(read_only(values[part]), by_code[block.start, test], pieces[test])
                if doubtful[part].any() or (pieces.max(axis=1) == block.unknown).any():
                    results = first[part], doubtful[part], prints[part]
                    compiled(match_block)(pieces, block.unknown, block.masks, block.summaries, block.start, *results)
                else:
                    compiled(match_complete)(pieces, block.masks, block.summaries, block.start, first[part])

        in_parallel(match_chunk, range(0, rows, _CHUNK), rows)
        unsure = cases.valid(np.flatnonzero(doubtful))
        keys = np.column_stack([prints[unsure].view(np.uint8), *(flags[unsure] for flags in new.values())])
        groups, samples = _group(keys, unsure)
        return Matches(first, unsure, groups, samples, prints[samples].view("V16").ravel().tolist())


def _group(keys: NDArray[np.uint8], rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Among a billion different rows, the chance that two 128-bit fingerprints agree is about 1e-21."""
    cells = pa.Array.from_buffers(pa.binary(keys.shape[1]), len(keys), [None, pa.py_buffer(keys.tobytes())])
    encoded = cells.dictionary_encode()
    groups = to_numpy(encoded.indices, np.intp)
    samples = np.empty(len(encoded.dictionary), np.intp)
    samples[groups] = rows
    return groups, samples
