"""Numbers as people write them: decimal commas, thousands marks, currency signs and units."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import (
    among,
    chunks,
    contains,
    first_bytes,
    from_numpy,
    matches,
    string,
    strings,
    text_bytes,
    to_numpy,
)
from dss.data.cells import GAP_WORDS, GAPS, Distinct

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|VND|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?|zł|đ"
# A unit that touches its number must be a known one: 3G, 2B and 1st are labels.
_UNIT = r"%|‰|°[CF]?|[kmµ]?g|lbs?|oz|[kcm]?m[²³23]?|mi|ft|in|[mc]?[lL]|m?s|min|h|hrs?|yrs?|[kKMGT]B|k?Wh?|km/h|mph"
_SPACE = r"[\s\p{Zs}]"
# Near enough to \pL, which takes milliseconds to compile for each column.
_LETTERS = r"A-Za-z°µ\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}"
_MINUS = "[-−–]"
_NUMBER = (
    rf"^(?P<open>\(?)(?P<sign>\+|{_MINUS}|)(?:(?P<before>{_CURRENCY}){_SPACE}*(?P<inner>{_MINUS}?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\p{Zs}]*\d)?\.?)(?P<power>(?:[eE][-+]?\d+)?)(?P<after>-?)"
    rf"(?:{_SPACE}*(?P<unit>{_CURRENCY}|{_UNIT})|{_SPACE}+(?P<word>[{_LETTERS}][{_LETTERS}/²³]*\.?))?(?P<close>\)?)$"
)
_GROUPED = r"\d*|[1-9]\d{0,2}(?:(?:G\d{3})+|(?:['’\p{Zs}]\d{3})+|(?:G\d\d)+G\d{3})"
_VALID = {
    ".": rf"^(?:{_GROUPED.replace('G', ',')})(?:\.\d*)?$",
    ",": rf"^(?:{_GROUPED.replace('G', '[.]')})(?:,\d+)?$",
}
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_SURE_POINT = r"\.(\d{0,2}|\d{4,}|.*[eE].*)$|(^[-+]?0*|\d{4})\."
# The digits of other scripts, the bytes that start them in UTF-8, and the Arabic decimal and thousands marks.
_OTHER_DIGIT, _DIGIT_STARTS, _MARKS = r"[^\P{Nd}0-9]", b"\xd9\xdb\xe0\xe1\xef", str.maketrans("٫٬", ".,")
# No number has more characters, and normalising can take quadratic time.
_LONGEST = 1000
# Excel's accounting format keeps the currency outside the brackets, and writes a dash for zero.
_ACCOUNTING = {
    rf"^({_CURRENCY}){_SPACE}*\((.*)\)$": r"(\1\2)",
    rf"^\((.*)\){_SPACE}*({_CURRENCY})$": r"(\1\2)",
    rf"^(?:({_CURRENCY}){_SPACE}*-|-{_SPACE}*({_CURRENCY}))$": r"0 \1\2",
}
# Leading zeros, or more digits than a float holds, make a code of a number.
CODE = r"^(0\d+|\d{17,})$"


@dataclass(frozen=True)
class Numerals:
    """The distinct cells of a column, taken apart. `valid` says which are numbers under each decimal mark."""

    cells: Distinct
    parts: dict[str, pa.Array]
    valid: dict[str, NDArray[np.bool_]]
    units: Distinct

    @classmethod
    def of(cls, cells: Distinct) -> Numerals:
        found = pc.extract_regex(_respelt(cells.texts), _NUMBER)
        parts = {field.name: part for field, part in zip(found.type, found.flatten(), strict=True)}
        sound = matches(_join(parts["open"], parts["close"]), r"^(\(\))?$")
        parts["sign"] = _join(parts["open"], parts["sign"], parts["inner"], parts["after"])
        sound &= matches(parts["sign"], "^.?$")
        valid = {mark: sound & matches(parts["digits"], pattern) for mark, pattern in _VALID.items()}
        # 1 year and 2 years share a unit.
        units = pc.replace_substring_regex(_join(parts["before"], parts["unit"], parts["word"]), r"([a-z]{2})s$", r"\1")
        return cls(cells, parts, valid, Distinct.of(pa.chunked_array([units]), [""]))

    @property
    def numeric(self) -> NDArray[np.bool_]:
        return self.valid["."] | self.valid[","]

    def votes(self) -> Counter[str]:
        """How many cells can be read with only one decimal mark, by that mark."""
        point, comma, counts = self.valid["."], self.valid[","], self.cells.counts
        return +Counter({".": int(counts[point & ~comma].sum()), ",": int(counts[comma & ~point].sum())})

    def doubtful(self) -> NDArray[np.bool_]:
        """The cells, such as 1,234, whose value depends on the decimal mark."""
        return self.valid["."] & self.valid[","] & matches(self.parts["digits"], "[.,]")

    def usual_unit(self) -> str:
        """The unit on most numbers, or the currency on any; blank if there is none."""
        counts = np.bincount(self.units.codes + 1, self.cells.counts * self.numeric * ~self._zero(), minlength=2)
        if not counts[1:].any():
            return ""
        unit = self.units.text(counts[1:].argmax())
        return unit if counts[1:].max() > counts[0] or is_currency(unit) else ""

    def values(self, decimal: str, unit: str) -> NDArray[np.float64]:
        """NaN for a cell that is no number with this decimal mark and unit."""
        bare = self.units.codes < 0
        fits = self.units.spread(among(self.units.texts, [unit]), False)
        fits |= bare if not unit or is_currency(unit) else bare & self._zero()
        digits = pc.replace_substring_regex(self.parts["digits"], rf"[^\d{decimal}]", "")
        plain = _join(pc.replace_substring(digits, ",", "."), self.parts["power"])
        values = to_numpy(pc.if_else(from_numpy(self.valid[decimal] & fits), plain, string(None)), np.float64, np.nan)
        values[matches(self.parts["sign"], r"[^+]")] *= -1
        values[np.isinf(values)] = np.nan
        return values

    def _zero(self) -> NDArray[np.bool_]:
        return matches(self.parts["digits"], "^0$")


def _respelt(texts: pa.Array) -> pa.Array:
    """With ASCII digits, and signs and currencies in their usual places."""
    if contains(texts, _DIGIT_STARTS) and matches(texts, _OTHER_DIGIT).any():
        narrow = (_narrow(text) if len(text) <= _LONGEST else "" for text in texts.to_pylist())
        texts = strings(re.sub(r"\d", lambda digit: str(int(digit[0])), text) for text in narrow)
    for pattern, usual in _ACCOUNTING.items() if contains(texts, b"(-") else ():
        texts = pc.replace_substring_regex(texts, pattern, usual)
    return texts


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_MARKS)


def may_be_numbers(cells: Distinct) -> bool:
    """A look at how the cells start, which spares most columns of labels the full reading."""
    digits = contains(cells.texts, b"0123456789" + _DIGIT_STARTS)
    return digits and bool(matches(cells.texts, rf"^\W*(?:{_CURRENCY})?\W*\p{{Nd}}").any())


@dataclass(frozen=True)
class PlainNumbers:
    """`proves_point` says that some cell's point cannot be a thousands mark. `gaps` holds their spellings."""

    values: NDArray[np.float64]
    has_points: bool
    proves_point: bool
    gaps: set[str]


