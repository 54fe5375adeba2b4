"""Tells whether anyone has changed a rule file, since it was learned or opened, so that no edit is written over."""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dss.errors import DssError, Problem, RuleFileError
from dss.files import StrPath, replacing
from dss.rules.source import decode_source, read_source, source_bytes

_LINE = "# Checksum as learned: {}\n"
_FOUND = re.compile("^" + _LINE.format("([0-9a-f]{12})"), re.MULTILINE)
_ORIGIN = re.compile(r"Learned by (\S+) \((.*)\) from [0-9,]+ rows?, hash [0-9a-f]{12}")
_STRING_OR_KEY = re.compile(r'"(?:\\.|[^"\\])*+"|\b(\w++)=')
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def with_checksum(text: str) -> str:
    """`text`, whose first line is a comment, with the checksum as its second."""
    first, _, rest = text.partition("\n")
    return f"{first}\n{_LINE.format(_checksum(text))}{rest}"


def is_provenance(comment: str) -> bool:
    """Whether a comment of the header tells how the rules were learned, and so goes when they are learned again."""
    return bool(_FOUND.match(f"# {comment}\n") or _ORIGIN.fullmatch(comment))


def learned_by(comments: Iterable[str]) -> tuple[str, dict[str, Any]] | None:
    """The algorithm and options that a header records, as `Learner.describe` writes them."""
    for found in filter(None, map(_ORIGIN.fullmatch, comments)):
        pairs = _STRING_OR_KEY.sub(lambda each: f'"{each[1]}":' if each[1] else each[0], found[2])
        with suppress(ValueError, RecursionError):
            return found[1], json.loads("{" + pairs.removeprefix("default options") + "}")
    return None


def as_learned(text: str) -> bool:
    found = _FOUND.search(text)
    return found is not None and found[1] == _checksum(text[: found.start()] + text[found.end() :])


def protect_edits(path: StrPath) -> None:
    """Refuses unless `path` holds nothing that learning again could not bring back."""
    if not Path(path).is_file():
        return
    try:
        text = read_source(path)
        if not text.strip() or as_learned(text):
            return
    except RuleFileError:
        pass
    message = "this file was written or edited by hand, and learning would replace it"
    hint = "Keep the edits with --keep, choose another name, or replace it with --force (in Python, force=True)."
    raise DssError(Problem("holds-edits", message, hint, str(path)))


class Opened:
    """A rule file that is to be rewritten. `typed` is its `text` with its own line ends and byte order mark."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._data = source_bytes(path)
        self.text = decode_source(self._data, os.fspath(path))
        self._encoding = _WIDE.get(self._data[:2], "utf-8")
        self.typed = self._data.decode(self._encoding)

    def in_its_style(self, text: str) -> str:
        """`text`, which has plain line feeds, with this file's line ends and byte order mark."""
        mark = "\ufeff" if self.typed.startswith("\ufeff") else ""
        return mark + (text.replace("\n", "\r\n") if "\r\n" in self.typed else text)

    def rewrite(self, text: str, encoding: str | None = None) -> None:
        """Refuses if someone has changed the file since it was opened."""
        with replacing(self._path) as stream:
            stream.write(text.encode(encoding or self._encoding))
            if source_bytes(self._path) != self._data:
                message = "the file changed while dss worked on it, so it is left as it is"
                raise DssError(Problem("file-changed", message, "Run the command again.", os.fspath(self._path)))


def _checksum(text: str) -> str:
    # Line ends and indentation change with the editor, and are nobody's work.
    return hashlib.sha256(" ".join(text.split()).encode(errors="surrogatepass")).hexdigest()[:12]
