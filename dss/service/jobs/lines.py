"""Comparing and merging texts line by line, whether or not they parse."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from dss.rules.parser import OPENERS

_CONTEXT = 2
_OPENING = re.compile(rf"#|\s*({'|'.join(OPENERS)})\b", re.IGNORECASE)


class Edit(NamedTuple):
    """`lines` take the place of the old lines from `start` to `end`."""

    start: int
    end: int
    lines: Sequence[str]


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """The matcher's time grows with the square of the edits, so it gets only what lies between two anchors."""
    found: list[Edit] = []
    for (i, k), (j, m) in pairwise([(-1, -1), *_anchors(old, new), (len(old), len(new))]):
        if old[i + 1 : j] != new[k + 1 : m]:
            found += _matched(old[i + 1 : j], new[k + 1 : m], i + 1)
    return found


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The most lines that stand once in each text and in one order, by their places (Bram Cohen's patience diff)."""
    places = _lone_lines(new)
    pairs = [(i, places[line]) for line, i in _lone_lines(old).items() if line in places]
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=itemgetter(1))
        before[pair] = ends[length - 1 : length]
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    for pair in chain:
        chain += before[pair]
    return chain[::-1]


def _lone_lines(lines: Sequence[str]) -> dict[str, int]:
    counts = Counter(lines)
    return {line: place for place, line in enumerate(lines) if counts[line] == 1}


def _matched(old: Sequence[str], new: Sequence[str], offset: int) -> list[Edit]:
    same = _shared_start(old, new)
    tail = _shared_start(old[same:][::-1], new[same:][::-1])
    old, new = old[same : len(old) - tail], new[same : len(new) - tail]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [Edit(offset + same + i, offset + same + j, new[k:m]) for step, i, j, k, m in steps if step != "equal"]


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def changed_lines(old_text: str, new_text: str) -> Iterator[dict[str, Any]]:
    """Each line with its number in the `old` and the `new` text, or None. Those with both are context."""
    old = old_text.split("\n")
    found = edits(old, new_text.split("\n"))
    reached = shift = 0

    def context(start: int, end: int) -> Iterator[dict[str, Any]]:
        return ({"old": i + 1, "new": i + 1 + shift, "text": old[i]} for i in range(start, end))

    for index, (start, end, lines) in enumerate(found, 1):
        yield from context(max(reached, start - _CONTEXT), start)
        yield from ({"old": i + 1, "new": None, "text": old[i]} for i in range(start, end))
        yield from ({"old": None, "new": n, "text": line} for n, line in enumerate(lines, start + shift + 1))
        shift += len(lines) - (end - start)
        reached = min(end + _CONTEXT, found[index].start if index < len(found) else len(old))
        yield from context(end, reached)


def merge(base_text: str, mine: str, theirs: str) -> tuple[str, int]:
    """Both edits of `base_text`, and how many clashes: there both stand, between marks that do not parse."""
    base = base_text.split("\n")
    pending = sorted(
        ((edit, side) for side, text in enumerate((mine, theirs)) for edit in edits(base, text.split("\n"))),
        key=lambda each: each[0][:2],
        reverse=True,
    )
    merged: list[str] = []
    reached = clashes = 0
    while pending:
        start, end, _ = pending[-1][0]
        sides: tuple[list[Edit], list[Edit]] = [], []
        while pending and _are_near(base, end, pending[-1][0].start):
            edit, side = pending.pop()
            sides[side].append(edit)
            end = max(end, edit.end)
        own, other = (_applied(base, start, end, each) for each in sides)
        merged += base[reached:start]
        if all(sides) and own != other:
            clashes += 1
            merged += ["<<<<<<< yours", *own, "=======", *other, ">>>>>>> live"]
        else:
            merged += own if sides[0] else other
        reached = end
    return "\n".join([*merged, *base[reached:]]), clashes


def _are_near(base: Sequence[str], end: int, start: int) -> bool:
    """Whether two edits touch, as the order of two new rules matters, or are to one statement.

    Rules that begin alike can be lined up in two ways, so an edit of a deleted rule could else land in the next one.
    """
    openings = (i for i in range(end, min(start + 1, len(base))) if _OPENING.match(base[i]))
    # The condition under a rule's name opens nothing.
    return start <= end or all(i and base[i - 1].rstrip().endswith(":") for i in openings)


def _applied(base: Sequence[str], start: int, end: int, found: Sequence[Edit]) -> list[str]:
    lines: list[str] = []
    for edit in found:
        lines += [*base[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *base[start:end]]
