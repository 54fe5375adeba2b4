"""Names and labels: which spellings are one, and which stay apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from dss.data.cells import EXPORTED_GAPS, Distinct
from dss.text import clean

BLANK = "(blank)"
_SHORT_WORDS = {"y", "n", "no", "ok", "si", "sí", "ja"}
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TRUTH = {"true": "yes", "false": "no"}
_WHOLE = re.compile(r"(0|-?[1-9][0-9]*)[.,]00?")


def unique_names(names: Iterable[str]) -> list[str]:
    """The same names, with _2, _3 and so on after each repeat."""
    names = list(names)
    taken, repeats, unique = set(names), dict[str, int](), []
    for name in names:
        candidate = name
        while name in repeats and candidate in taken:
            repeats[name] += 1
            candidate = f"{name}_{repeats[name]}"
        repeats.setdefault(name, 1)
        taken.add(candidate)
        unique.append(candidate)
    return unique


def merge_spellings(cells: Distinct, *, cases: bool) -> tuple[NDArray[np.int32], tuple[str, ...], list[list[str]]]:
    """Codes and labels, with the groups of spellings that were taken for one label, the commonest first."""
    texts = [clean(text) or BLANK for text in cells.texts.to_pylist()]
    groups: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        groups[_key(text) if cases else text].append(index)
    if len(groups) == len(texts):
        return cells.codes, tuple(texts), []
    merged = []
    coded = all(len(key) <= 2 for key in groups) and not groups.keys() <= _SHORT_WORDS
    for members in groups.values():
        spellings = list(dict.fromkeys(texts[i] for i in sorted(members, key=lambda i: -cells.counts[i])))
        if len(spellings) > 1 and not coded and not _are_codes(spellings):
            merged.append(spellings)
            for index in members:
                texts[index] = spellings[0]
    codes = {label: code for code, label in enumerate(dict.fromkeys(texts))}
    return cells.spread(np.array([codes[text] for text in texts], np.int32), -1), tuple(codes), merged


def _key(label: str) -> str:
    """The same for spellings that differ in case, letter width, inner spaces or a closing period."""
    key = " ".join((label if label.isascii() else label.translate(_NARROW)).casefold().split())
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def _are_codes(spellings: Sequence[str]) -> bool:
    """Genotypes, ratings and phonemes: Aa and aa, AaBb and aabb, AAA and Aaa, hid and hId."""
    if any(len(text) <= 4 and text not in (text.lower(), text.upper(), text.title()) for text in spellings):
        return True
    doubled = re.fullmatch(r"(?:([a-z])\1+){1,3}", spellings[0].casefold())
    return bool(doubled) or (len(spellings[0]) <= 2 and spellings[0].casefold() not in _SHORT_WORDS)


def may_be_gap(label: str, others: Iterable[str]) -> bool:
    """NA among male and female may be a gap; among EU and AP it is North America."""
    if label.lower() not in EXPORTED_GAPS:
        return False
    return not (
        label.isalpha() and any(len(other) == len(label) and other.isupper() for other in others if other != label)
    )


class Declared:
    """Finds the declared label that a cell means, where the cell is written as learning would have accepted it."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._codes = [label for label in labels if len(label) <= 4]
        self._exact = set(labels)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for label in labels:
            self._loose[_loose(label)].append(label)

    def __contains__(self, text: str) -> bool:
        return text in self._exact

    def spelling(self, text: str) -> str | None:
        """The declared label, or else the text itself; None for a gap."""
        if text in self._exact:
            return text
        key = _loose(text)
        candidates = self._loose.get(key) or self._loose.get(_TRUTH.get(key, ""), [])
        if len(candidates) == 1:
            return candidates[0]
        return None if text == BLANK or may_be_gap(text, self._codes) else text


def _loose(text: str) -> str:
    """A column of whole numbers with one gap comes out of pandas as 1.0, 2.0."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else _key(text)
