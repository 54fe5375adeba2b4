"""Handling of users' names and labels that every layer shares."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

# Controls other than line feed and tab, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PASTED = str.maketrans("\u00a0\u2007\u202f", "   ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
# Of combining marks in a row, which take quadratic time to normalise.
MAX_MARKS = 100


def clean(text: str) -> str:
    """Trimmed and composed: the form in which names and labels are stored. None of those holds a pile of marks."""
    if len(text) > MAX_MARKS and pile_of_marks(text) is not None:
        return text.strip()
    return unicodedata.normalize("NFC", text).strip()


def pile_of_marks(text: str) -> int | None:
    """Where more combining marks stand in a row than any script needs."""
    for run in () if text.isascii() else re.finditer(rf"(?<![^\x00-\x7f])[^\x00-\x7f]{{{MAX_MARKS + 1},}}", text):
        marks = 0
        for offset, character in enumerate(run[0], run.start()):
            marks = marks + 1 if unicodedata.category(character)[0] == "M" else 0
            if marks > MAX_MARKS:
                return offset - MAX_MARKS
    return None


def fold(text: str) -> str:
    """The form in which text is compared when case does not matter, nor the invisible marks that pasting brings."""
    return clean(clean(text if text.isascii() else text.translate(_PASTED)).casefold())


class NameIndex:
    """Finds the name or label that a text means: as spelt or, where only one fits, whatever its case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = dict.fromkeys(names)
        self._folded: dict[str, list[str]] = {}
        for name in self._exact:
            self._folded.setdefault(fold(name), []).append(name)

    def find(self, text: str) -> str | None:
        text = clean(text)
        if text in self._exact:
            return text
        spellings = self._folded.get(fold(text), ())
        return spellings[0] if len(spellings) == 1 else None

    def guesses(self, text: str, cutoff: float = 0.6, few: int = 32) -> list[str]:
        """The nearest name, in each case that it has. Of more than a `few`, only likely ones are compared."""
        close = [] if len(self._folded) > few else [*self._folded]
        # A slip leaves the start or the end of a word whole, so its neighbours in two sortings are enough.
        for step, ordered in () if close else self._sortings.items():
            at = bisect_left(ordered, fold(text)[::step])
            close += (each[::step] for each in ordered[max(at - few // 8, 0) : at + few // 8])
        found = nearest(text, close, cutoff)
        return [] if found is None else self._folded[found]

    def nearest(self, text: str, cutoff: float = 0.6) -> str | None:
        return next(iter(self.guesses(text, cutoff)), None)

    @cached_property
    def _sortings(self) -> dict[int, list[str]]:
        return {step: sorted(folded[::step] for folded in self._folded) for step in (1, -1)}


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The candidate that `word` most resembles, if any is close."""
    import difflib

    by_fold = {fold(candidate): candidate for candidate in candidates}
    matches = difflib.get_close_matches(fold(word)[:100], by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None


def printable(text: str) -> str:
    """`text` with anything that a terminal would act on spelt out as an escape."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
