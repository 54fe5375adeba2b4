"""The types of inputs, and the constants that conditions compare them with."""

from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

# A datetime is always in UTC. A str is a label or a text, trimmed and composed.
Value = float | str | date | datetime
Ordered = float | date | datetime

# On the axis of instants, in microseconds.
DAY = 86_400e6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST = datetime.max.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Kind(StrEnum):
    NUMBER = "NUMBER"
    INTEGER = "INTEGER"
    DATE = "DATE"
    DATETIME = "DATETIME"
    TEXT = "TEXT"
    LABELS = "LABELS"

    def __init__(self, value: str) -> None:
        self.ordered = value not in ("TEXT", "LABELS")


def to_number(value: Ordered) -> float:
    """The value's place on the one axis that tables and boxes use: days or microseconds since 1970."""
    if isinstance(value, datetime):
        return float((value - _EPOCH) // _MICROSECOND)
    if isinstance(value, date):
        return float((value - _EPOCH.date()).days)
    return value


def from_number(kind: Kind, number: float) -> Ordered:
    """The inverse of `to_number`, rounding down to a whole day or microsecond."""
    if kind is Kind.DATETIME:
        # Databases write the last instant for "never", and its place is rounded up into the year 10000.
        return _LAST if number == to_number(_LAST) else _EPOCH + timedelta(microseconds=int(number // 1))
    if kind is Kind.DATE:
        return _EPOCH.date() + timedelta(days=int(number // 1))
    return float(number)


def format_ordered(value: Ordered) -> str:
    """The shortest spelling that reads back as the same value."""
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, date):
        return value.isoformat()
    # Adding zero turns -0.0, which compares equal to it, into 0.0.
    return repr(float(value) + 0.0).removesuffix(".0")
