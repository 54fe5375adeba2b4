"""Looking up names and labels, and giving each constant the type of its input."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from dss.rules.mistakes import Mistake, brief
from dss.rules.model import Input, Target
from dss.rules.spelling import format_name, format_value, is_date, read_label, read_scalar
from dss.rules.syntax import Token
from dss.rules.values import Kind, Value
from dss.text import NameIndex, fold

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[Tt ][0-9].*)?"
_NUMBER = r"[+-]?[0-9]*+\.?[0-9]*+(?<=[0-9])"
# Finding the nearest name is slow, so a file full of errors gets suggestions for only its first ones.
_SUGGESTIONS = 100
_COMPARED = 1_000

HOLDS = {
    Kind.NUMBER: "a number",
    Kind.INTEGER: "a whole number",
    Kind.DATE: "a date",
    Kind.DATETIME: "a date and time",
    Kind.TEXT: "text",
    Kind.LABELS: "a label",
}
_EXAMPLES = {Kind.NUMBER: "2500.5", Kind.INTEGER: "18", Kind.DATE: "2024-03-31", Kind.DATETIME: "2024-03-31T14:30:00Z"}


def named(name: str) -> str:
    return brief(format_name(name))


class Scope:
    """The declarations of one file. Each method raises a Mistake for a token that does not fit them."""

    def __init__(self, input_names: Sequence[str]) -> None:
        self.names = NameIndex(input_names)
        self._labels: dict[tuple[type, str], NameIndex] = {}
        self._suggestions = _SUGGESTIONS

    def input_name(self, token: Token, target: Target | None) -> str:
        word = read_label(token.text, token.start)
        if (found := self.names.find(word)) is not None:
            return found
        if target and fold(word) == fold(target.name):
            message = f"{named(word)} is what the rules decide, and not an input"
            raise Mistake(token.start, "unknown-input", message, "Use only inputs here.")
        if guess := self._suggest(word, self.names):
            hint = f"Did you mean {' or '.join(map(named, guess))}?"
        else:
            hint = f"Declare it above the rules, as in INPUT {named(word)}: NUMBER."
        raise Mistake(token.start, "unknown-input", f"there is no input called {named(word)}", hint)

    def text(self, token: Token) -> str:
        """What a token says as a label, whether or not it is declared."""
        word = read_label(token.text, token.start)
        if token.type == "NAME" and self.names.find(word):
            message = f"{brief(token.text)} is an input, and only a constant can stand here"
            hint = f"Inputs cannot be compared with each other. For a label, write {brief(format_value(word))}."
            raise Mistake(token.start, "input-as-label", message, hint)
        if token.text[0] == "`":
            hint = f"Write {brief(format_value(word))}."
            raise Mistake(token.start, "wrong-type", "backticks are for names, and a label takes double quotes", hint)
        return word

    def labels(self, owner: Input | Target) -> NameIndex:
        key = (type(owner), owner.name)
        if key not in self._labels:
            self._labels[key] = NameIndex(owner.labels)
        return self._labels[key]

    def label(self, token: Token, owner: Input | Target) -> str:
        labels = self.labels(owner)
        word = self.text(token)
        if (found := labels.find(word)) is not None:
            return found
        if not word:
            raise _blank(token, owner)
        if guess := self._suggest(word, labels):
            hint = f"Did you mean {' or '.join(brief(format_value(label)) for label in guess)}?"
        elif 0 < len(owner.labels) <= 8:
            listed = ", ".join(brief(format_value(label)) for label in owner.labels)
            hint = f"Use one of {listed}, or add it to the declaration."
        else:
            hint = "Use a declared label, or add this one to the declaration."
        message = f"{brief(format_value(word))} is not a label of {named(owner.name)}"
        raise Mistake(token.start, "unknown-label", message, hint)

    def constant(self, token: Token, owner: Input | Target) -> Value:
        kind = owner.kind
        if kind is Kind.LABELS:
            return self.label(token, owner)
        if token.type == "SCALAR":
            if kind is Kind.TEXT:
                raise _wrong_type(token, owner, f"Put it in double quotes, or declare {named(owner.name)} otherwise.")
            word = token.text
        else:
            if not (word := self.text(token)):
                raise _blank(token, owner)
            if kind is Kind.TEXT:
                return word
            if kind in (Kind.NUMBER, Kind.INTEGER) and re.fullmatch(_NUMBER, word):
                raise _wrong_type(token, owner, "Take away the quotes.")
            if not re.fullmatch(_DATE, word):
                raise _wrong_type(token, owner)
        if is_date(word) != (kind in (Kind.DATE, Kind.DATETIME)):
            raise _wrong_type(token, owner)
        value = read_scalar(word, token.start)
        if kind is Kind.DATE and isinstance(value, datetime):
            raise _wrong_type(token, owner, "Take away the time of day, or declare the input as DATETIME.")
        if kind is Kind.DATETIME and type(value) is date:
            return datetime.combine(value, time(), UTC)
        return value

    def value(self, token: Token, owner: Input) -> Value:
        """A constant that a case could hold, which a threshold need not be."""
        value = self.constant(token, owner)
        if isinstance(value, float):
            if owner.kind is Kind.INTEGER and not value.is_integer():
                raise _wrong_type(token, owner)
            if (owner.low is not None and value < owner.low) or (owner.high is not None and value > owner.high):
                message = f"{brief(token.text)} is outside the range of {named(owner.name)}"
                raise Mistake(token.start, "out-of-range", message, "Change the value, or widen the range.")
        return value

    def _suggest(self, word: str, spellings: NameIndex) -> list[str]:
        self._suggestions -= 1
        return spellings.guesses(word, few=_COMPARED)[:5] if self._suggestions >= 0 else []


def _wrong_type(token: Token, owner: Input | Target, hint: str = "") -> Mistake:
    message = f"{named(owner.name)} takes {HOLDS[owner.kind]}, not {brief(token.text)}"
    hint = hint or f"Write {HOLDS[owner.kind]}, such as {_EXAMPLES[owner.kind]}."
    return Mistake(token.start, "wrong-type", message, hint)


def _blank(token: Token, owner: Input | Target) -> Mistake:
    hint = f"To test for one, write {named(owner.name)} IS MISSING." if isinstance(owner, Input) else "Give an outcome."
    return Mistake(token.start, "wrong-type", "a blank stands for an unknown, and is not a value", hint)
