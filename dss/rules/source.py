"""From the bytes of a rule file to the one text that is parsed, shown and hashed."""

import codecs
import hashlib
import os
import unicodedata
from pathlib import Path

from dss.errors import DssError, Problem, RuleFileError
from dss.files import StrPath, file_problem
from dss.rules.limits import MAX_BYTES
from dss.rules.mistakes import Mistake, refusal
from dss.text import MAX_MARKS, pile_of_marks

_SAVE_AS_UTF8 = "Save the file as UTF-8; in Notepad, that is under Save As, Encoding."


def read_source(path: StrPath) -> str:
    return decode_source(source_bytes(path), os.fspath(path))


def source_bytes(path: StrPath) -> bytes:
    """No more of the file than it takes to tell that it is past the limit."""
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise DssError(file_problem(path, "read", error)) from error


def decode_source(data: bytes, source: str | None = None) -> str:
    """The text of UTF-8, or of UTF-16 with its byte order mark. A guess at anything else could change a label."""
    _check_size(len(data), source)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = _with_line_feeds(data[: error.start].decode(encoding, "replace"))
        shown = _with_line_feeds(data[: error.start + 200].decode(encoding, "replace"))
        if error.reason in ("unexpected end of data", "truncated data"):
            message = "the file ends in the middle of a character"
            hint = "If it was cut off, copy it again. If not, save it as UTF-8."
        else:
            message, hint = "the file is not in UTF-8", _SAVE_AS_UTF8
        raise refusal([Mistake(len(before), "encoding", message, hint)], shown, source) from None
    if "\0" in text:
        raise RuleFileError(Problem("encoding", "the file is not text in UTF-8", _SAVE_AS_UTF8, source))
    return normalise_source(text, source)


def normalise_source(text: str, source: str | None = None) -> str:
    """`text` composed, with line feeds and no byte order mark. The spans of statements are offsets into this."""
    _check_size(len(text), source)
    text = _with_line_feeds(text)
    try:
        return compose(text)
    except Mistake as mistake:
        raise refusal([mistake], text, source) from None


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def compose(text: str) -> str:
    """NFC, unless a pile of combining marks would make that hang."""
    if text.isascii():
        return text
    if (offset := pile_of_marks(text)) is not None:
        raise Mistake(offset, "limit", f"more than {MAX_MARKS} combining marks stand in a row", "Type this text again.")
    return unicodedata.normalize("NFC", text)


def _with_line_feeds(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int, source: str | None) -> None:
    if size > MAX_BYTES:
        message = f"the file is larger than {MAX_BYTES // 2**20} MiB, the limit for a rule file"
        raise RuleFileError(Problem("limit", message, "Check that it is a rule file, or learn fewer rules.", source))
