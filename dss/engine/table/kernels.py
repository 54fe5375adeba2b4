"""`Index` over many rows at once. A mask is a row of 64-bit words, and its summary has a bit for each word in use."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dss.jit import kernel, lean

# This many values stay in the nearest cache from one step of a bisection to the next.
_TILE = 2048
_ZERO, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)
# Multiplying a single bit by a de Bruijn sequence puts a number that is unique to the bit in the top six places.
_DE_BRUIJN, _TOP = np.uint64(0x03F79D71B4CB0A89), np.uint64(58)
_BIT_AT = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)]).astype(np.uint64)
# The multipliers of SplitMix64's finaliser (Steele, Lea and Flood 2014).
_MIX_A, _MIX_B = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def padded(cuts: ArrayLike) -> NDArray[np.float64]:
    """With NaN up to a power of two, as `find_pieces` needs."""
    count = np.size(cuts)
    return np.append(cuts, np.full((1 << count.bit_length()) - count, np.nan))


@kernel
def find_pieces(
    values: NDArray[np.float64], cuts: NDArray[np.float64], base: int, unknown: int, out: NDArray[np.uint32]
) -> None:
    """Bisects for every value, a step at a time so that nothing branches."""
    for start in range(0, len(values), _TILE):
        tile, found = values[start : start + _TILE], out[start : start + _TILE]
        found[:] = 0
        step = np.uint32(len(cuts) // 2)
        while step:
            ahead = cuts[step - 1 :]
            for i in range(len(tile)):
                found[i] += step * np.uint32(ahead[found[i]] <= tile[i])
            step = np.uint32(step // 2)
        for i in range(len(tile)):
            found[i] = found[i] + base if tile[i] == tile[i] else unknown


@kernel
def look_up_pieces(codes: NDArray[np.int32], pieces: NDArray[np.uint32], out: NDArray[np.uint32]) -> None:
    """The last piece is for the code -1."""
    for i in range(len(codes)):
        out[i] = pieces[codes[i]]


@kernel
def match_complete(
    pieces: NDArray[np.uint32],
    masks: NDArray[np.uint64],
    summaries: NDArray[np.uint64],
    start: int,
    first: NDArray[np.intp],
) -> None:
    """`match_block` for rows with no unknown. A round tries one word for every open row, so nothing branches."""
    rows, at = np.empty(_TILE, np.uint32), np.empty(_TILE, np.uint64)
    alive, words = np.empty(_TILE, np.uint64), np.empty(_TILE, np.uint64)
    for low in range(0, len(first), _TILE):
        count = 0
        for row in range(low, min(low + _TILE, len(first))):
            rows[np.uint32(count)] = row
            count += int(first[np.uint32(row)] < 0)
        alive[:] = summaries[0]
        for own in pieces:
            for i in range(count):
                alive[i] &= summaries[own[rows[i]]]
        while count:
            for i in range(count):
                # A row with no word left tries the first, and finds nothing there.
                at[i] = _lowest_bit(alive[i])
                words[i] = masks[0, at[i]]
            for own in pieces:
                for i in range(count):
                    words[i] &= masks[own[rows[i]], at[i]]
            left = 0
            for i in range(count):
                found, rest = int(words[i] != 0), alive[i] & alive[i] - _ONE
                first[rows[i]] = found * (start + 64 * np.intp(at[i]) + np.intp(_lowest_bit(words[i])) + 1) - 1
                rows[np.uint32(left)], alive[np.uint32(left)] = rows[i], rest
                left += int(rest != 0) & 1 - found
            count = left


@kernel
def match_block(
    pieces: NDArray[np.uint32],
    unknown: NDArray[np.uint32],
    masks: NDArray[np.uint64],
    summaries: NDArray[np.uint64],
    start: int,
    first: NDArray[np.intp],
    doubtful: NDArray[np.bool_],
    prints: NDArray[np.uint64],
) -> None:
    """Gives each row its first box. Where that hangs on an unknown, the row is `doubtful`, and gets a fingerprint of
    all the boxes that admit it and of the unknowns that they test.

    `pieces[d, row]` is a row of `masks`, whose first row is every box. `unknown[d]` is the piece of an unknown value,
    and the row after it holds the boxes that test the dimension.
    """
    dimensions, rows = pieces.shape
    for row in range(rows):
        if first[row] >= 0 and not doubtful[row]:
            continue
        alive = summaries[0]
        for d in range(dimensions):
            alive &= summaries[pieces[d, row]]
        while alive:
            at = _lowest_bit(alive)
            alive &= alive - _ONE
            word = masks[0, at]
            for d in range(dimensions):
                word &= masks[pieces[d, row], at]
            if not word:
                continue
            if first[row] < 0:
                bit = _lowest_bit(word)
                first[row] = start + 64 * np.intp(at) + np.intp(bit)
                for d in range(dimensions):
                    doubtful[row] |= (pieces[d, row] == unknown[d]) & (masks[unknown[d] + 1, at] >> bit & _ONE != 0)
                if not doubtful[row]:
                    break
            tested = _ZERO
            for d in range(dimensions):
                # Gaps fall at random, so a jump here would often be mispredicted.
                hangs = (pieces[d, row] == unknown[d]) & (masks[unknown[d] + 1, at] & word != 0)
                tested = tested << _ONE | np.uint64(hangs)
                if d & 31 == 31 or d == dimensions - 1:
                    _stir(prints, row, tested << _HALF | np.uint64(start) + at + _ONE, word)
                    tested = _ZERO


@lean
def _lowest_bit(word: np.uint64) -> np.uint64:
    bit: np.uint64 = _BIT_AT[(word & (~word + _ONE)) * _DE_BRUIJN >> _TOP]
    return bit


@lean
def _stir(prints: NDArray[np.uint64], row: int, kind: np.uint64, word: np.uint64) -> None:
    left = _mixed(_mixed(prints[row, 0] + kind) ^ word)
    prints[row, 0] = left
    prints[row, 1] = _mixed(_mixed(prints[row, 1] + word) ^ left)


@lean
def _mixed(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * _MIX_A
    word = (word ^ word >> np.uint64(27)) * _MIX_B
    return word ^ word >> np.uint64(31)
