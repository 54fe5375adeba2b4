"""Numbers as people write them: decimal commas, thousands marks, currency signs and units."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import among, chunks, contains, from_numpy, matches, string, strings, text_bytes, to_numpy
from dss.data.cells import GAP_WORDS, GAPS, Distinct

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|VND|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?|zł|đ"
# A unit that touches its number must be a known one: 3G, 2B and 1st are labels.
_UNIT = r"%|‰|°[CF]?|[kmµ]?g|lbs?|oz|[kcm]?m[²³23]?|mi|ft|in|[mc]?[lL]|m?s|min|h|hrs?|yrs?|[kKMGT]B|k?Wh?|km/h|mph"
_SPACE = r"[\s\p{Zs}]"
_MINUS = "[-−–]"
_NUMBER = (
    rf"^(?P<open>\(?)(?P<sign>\+|{_MINUS}|)(?:(?P<before>{_CURRENCY}){_SPACE}*(?P<inner>{_MINUS}?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\p{Zs}]*\d)?\.?)(?P<power>(?:[eE][-+]?\d+)?)"
    rf"(?:{_SPACE}*(?P<unit>{_CURRENCY}|{_UNIT})|{_SPACE}+(?P<word>[\pL°][\pL\pM/²³]*\.?))?(?P<close>\)?)$"
)
_GROUPED = r"\d*|[1-9]\d{0,2}(?:(?:G\d{3})+|(?:['’\p{Zs}]\d{3})+|(?:G\d\d)+G\d{3})"
_VALID = {
    ".": rf"^(?:{_GROUPED.replace('G', ',')})(?:\.\d*)?$",
    ",": rf"^(?:{_GROUPED.replace('G', '[.]')})(?:,\d+)?$",
}
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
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
    def of(cls, cells: Distinct) -> "Numerals":
        found = pc.extract_regex(cells.texts, _NUMBER)
        parts = {field.name: part for field, part in zip(found.type, found.flatten(), strict=True)}
        sound = matches(_join(parts["open"], parts["close"]), r"^(\(\))?$")
        sound &= matches(_join(parts["open"], parts["sign"], parts["inner"]), "^.?$")
        valid = {mark: sound & matches(parts["digits"], pattern) for mark, pattern in _VALID.items()}
        # 1 year and 2 years share a unit.
        units = pc.replace_substring_regex(_join(parts["before"], parts["unit"], parts["word"]), r"(\pL\pL)s$", r"\1")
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
        return unit if counts[1:].max() >= counts[0] or _is_currency(unit) else ""

    def values(self, decimal: str, unit: str) -> NDArray[np.float64]:
        """NaN for a cell that is no number with this decimal mark and unit."""
        bare = self.units.codes < 0
        fits = self.units.spread(among(self.units.texts, [unit]), False)
        fits |= bare if not unit or _is_currency(unit) else bare & self._zero()
        digits = pc.replace_substring_regex(self.parts["digits"], rf"[^\d{decimal}]", "")
        plain = _join(pc.replace_substring(digits, ",", "."), self.parts["power"])
        values = to_numpy(pc.if_else(from_numpy(self.valid[decimal] & fits), plain, string(None)), np.float64, np.nan)
        values[matches(_join(self.parts["open"], self.parts["sign"], self.parts["inner"]), r"[^+]")] *= -1
        values[np.isinf(values)] = np.nan
        return values

    def _zero(self) -> NDArray[np.bool_]:
        return matches(self.parts["digits"], "^0$")


def plain_numbers(cells: pa.ChunkedArray, *, codes: bool) -> tuple[NDArray[np.float64], bool, set[str]] | None:
    """The quick way, for a column whose every cell is a gap or a number as a program writes it.

    Gives the values, whether the column shows a decimal point, and the spellings of its gaps.
    Declines whatever needs judgement: cells such as 1.234 alone and, if `codes`, cells such as 007.
    """
    head = [cell.strip() for cell in cells[:40].to_pylist() if cell and cell.strip().lower() not in GAP_WORDS]
    if not head or not all(map(_PLAIN.fullmatch, head)):
        return None
    pointed = any("." in cell and not _EITHER_WAY.fullmatch(cell) for cell in head)
    if not pointed and contains(cells, b"."):
        return None
    gaps: set[str] = set()
    values = _cast(cells)
    if values is None:
        cells = pc.ascii_trim_whitespace(cells)
        is_gap = pc.is_in(pc.ascii_lower(cells), value_set=strings(GAP_WORDS))
        gaps = set(cells.filter(is_gap).unique().to_pylist()) - set(GAPS[1:])
        cells = pc.if_else(is_gap, string(None), cells)
        values = _cast(cells)
    if values is None or (codes and not pointed and any(map(_may_hold_codes, chunks(cells)))):
        return None
    return values, pointed, gaps


def _cast(cells: pa.ChunkedArray) -> NDArray[np.float64] | None:
    try:
        values = to_numpy(cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
    return values if np.count_nonzero(np.isfinite(values)) == len(cells) - cells.null_count else None


def _may_hold_codes(chunk: pa.Array) -> bool:
    offsets, data = text_bytes(chunk)
    lengths = np.diff(offsets)
    return bool(lengths.max() >= 17 or (data[offsets[:-1][lengths > 1]] == ord("0")).any())


def _is_currency(unit: str) -> bool:
    return bool(matches(strings([unit]), f"^(?:{_CURRENCY})$")[0])


def _join(*parts: pa.Array) -> Any:
    return pc.binary_join_element_wise(*parts, string(""))
