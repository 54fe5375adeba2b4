"""Matches what a caller typed with the declared names or labels."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from dss.text import clean, fold, nearest

_FEW = 32
_NEIGHBOURS = 4


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name: name for name in names}
        self._folded: dict[str, str | None] = {}
        for name in self._exact:
            folded = fold(name)
            self._folded[folded] = None if folded in self._folded else name

    def match(self, text: str) -> str | None:
        """The name that equals `text` once it is trimmed and composed or, if only one does, ignoring case."""
        return self._exact.get(text) or self._exact.get(clean(text)) or self._folded.get(fold(text))

    def nearest(self, text: str, cutoff: float = 0.6) -> str | None:
        if len(self._exact) <= _FEW:
            return nearest(text, self._exact, cutoff)
        # A slip leaves the start or the end of a word whole, so its neighbours in two sortings are enough.
        close: list[str] = []
        for step, ordered in self.sortings.items():
            at = bisect_left(ordered, (fold(text)[::step], ""))
            close += (name for _, name in ordered[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS])
        return nearest(text, close, cutoff)

    @cached_property
    def sortings(self) -> dict[int, list[tuple[str, str]]]:
        return {step: sorted((fold(name)[::step], name) for name in self._exact) for step in (1, -1)}
