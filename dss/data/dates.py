"""Dates and times in their usual spellings, as microseconds since 1970 in UTC."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import among, from_numpy, matches, string, strings, to_numpy
from dss.data.cells import Distinct
from dss.data.habits import DAY_FIRST, MONTH_FIRST
from dss.rules.values import DAY, to_number

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: n for n, name in enumerate(_NAMES.split(), 1) for size in (3, 9)} | {"sept": 9}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:t|,? +|,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?[ \p{Zs}]?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone>\d\d??):?(?P<zone_minute>\d\d)?)?)?"
)
_SPELLINGS = {
    "iso": r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3,9})[-/.](?P<day>\d\d?)",
    "east asian": r"(?P<year>\d{4})(?:[年년] ?|\. )(?P<month>\d\d?)(?:[月월] ?|\. )(?P<day>\d\d?)[日일.]?",
    "either": r"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/](?P<year>\d{4}|\d\d)",
    # Nobody puts the month first with dots; 1.2.10 is a version.
    "dots": r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    "short dots": r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    "day name": rf"{_DAY}[-/ ]?(?P<month>[a-z]{{3,9}})\.?,?[-/ ]?(?P<year>\d{{4}}|\d\d)",
    "name day": rf"(?P<month>[a-z]{{3,9}})\.?[-/ ]{_DAY}(?:, ?|[-/ ])(?P<year>\d{{4}}|\d\d)",
}
_ANY_SPELLING = re.sub(r"\?P<\w+>", "?:", f"^{_WEEKDAY}(?:{'|'.join(_SPELLINGS.values())})")
# Numbers, unless the column is declared to hold dates: 20240325, and Excel's count of days for 1927 to 2119.
_COMPACT = {"compact": r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"}
_SERIAL, _SERIAL_OF_1970 = r"^[1-7]\d{4}(\.\d+)?$", 25_569


@dataclass(frozen=True)
class Dates:
    """The distinct cells of a column read both ways round, with NaN where a cell is then no date."""

    cells: Distinct
    values: dict[str, NDArray[np.float64]]

    @classmethod
    def of(cls, cells: Distinct, pattern: str | None = None, *, declared: bool = False) -> Dates:
        day_first, month_first = np.full((2, len(cells.texts)), np.nan)
        if pattern and _follow(cells, pattern, 200).any():
            day_first[:] = month_first[:] = [_strptime(text, pattern) for text in cells.texts.to_pylist()]
        texts = pc.ascii_lower(cells.texts)
        if declared and (serial := matches(texts, _SERIAL) & np.isnan(day_first)).any():
            days = to_numpy(texts.filter(from_numpy(serial)), np.float64) - _SERIAL_OF_1970
            day_first[serial] = month_first[serial] = np.round(days * 86_400) * 1e6
        for name, spelling in (_SPELLINGS | _COMPACT if declared else _SPELLINGS).items():
            unread = np.flatnonzero(np.isnan(day_first) & np.isnan(month_first))
            found = pc.extract_regex(texts.take(from_numpy(unread)), f"^{_WEEKDAY}{spelling}{_TIME}$")
            if found.null_count == len(found):
                continue
            rows, found = unread[to_numpy(found.is_valid(), bool)], found.drop_null()
            year, month, day, time = _year(found), _month(found), _part(found, "day"), _time(found)
            day_first[rows] = _days(year, month, day) * DAY + time
            month_first[rows] = _days(year, day, month) * DAY + time if name == "either" else day_first[rows]
        return cls(cells, {DAY_FIRST: day_first, MONTH_FIRST: month_first})

    @property
    def dated(self) -> NDArray[np.bool_]:
        return ~(np.isnan(self.values[DAY_FIRST]) & np.isnan(self.values[MONTH_FIRST]))

    def votes(self) -> Counter[str]:
        """How many cells can be read only one way round, by that way."""
        only = {DAY_FIRST: np.isnan(self.values[MONTH_FIRST]), MONTH_FIRST: np.isnan(self.values[DAY_FIRST])}
        return +Counter({order: int(self.cells.counts[chosen & self.dated].sum()) for order, chosen in only.items()})

    def doubtful(self) -> NDArray[np.bool_]:
        return np.abs(self.values[DAY_FIRST] - self.values[MONTH_FIRST]) > 0


def fits(cells: Distinct, pattern: str) -> bool:
    """Whether most of the first cells follow a strptime pattern."""
    following = _follow(cells, pattern, 20)
    return bool(following.sum() * 2 > len(following))


def _follow(cells: Distinct, pattern: str, count: int) -> NDArray[np.bool_]:
    head = cells.texts.filter(from_numpy(~cells.gap_words()))[:count]
    return np.isfinite([_strptime(text, pattern) for text in head.to_pylist()])


def may_be_dates(cells: Distinct) -> bool:
    """A look at the first cells, which spares most columns the full reading."""
    return bool(matches(pc.ascii_lower(cells.texts[:200]), _ANY_SPELLING).any())


def order_of(pattern: str | None) -> str | None:
    """Whether a pattern has the day or the month first; one that starts with the year says nothing of 03/04/2024."""
    first = re.match(r"[^%]*%(d.*%m|m.*%d)", pattern or "")
    return {"d": DAY_FIRST, "m": MONTH_FIRST}[first[1][0]] if first else None


def pattern_for(example: str, order: str) -> str:
    """The --date-format that reads a doubtful date one way round."""
    found = re.search(r"\d+([-/])\d+[-/](\d+)", example)
    mark, year = (found[1], "%Y" if len(found[2]) == 4 else "%y") if found else ("/", "%Y")
    return mark.join(["%d", "%m", year] if order == DAY_FIRST else ["%m", "%d", year])


def _strptime(text: str, pattern: str) -> float:
    try:
        moment = datetime.strptime(text, pattern)
        return to_number(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except ValueError, re.error:
        return np.nan


def _part(found: pa.StructArray, name: str) -> NDArray[np.float64]:
    return to_numpy(pc.binary_join_element_wise(string("0"), found.field(name), string("")), np.float64)


def _year(found: pa.StructArray) -> NDArray[np.float64]:
    year = _part(found, "year")
    # POSIX's rule for two digits.
    return np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))


def _month(found: pa.StructArray) -> Any:
    spellings = _MONTHS | {f"{n:{width}}": n for n in range(1, 32) for width in ("d", "02d")}
    index = to_numpy(pc.index_in(found.field("month"), value_set=strings(spellings)), np.int32, -1)
    return np.array([*spellings.values(), 0.0])[index]


def _time(found: pa.StructArray) -> Any:
    hour, minute, second = (_part(found, name) for name in ("hour", "minute", "second"))
    morning, evening = (among(found.field("half"), [half]) for half in ("am", "pm"))
    valid = (hour < np.where(morning | evening, 13, 24)) & (minute < 60) & (second < 61)
    hour = np.where(morning | evening, hour % 12 + 12 * evening, hour)
    zone = (_part(found, "zone") * 60 + _part(found, "zone_minute")) * np.where(among(found.field("sign"), "-"), -1, 1)
    return np.where(valid, (hour * 60 + minute - zone) * 60e6 + np.floor(second * 1e6 + 1e-4), np.nan)


def _days(year: NDArray[np.float64], month: NDArray[np.float64], day: NDArray[np.float64]) -> Any:
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first, following = (
        start.astype("datetime64[D]").astype(np.int64) for start in (months, months + np.timedelta64(1, "M"))
    )
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(valid, first + day - 1, np.nan)
