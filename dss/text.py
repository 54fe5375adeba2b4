"""Handling of users' names and labels that every layer shares."""

import re
import unicodedata
from collections.abc import Iterable

# Controls other than line feed and tab, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PASTED = str.maketrans("\u00a0\u2007\u202f", "   ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")


def clean(text: str) -> str:
    """Trimmed and composed: the form in which names and labels are stored."""
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """The form in which text is compared when case does not matter, nor the invisible marks that pasting brings."""
    return clean(clean(text if text.isascii() else text.translate(_PASTED)).casefold())


class NameIndex:
    """Finds the name or label that a text means: as spelt or, where only one fits, whatever its case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._folded: dict[str, str | None] = {}
        for name in self._exact:
            self._folded[fold(name)] = None if fold(name) in self._folded else name

    def find(self, text: str) -> str | None:
        text = clean(text)
        return text if text in self._exact else self._folded.get(fold(text))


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
