"""What a user may say about how a table is read."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dss.errors import OptionError, Problem
from dss.rules.values import Kind

TYPES = {
    "number": Kind.NUMBER,
    "label": Kind.LABELS,
    "date": Kind.DATE,
    "datetime": Kind.DATETIME,
    "text": Kind.TEXT,
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is left at its default is worked out from the table."""

    target: str | None = None
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    date_format: str | None = None
    sheet: str | int | None = None
    format: str | None = None
    drop_duplicates: bool = False

    def __post_init__(self) -> None:
        for name in ("ignore", "use", "missing"):
            given = getattr(self, name) or ()
            object.__setattr__(self, name, tuple(map(str, [given] if isinstance(given, str | int | float) else given)))
        if self.delimiter is not None:
            delimiter = {**SEPARATORS, "\\t": "\t"}.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise _wrong("delimiter", self.delimiter, f"Give one ASCII character, or {', '.join(SEPARATORS)}.")
            object.__setattr__(self, "delimiter", delimiter)
        object.__setattr__(self, "decimal", {"point": ".", "comma": ","}.get(self.decimal or "", self.decimal))
        if self.decimal not in (None, ".", ","):
            raise _wrong("decimal mark", self.decimal, "Give point or comma.")
        for kind in self.types.values():
            if kind not in TYPES:
                raise _wrong("column type", kind, f"Give one of {', '.join(TYPES)}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise _wrong("date format", self.date_format, "Write it as strptime does, such as %d/%m/%Y.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except LookupError, ValueError:
                raise _wrong("text encoding", self.encoding, "Give a name such as utf-8 or cp1252.") from None


def _wrong(what: str, value: object, hint: str) -> OptionError:
    return OptionError(Problem("bad-option", f'"{value}" is not a {what}', hint))
