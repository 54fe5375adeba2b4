"""How a language that can only trim and lower a text may recognise labels and texts as the engine does."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from dss.api import Rules
from dss.engine.values import BadValue
from dss.plugin.steps import BLANK
from dss.rules.conditions import Compare, Member, atoms
from dss.rules.values import Kind, Value
from dss.text import fold

Lower = Callable[[str], str]

_TRUTHS = ("yes", "no", "true", "false")
_BLANKS = frozenset(("Cc", "Cf", "Zs", "Zl", "Zp"))


class Lookalike(NamedTuple):
    """Any way to write one text uses only `letters`, and once lowered fits `pattern`, which is one for SQL's LIKE."""

    letters: str
    pattern: str


class Spellings:
    """The usual forms of an input's words, after trimming and after any of the functions in `lowers`.

    `lowered` is false where case tells two labels apart, and the forms are then those of a text that is only trimmed.
    """

    def __init__(self, rules: Rules, name: str, lowers: Sequence[Lower]) -> None:
        self._reader = rules.engine.reader.readers[rules.engine.layout.space.dimensions[name]]
        self._lowers, words = lowers, self._reader.axis.words
        self.lowered = len(set(map(fold, words))) == len(words)
        self._forms: dict[float, dict[str, None]] = {}
        for word in (*known_words(rules, name), *_TRUTHS):
            for variant in _variants(word):
                for form in [lower(variant) for lower in lowers] if self.lowered else [variant]:
                    if (place := self._place(form)) is not None:
                        self._forms.setdefault(place, {})[form] = None
        self.known = [form for forms in self._forms.values() for form in forms]

    def of(self, words: Iterable[Value]) -> list[str]:
        place = self._reader.axis.place
        found = ([BLANK] if word == BLANK else self._forms.get(place(word), ()) for word in words)
        return list(dict.fromkeys(form for forms in found for form in forms))

    def lookalikes(self) -> list[Lookalike]:
        """A TEXT in no usual form is some other text, unless it fits one of these and so may be a rare form."""
        words = dict.fromkeys([BLANK, *map(_taken_apart, self.known)])
        return list(dict.fromkeys(_lookalike(word, self._lowers) for word in words))

    def _place(self, text: str) -> float | None:
        try:
            place = self._reader.read(text).place
        except BadValue:
            return None
        return None if place == self._reader.axis.other else place


def known_words(rules: Rules, name: str) -> list[str]:
    """An input's labels or, for a TEXT, the texts that rules compare it with."""
    declared = rules.ruleset.inputs[rules.engine.layout.space.dimensions[name]]
    if declared.kind is not Kind.TEXT or name not in rules.engine.tested:
        return list(declared.labels)
    tests = (atom for rule in rules.ruleset.rules for atom in atoms(rule.condition) if atom.input == name)
    values = (a.values if isinstance(a, Member) else (a.value,) if isinstance(a, Compare) else () for a in tests)
    return list(dict.fromkeys(str(value) for each in values for value in each))


def lower_ascii(text: str) -> str:
    return "".join(char.lower() if char.isascii() else char for char in text)


def lower_letters(text: str) -> str:
    """One character at a time, so that a closing sigma is like any other."""
    return "".join(map(str.lower, text))


@cache
def unseen() -> str:
    """The characters that trimming or folding takes away."""
    return "".join(char for char, folded in _foldings().items() if not folded)


def _variants(word: str) -> list[str]:
    cased = (word, word.lower(), word.upper(), word.title(), word.capitalize(), word.casefold())
    return [unicodedata.normalize(form, each) for form in ("NFC", "NFD") for each in cased]


def _taken_apart(text: str) -> str:
    return unicodedata.normalize("NFD", fold(text))


@cache
def _foldings() -> dict[str, str]:
    """Each character that the engine reads as something else. Unicode has none past its third plane."""
    characters = map(chr, range(0x30000))
    suspects = (
        char
        for char in characters
        if char.casefold() != char
        or not unicodedata.is_normalized("NFD", char)
        or unicodedata.category(char) in _BLANKS
    )
    return {char: folded for char in suspects if (folded := _taken_apart(char)) != char}


@cache
def _by_first_letter() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for char, folded in _foldings().items():
        found.setdefault(folded[:1], []).append(char)
    return found


def _lookalike(word: str, lowers: Sequence[Lower]) -> Lookalike:
    own, foldings = dict.fromkeys(word), _foldings()
    kin = [char for first in own for char in _by_first_letter().get(first, ()) if set(foldings[char]) <= own.keys()]
    # One character may stand for several of the word's: a ligature, or a letter with its accents.
    swallowed = {part for char in kin for part in foldings[char][1:]} | set(filter(unicodedata.combining, own))
    varying = {foldings[char][0] for char in kin if any(lower(char) != foldings[char] for lower in lowers)}
    varying |= set(" %_\\")
    parts = ["" if char in swallowed else "_" if char in varying or not char.isprintable() else char for char in word]
    pattern = re.sub("%+", "%", "%".join(["", *parts, ""]))
    return Lookalike("".join(dict.fromkeys([*own, *kin])).replace(" ", ""), pattern)
