"""Comparing and merging texts line by line, whether or not they parse."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_CONTEXT = 2


class Edit(NamedTuple):
    """`lines` take the place of the old lines from `start` to `end`."""

    start: int
    end: int
    lines: Sequence[str]


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    # Most edits are small, and the matcher's time grows faster than the text.
    same = _shared_start(old, new)
    tail = _shared_start(old[same:][::-1], new[same:][::-1])
    old, new = old[same : len(old) - tail], new[same : len(new) - tail]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [Edit(same + i, same + j, new[k:m]) for step, i, j, k, m in steps if step != "equal"]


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
        # Edits that only touch clash too: they may be to one rule, and the order of two new rules matters.
        while pending and pending[-1][0].start <= end:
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


def _applied(base: Sequence[str], start: int, end: int, found: Sequence[Edit]) -> list[str]:
    lines: list[str] = []
    for edit in found:
        lines += [*base[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *base[start:end]]
