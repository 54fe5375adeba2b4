"""How a language that can only trim and lower a text may recognise labels and texts as the engine does."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from dss.api import Rules
from dss.engine.values import BadValue
from dss.plugin.exporters.planning import BLANK
from dss.rules.conditions import Compare, Member, atoms
from dss.rules.values import Kind, Value
from dss.text import fold

Lower = Callable[[str], str]

_TRUTHS = ("yes", "no", "true", "false")
# The everyday letters that lowering does not bring to the form in which the engine compares them.
_SWAPS = {"ß": "ss", "ς": "σ"}
_BLANKS = frozenset(("Cc", "Cf", "Zs", "Zl", "Zp"))


class Alphabet(NamedTuple):
    """Any spelling of a known text keeps to these letters and `unseen` ones. One that is all `plain` is usual."""

    plain: str
    odd: str


class Spellings:
    """The usual forms of an input's words: trimmed, composed if the language can, lowered, and then with `swaps` made.

    `lowered` is false where case tells two labels apart, and the last two steps are then left out.
    """

    def __init__(self, rules: Rules, name: str, lowers: Sequence[Lower], composes: bool = False) -> None:
        self._reader = rules.engine.reader.readers[rules.engine.layout.space.dimensions[name]]
        folded = dict.fromkeys(map(fold, self._reader.axis.words))
        self.lowered = len(folded) == len(self._reader.axis.words)
        self.composed = composes and not all(unicodedata.is_normalized("NFD", word) for word in folded)
        self.swaps = {old: new for old, new in _SWAPS.items() if self.lowered and any(new in word for word in folded)}
        self._forms: dict[float, dict[str, None]] = {}
        swaps = str.maketrans(self.swaps)
        for word in (*known_words(rules, name), *_TRUTHS):
            for variant in _variants(word, ("NFC",) if self.composed else ("NFC", "NFD")):
                for form in [lower(variant).translate(swaps) for lower in lowers] if self.lowered else [variant]:
                    if (place := self._place(form)) is not None:
                        self._forms.setdefault(place, {})[form] = None
        self.known = [form for forms in self._forms.values() for form in forms]

    def of(self, words: Iterable[Value]) -> list[str]:
        place = self._reader.axis.place
        found = ([BLANK] if word == BLANK else self._forms.get(place(word), ()) for word in words)
        return list(dict.fromkeys(form for forms in found for form in forms))

    def alphabet(self) -> Alphabet:
        """A TEXT in no usual form is some other text, unless it keeps to this alphabet and is not all plain."""
        letters, loose = {" "}, set(unseen()) - {" "}
        for word in set(map(_taken_apart, self.known)):
            clusters = _clusters(word)
            letters.update(word, _kin(clusters))
            # Two marks on one letter may come in either order.
            loose.update(mark for cluster in clusters if len(cluster) > 2 for mark in cluster[1:])
        stable = {char for char in letters if char in (" ", fold(char)) and char == char.lower()}
        loose.update(part for char in stable for part in unicodedata.normalize("NFD", char)[1:])
        plain = stable - loose
        odd = {char for char in letters - plain if not char.isascii() and fold(char)}
        return Alphabet("".join(sorted(plain)), "".join(sorted(odd)))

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


def gap_marks(rules: Rules, name: str) -> list[str]:
    """The texts that the file's header says stand for a gap, unless taking them for new labels does no harm."""
    engine = rules.engine
    dimension = engine.layout.space.dimensions[name]
    marks = sorted(mark for mark in engine.reader.gaps if isinstance(mark, str) and mark)
    if name not in engine.tested:
        return []
    declared = rules.ruleset.inputs[dimension]
    if declared.kind is Kind.TEXT or declared.default is not None or name in engine.layout.space.missing:
        return marks
    return [mark for mark in marks if engine.reader.readers[dimension].labels.find(mark)]


def lower_ascii(text: str) -> str:
    return "".join(char.lower() if char.isascii() else char for char in text)


def lower_letters(text: str) -> str:
    """One character at a time, so that a closing sigma is like any other."""
    return "".join(map(str.lower, text))


def capitals(text: str) -> dict[str, str]:
    """The capital of each small letter in `text` that is outside ASCII and has one."""
    pairs = ((char, char.upper()) for char in text if not char.isascii())
    return {small: big for small, big in pairs if len(big) == 1 and big != small == big.lower()}


@cache
def unseen() -> str:
    """The characters that trimming or folding takes away."""
    return "".join(char for char, folded in _foldings().items() if not folded)


def _variants(word: str, forms: Iterable[Literal["NFC", "NFD"]]) -> list[str]:
    cased = (word, word.lower(), word.upper(), word.title(), word.capitalize(), word.casefold())
    return [unicodedata.normalize(form, each) for form in forms for each in cased]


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


def _clusters(word: str) -> list[str]:
    """Each letter with its marks."""
    starts = [at for at, char in enumerate(word) if not (at and unicodedata.combining(char))]
    return [word[start:end] for start, end in pairwise([*starts, len(word)])]


def _kin(clusters: list[str]) -> Iterator[str]:
    """The characters that may stand for a part of a word: capitals, letters with some of their accents, ligatures."""
    for at, cluster in enumerate(clusters):
        for char in (char for first in cluster for char in _by_first_letter().get(first, ())):
            folded = _foldings()[char]
            if set(folded) <= set("".join(clusters[at : at + len(_clusters(folded))])):
                yield char
