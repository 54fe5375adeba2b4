"""Turns one value as a caller sent it into a place on its input's axis."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from functools import cached_property, lru_cache
from numbers import Number
from typing import Any, NamedTuple

from dss.engine.wording import listed, number_text, plain_number, quoted
from dss.rules.boxes_space import Axis
from dss.rules.model import Input
from dss.rules.values import Kind, format_ordered, to_number
from dss.text import NameIndex, clean, fold, printable

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
# Python reads 24:00 as the next day, but tables and databases refuse it.
_INSTANT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[Tt ](?!24)[0-9].*)?")
_TRUTH = {"true": "yes", "false": "no", "yes": "true", "no": "false"}
_WANTED = {
    Kind.NUMBER: "a number such as 1250.5",
    Kind.INTEGER: "a whole number",
    Kind.DATE: "a date such as 2024-03-31",
    Kind.DATETIME: "a date and time such as 2024-03-31T14:30:00Z",
    Kind.TEXT: "text",
    Kind.LABELS: "a label",
}


class Reading(NamedTuple):
    """`shown` is the value for JSON and for people. An unknown has no place; a new label has only a warning."""

    place: float | None
    shown: Any
    warning: str | None = None


UNKNOWN = Reading(None, None)


class BadValue(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class ValueReader:
    def __init__(self, axis: Axis) -> None:
        self.axis = axis
        self.name = axis.input.name
        self.kind = axis.input.kind
        self._nearest = lru_cache(maxsize=256)(self._find_nearest)

    def read(self, raw: Any) -> Reading:
        """Raises BadValue."""
        raw = _plain(raw)
        if raw is None:
            return UNKNOWN
        if self.kind in (Kind.NUMBER, Kind.INTEGER):
            return self._number(raw)
        if self.kind.ordered:
            return self._moment(raw)
        return self._text(raw) if self.kind is Kind.TEXT else self._label(raw)

    def wrong_type(self, raw: Any) -> BadValue:
        return BadValue("wrong-type", f"{self.name} must be {_WANTED[self.kind]}, not {described(raw)}")

    def _float(self, raw: Any) -> float:
        try:
            number = float(raw)
        except TypeError:
            raise self.wrong_type(raw) from None
        except OverflowError:
            number = math.inf
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            what = "NaN" if math.isnan(number) else "infinite or beyond 1.8e308"
            raise BadValue("not-finite", f"{self.name} cannot be {what} (if it is unknown, leave it out)")
        return number

    def _number(self, raw: Any) -> Reading:
        if not (_NUMBER.fullmatch(raw) if isinstance(raw, str) else _is_number(raw)):
            raise self.wrong_type(raw)
        number = self._float(raw)
        if self.kind is Kind.INTEGER and not number.is_integer():
            raise self.wrong_type(number)
        low, high = self.axis.input.low, self.axis.input.high
        if (low is not None and number < low) or (high is not None and number > high):
            raise BadValue("out-of-range", f"{self.name} must be {_ends(self.axis.input)}, not {number_text(number)}")
        return Reading(number, plain_number(number))

    def _moment(self, raw: Any) -> Reading:
        value = raw
        try:
            if isinstance(raw, str) and _INSTANT.fullmatch(raw):
                value = datetime.fromisoformat(raw.upper())
            if isinstance(value, date):
                value = datetime.combine(value, value.timetz() if isinstance(value, datetime) else time())
                local = value.utcoffset() is None or self.kind is Kind.DATE
                value = value.replace(tzinfo=UTC) if local else value.astimezone(UTC)
        except ValueError, OverflowError:
            raise self.wrong_type(raw) from None
        # Which day an instant falls on depends on the time zone, so only midnight in its own stands for a day.
        if not isinstance(value, datetime) or (self.kind is Kind.DATE and value.time() != time()):
            raise self.wrong_type(raw)
        moment = value.date() if self.kind is Kind.DATE else value
        return Reading(to_number(moment), format_ordered(moment))

    def _spelling(self, raw: Any) -> str:
        if isinstance(raw, str):
            return raw
        if isinstance(raw, bool):
            return "true" if raw else "false"
        if isinstance(raw, date):
            return raw.isoformat()
        if not _is_number(raw):
            raise self.wrong_type(raw)
        number = self._float(raw)
        # An ID keeps the digits that a float would lose.
        return str(int(raw)) if raw == int(raw) else number_text(number)

    def _text(self, raw: Any) -> Reading:
        text, places = self._spelling(raw), self.axis.places
        folded = fold(text)
        place = places.get(folded)
        if place is None and folded in _TRUTH:
            place = places.get(_TRUTH[folded])
        if place is None and _is_number(raw):
            place = places.get(self._numerals.get(raw) or "")
        return Reading(self.axis.other if place is None else place, printable(text))

    def _label(self, raw: Any) -> Reading:
        text = self._spelling(raw)
        label = self.labels.find(text)
        if label is None and text.lower() in _TRUTH:
            label = self.labels.find(_TRUTH[text.lower()])
        if label is None and _is_number(raw):
            label = self._numerals.get(raw)
        if label is not None:
            return Reading(self.axis.places[label], label)
        close = self._nearest(text[:100])
        hint = f"the nearest declared label is {quoted(close)}" if close else "no label is declared"
        if self.axis.input.open:
            warning = f"{self.name} has the new label {quoted(text)}, which counts as unknown ({hint})"
            return Reading(None, printable(text), warning)
        if 0 < len(self.axis.words) <= 6:
            wanted = listed([quoted(word) for word in self.axis.words], "or")
            raise BadValue("unknown-label", f"{self.name} must be {wanted}, not {quoted(text)}")
        raise BadValue("unknown-label", f"{self.name} cannot be {quoted(text)} ({hint})")

    def _find_nearest(self, text: str) -> str | None:
        return self.labels.nearest(text, cutoff=0)

    @cached_property
    def labels(self) -> NameIndex:
        return NameIndex(self.axis.words)

    @cached_property
    def _numerals(self) -> dict[Any, str | None]:
        """The words that spell a number, such as "1.0", by its exact value. None where two spell the same."""
        numerals: dict[Any, str | None] = {}
        for word in filter(_NUMBER.fullmatch, self.axis.words):
            number = int(word) if word.isdigit() and len(word) < 300 else float(word)
            numerals[number] = None if number in numerals else word
        return numerals


def wanted(declared: Input) -> str:
    """What a person may give for an input."""
    if declared.labels:
        return listed(declared.labels, "or", most=12)
    ends = _ends(declared)
    return f"a {'whole ' * (declared.kind is Kind.INTEGER)}number, {ends}" if ends else _WANTED[declared.kind]


def _ends(declared: Input) -> str:
    ends = ("at least", declared.low), ("at most", declared.high)
    return " and ".join(f"{word} {number_text(end)}" for word, end in ends if end is not None)


def _is_number(raw: Any) -> bool:
    return isinstance(raw, Number) and not isinstance(raw, bool | complex)


def _plain(raw: Any) -> Any:
    """The built-in value that `raw` stands for, with None for a blank. NumPy and pandas are never imported."""
    if isinstance(raw, str):
        return clean(raw) or None
    if type(raw).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if getattr(raw, "shape", None) == () and hasattr(getattr(raw, "dtype", None), "kind"):
        if raw.dtype.kind == "M":
            return None if str(raw) == "NaT" else str(raw)
        if raw.dtype == "float32":
            # By its digits, as in a table: widening 0.1 would give 0.10000000149.
            return float(str(raw))
        if raw.dtype.kind in "biuf":
            return raw.item()
        if raw.dtype.kind == "m":
            return str(raw)
    return raw


def described(raw: Any) -> str:
    """Any value in a few safe words."""
    if isinstance(raw, str):
        return quoted(raw)
    if raw is None or isinstance(raw, bool):
        return {None: "null", True: "true", False: "false"}[raw]
    if isinstance(raw, float):
        return number_text(float(raw)) if math.isfinite(raw) else "NaN" if math.isnan(raw) else "infinite"
    if isinstance(raw, int):
        return str(raw) if abs(raw) < 10**40 else "a number this large"
    if isinstance(raw, date):
        return raw.isoformat()
    if isinstance(raw, Mapping):
        return "an object"
    return "a list" if isinstance(raw, list | tuple | set) else f"this {type(raw).__name__}"
