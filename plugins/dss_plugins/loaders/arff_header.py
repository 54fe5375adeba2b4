"""ARFF's tokens, and the declarations above @data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dss.plugin.loaders import Field, Kind, Source

# As in Weka, a comma is white space.
_TOKEN = re.compile(r"""([^\x00- ,{}%'"]+)|'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)"|([{}'"])|%.*""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_JAVA_DATE = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_DATE_PARTS = {
    "d": "%d",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
    "D": "%j",
    "y": "%Y",
    "M": "%m",
}
_DATE_PARTS |= {"yy": "%y", "MMM": "%b", "MMMM": "%B", "E": "%a", "EEEE": "%A", "Z": "%z", "X": "%z", "z": "%z"}


class Token(NamedTuple):
    text: str
    quoted: bool = False


OPEN, CLOSE, GAP = Token("{"), Token("}"), Token("?")


class ArffError(Exception):
    """A message and a hint, to which whoever knows the line adds the place."""


@dataclass(frozen=True)
class Header:
    """`dates` holds the strptime pattern of each date column. The data starts after `size` bytes and `lines` lines."""

    fields: list[Field]
    dates: dict[int, str]
    size: int
    lines: int


def tokens(line: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(line):
        if match.lastindex in (2, 3):
            found.append(Token(_ESCAPE.sub(_unescape, match[match.lastindex]), True))
        elif match[0] in "'\"":
            raise ArffError("a quote is not closed", "Close it, or write \\' for a quote inside a quoted value.")
        elif match.lastindex:
            found.append(Token(match[0]))
    return found


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 8)) if match[1][0] in "01234567" else _ESCAPES.get(match[1], match[1])


def read_header(text: Source) -> Header:
    fields: list[Field] = []
    dates: dict[int, str] = {}
    size = number = 0
    line = ""

    def statements() -> Iterator[list[Token]]:
        nonlocal size, number, line
        words: list[Token] = []
        for line in text.lines():
            size, number = size + len(line.encode()), number + 1
            continued = bool(words)
            words += (new := tokens(line))
            # A list of labels may run over several lines.
            if words and (CLOSE in new or not (continued or OPEN in new) or words[0].text.lower() != "@attribute"):
                yield words
                words = []

    try:
        for keyword, *rest in statements():
            if keyword.text.lower() == "@data" and fields:
                return Header(fields, dates, size, number)
            if keyword.text.lower() == "@attribute" and len(rest) >= 2:
                fields.append(_field(rest[0].text, rest[1:]))
                if fields[-1].kind is Kind.DATETIME:
                    dates[len(fields) - 1] = _date_pattern(rest[2].text if rest[2:] else "yyyy-MM-dd'T'HH:mm:ss")
            elif keyword.text.lower() != "@relation":
                raise ArffError("expected @attribute, then a name and a type", "Declare every column above @data.")
    except ArffError as error:
        raise text.error("bad-arff", error.args[0], error.args[1], number, line) from None
    raise text.error("bad-arff", "this file ends before its @data line", "Check that it is a whole ARFF file.")


def _field(name: str, words: list[Token]) -> Field:
    kind = words[0].text.lower()
    if words[0] == OPEN and CLOSE in words:
        return Field(name, Kind.LABELS, [word.text for word in words[1 : words.index(CLOSE)]])
    if re.match(r"(numeric|real|integer)($|[\[(])", kind):
        return Field(name, Kind.NUMBER)
    if kind in ("string", "date"):
        return Field(name, Kind.TEXT if kind == "string" else Kind.DATETIME)
    if kind == "relational":
        raise ArffError(f'"{name}" is relational, which dss cannot learn from', "Flatten it to one row for each case.")
    hint = "Use numeric, string, date or {a, list, of, labels}, and put quotes round a name with spaces."
    raise ArffError(f'"{name}" has the unknown type "{words[0].text}"', hint)


def _date_pattern(java: str) -> str:
    def translate(match: re.Match[str]) -> str:
        if not match[2]:
            return (match[0] if match[1] is None else match[1] or "'").replace("%", "%%")
        if part := _DATE_PARTS.get(match[0]) or _DATE_PARTS.get(match[2]):
            return part
        raise ArffError(f'cannot read dates with "{match[0]}" in their pattern', "Write them as yyyy-MM-dd.")

    return _JAVA_DATE.sub(translate, java)
