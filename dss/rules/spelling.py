"""How names, labels, numbers and dates are written, and read back."""

import json
import math
import re
import unicodedata
from datetime import UTC, date, datetime
from functools import lru_cache

from dss.rules.mistakes import Mistake, brief
from dss.rules.source import compose
from dss.rules.values import Ordered, Value, format_ordered

KEYWORDS = frozenset(
    {"RULESET", "INPUT", "DECIDE", "RULE", "IF", "THEN", "ELSE", "BECAUSE", "EVIDENCE", "TEST", "GIVEN", "EXPECT"}
    | {"AND", "OR", "NOT", "IN", "IS", "MISSING", "TRUE", "END"}
    | {"NUMBER", "INTEGER", "DATE", "DATETIME", "TEXT", "FIXED", "DEFAULT", "COST"}
)

# The joiners that Persian and emoji are spelt with: the only unprintable characters that stay as they are.
_JOINERS = "\u200c\u200d"
# What pasting brings along unseen: no-break and zero-width spaces, and the soft hyphen.
_HIDDEN = "[\xa0\xad\u2007\u200b\u202f\u2060\ufeff]"


@lru_cache(maxsize=16_384)
def format_name(name: str) -> str:
    if name.isidentifier() and name.upper() not in KEYWORDS and unicodedata.is_normalized("NFC", name):
        return name
    return _quote(name, "`")


def format_value(value: Value) -> str:
    return _quote(value, '"') if isinstance(value, str) else format_ordered(value)


def _quote(text: str, mark: str) -> str:
    body = text.replace("\\", "\\\\").replace(mark, f"\\{mark}")
    if not body.isprintable():
        body = "".join(char if char.isprintable() or char in _JOINERS else _escape(char) for char in body)
    if not unicodedata.is_normalized("NFC", body):
        # A file is composed before it is read, which would merge a mark with the escape before it.
        body = "".join(char if char.isascii() else _escape(char) for char in body)
    return f"{mark}{body}{mark}"


def _escape(character: str) -> str:
    return json.dumps(character)[1:-1]


def _unquote(lexeme: str, offset: int) -> str:
    """What a word stands for, or what is between its quotes or backticks."""
    if lexeme[0] not in '"`':
        return lexeme
    body = lexeme[1:-1]
    if "\\" not in body:
        return body

    def unescape(match: re.Match[str]) -> str:
        try:
            return "`" if match[0] == "\\`" else str(json.loads(f'"{match[0]}"'))
        except ValueError:
            hint = r"Write a backslash as \\. The other escapes are JSON's, such as \" and \n."
            raise Mistake(offset + 1 + match.start(), "bad-escape", f"{match[0]} is not an escape", hint) from None

    # A run of \u escapes is read in one piece, so that the halves of a surrogate pair meet.
    return re.sub(r"(?:\\u[0-9a-fA-F]{4})++|\\.", unescape, body)


def read_prose(lexeme: str, offset: int) -> str:
    """A title or a reason. No-break spaces come with text that was pasted from a web page."""
    return _unquote(lexeme.replace("\xa0", " "), offset)


def read_label(lexeme: str, offset: int) -> str:
    """A name, label or text in the form in which it is stored."""
    if not lexeme.isprintable() and (hidden := re.search(_HIDDEN, lexeme)):
        message = f"this holds a hidden {unicodedata.name(hidden[0]).lower()}, so it would not match what it looks like"
        hint = f"Type the text again or, if your data has that character, write it as {_escape(hidden[0])}."
        raise Mistake(offset + hidden.start(), "hidden-character", message, hint)
    text = _unquote(lexeme, offset)
    try:
        return (compose(text) if "\\" in lexeme else text).strip()
    except Mistake as mistake:
        raise Mistake(offset, mistake.code, mistake.message, mistake.hint) from None


def is_date(lexeme: str) -> bool:
    """Whether a scalar is a date, with or without a time, and not a number."""
    return lexeme[4:5] == "-" == lexeme[7:8]


def read_scalar(lexeme: str, offset: int) -> Ordered:
    if not is_date(lexeme):
        number = float(lexeme) + 0.0
        if math.isinf(number):
            raise Mistake(offset, "bad-number", f"{brief(lexeme)} is too large", "A number must be within ±1.79e308.")
        return number
    try:
        if len(lexeme) == len("2000-01-01"):
            return date.fromisoformat(lexeme)
        instant = datetime.fromisoformat(lexeme.upper())
        return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        hint = "Write year-month-day, as in 2024-03-31 or 2024-03-31T14:30:00Z."
        raise Mistake(offset, "bad-date", f"there is no such date as {brief(lexeme)}", hint) from None