def plain_numbers(cells: pa.ChunkedArray, *, codes: bool) -> PlainNumbers | None:
    """The quick way, for a column whose every cell is a gap or a number as a program writes it.

    With `codes`, it declines a column that may hold cells such as 007.
    """
    head = [cell.strip() for cell in cells[:40].to_pylist() if cell and cell.strip().lower() not in GAP_WORDS]
    if not all(map(_PLAIN.fullmatch, head)):
        return None
    gaps: set[str] = set()
    values = _cast(cells) if len(head) == min(40, len(cells)) else None
    if values is None:
        cells = pc.ascii_trim_whitespace(cells)
        is_gap = pc.is_in(pc.ascii_lower(cells), value_set=strings(GAP_WORDS))
        gaps = set(cells.filter(is_gap).unique().to_pylist()) - set(GAPS[1:])
        cells = pc.if_else(is_gap, string(None), cells)
        values = _cast(cells)
    if values is None or cells.null_count == len(cells):
        return None
    if not contains(cells, b"."):
        may_be_codes = codes and any(map(_may_hold_codes, chunks(cells)))
        return None if may_be_codes else PlainNumbers(values, False, False, gaps)
    proven = any(re.search(_SURE_POINT, cell) for cell in head) or any(
        matches(chunk, _SURE_POINT).any() for chunk in chunks(cells)
    )
    return PlainNumbers(values, True, proven, gaps)


def _cast(cells: pa.ChunkedArray) -> NDArray[np.float64] | None:
    try:
        values = to_numpy(cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
    return values if np.count_nonzero(np.isfinite(values)) == len(cells) - cells.null_count else None


def _may_hold_codes(chunk: pa.Array) -> bool:
    lengths = np.diff(text_bytes(chunk)[0])
    return bool(lengths.max() >= 17 or ((first_bytes(chunk) == ord("0")) & (lengths > 1)).any())


def is_currency(unit: str) -> bool:
    return bool(matches(strings([unit]), f"^(?:{_CURRENCY})$")[0])


def _join(*parts: pa.Array) -> Any:
    return pc.binary_join_element_wise(*parts, string(""))
