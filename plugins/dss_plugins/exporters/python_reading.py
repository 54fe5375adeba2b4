"""Copied into each Python export, to read a case as the engine does. Its first block is the imports."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timezone
from numbers import Number
from typing import Any


class Missing:
    """A number or a date that is not known. No comparison with it holds."""

    def __eq__(self, other: object) -> bool:
        return False

    __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__
    __hash__ = object.__hash__


MISSING = Missing()
NUMERAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
PASTED = str.maketrans("\u00a0\u2007\u202f", "   ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
TRUTH = {"true": "yes", "false": "no", "yes": "true", "no": "false"}
Read = Callable[[Any], Any]


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    return clean(clean(text.translate(PASTED)).casefold())


def finder(names: list[str]) -> Read:
    """Finds a name as it is spelt or, where only one fits, whatever its case."""
    exact = set(names)
    folded: dict[str, Any] = {}
    for name in names:
        folded[fold(name)] = None if fold(name) in folded else name
    return lambda text: text if text in exact else folded.get(fold(text))


def plain(value: Any) -> Any:
    """The built-in value that one from NumPy or pandas stands for, and None for a blank or NaN."""
    if isinstance(value, str):
        return clean(value) or None
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if getattr(value, "shape", None) == ():
        value = value.astype(str).astype(float) if value.dtype == "float32" else value
        value = value.item() if value.dtype.kind in "biuf" else None if str(value) == "NaT" else str(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def finite(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Number) or not math.isfinite(value):  # type: ignore[arg-type]
        raise ValueError("it is of the wrong type")
    return float(value)  # type: ignore[arg-type]


def number(low: float = -math.inf, high: float = math.inf, whole: bool = False) -> Read:
    def read(value: Any) -> Any:
        if value is None:
            return MISSING
        value = finite(float(value) if isinstance(value, str) and NUMERAL.fullmatch(value) else value)
        if not low <= value <= high or (whole and not value.is_integer()):
            raise ValueError(f"it must be a {'whole ' * whole}number from {low} to {high}")
        return value

    return read


def moment(value: Any) -> datetime:
    if isinstance(value, str) and re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ](?!24)[0-9].*)?", value):
        value = datetime.fromisoformat(value.upper().replace("Z", "+00:00"))
    if not isinstance(value, date):
        raise ValueError("it is not a date")
    return datetime.combine(value, value.timetz() if isinstance(value, datetime) else time())


def day(value: Any) -> Any:
    if value is not None and moment(value).time() != time():
        raise ValueError("a date has no time of day")
    return MISSING if value is None else moment(value).date()


def instant(value: Any) -> Any:
    if value is None:
        return MISSING
    value, utc = moment(value), timezone.utc
    return value.replace(tzinfo=utc) if value.utcoffset() is None else value.astimezone(utc)


def words(known: list[str], others: bool = False, lower: Read = str.lower, gaps: Any = ()) -> Read:
    """Reads a label or a text as one of `known`, as "" if it is missing, or as None if it is any other."""
    find = finder(known)
    numerals: dict[float, Any] = {}
    for word in filter(NUMERAL.fullmatch, known):
        amount = int(word) if word.isdigit() and len(word) < 300 else float(word)
        numerals[amount] = None if amount in numerals else word

    def read(value: Any) -> Any:
        if value is None or (gaps and str(value).removesuffix(".0" * isinstance(value, float)) in gaps):
            return ""
        if isinstance(value, (str, bool, date)):
            text = (
                value.isoformat()
                if isinstance(value, date)
                else str(value).lower()
                if isinstance(value, bool)
                else value
            )
            found = find(text) or find(TRUTH.get(lower(text), text))
        else:
            amount = finite(value)
            found = find(str(int(value)) if value == int(value) else repr(amount)) or numerals.get(value)
        if not found and not others:
            raise ValueError("it is not a declared label")
        return found or None

    return read


def reader(inputs: dict[str, Read], target: str) -> Callable[..., dict[str, Any]]:
    find, is_target = finder(list(inputs)), finder([target])

    def read(case: Mapping[str, Any], ignore_extra: bool = False) -> dict[str, Any]:
        """Each input's value, ready to compare. Raises ValueError for an invalid case."""
        values = {}
        for key, value in case.items():
            spelt = key if key in inputs else clean(str(key))
            name = None if spelt == target else find(spelt)
            if name in values or (name is None and not ignore_extra and not is_target(spelt)):
                raise ValueError(f"{key!r} is not an input, or is given twice")
            if name is None:
                continue
            try:
                values[name] = inputs[name](plain(value))
            except (ValueError, TypeError, OverflowError) as error:
                raise ValueError(f"{name} cannot be {value!r}: {error}") from None
        return values if len(values) == len(inputs) else {name: each(None) for name, each in inputs.items()} | values

    return read
