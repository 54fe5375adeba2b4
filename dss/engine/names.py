"""Matches what a caller typed with the declared names or labels, and suggests the nearest however many there are."""

from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property

from dss.text import NameIndex, fold, nearest

_FEW = 32
_NEIGHBOURS = 4


class Names(NameIndex):
    def __init__(self, names: Collection[str]) -> None:
        super().__init__(names)
        self._names = names

    def nearest(self, text: str, cutoff: float = 0.6) -> str | None:
        if len(self._names) <= _FEW:
            return nearest(text, self._names, cutoff)
        # A slip leaves the start or the end of a word whole, so its neighbours in two sortings are enough.
        close: list[str] = []
        for step, ordered in self._sortings.items():
            at = bisect_left(ordered, (fold(text)[::step], ""))
            close += (name for _, name in ordered[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS])
        return nearest(text, close, cutoff)

    @cached_property
    def _sortings(self) -> dict[int, list[tuple[str, str]]]:
        return {step: sorted((fold(name)[::step], name) for name in self._names) for step in (1, -1)}
