"""The checksum in a learned file's header, which tells whether anyone has changed the file since."""

import hashlib
import re
from pathlib import Path

from dss.errors import DssError, Problem, RuleFileError
from dss.files import StrPath
from dss.rules.source import read_source

_LINE = "# Checksum as learned: {}\n"
_FOUND = re.compile("^" + _LINE.format("([0-9a-f]{12})"), re.MULTILINE)


def with_checksum(text: str) -> str:
    """`text`, whose first line is a comment, with the checksum as its second."""
    first, _, rest = text.partition("\n")
    return f"{first}\n{_LINE.format(_checksum(text))}{rest}"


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
    hint = "Choose another name, or replace it with --force (in Python, force=True)."
    raise DssError(Problem("holds-edits", message, hint, str(path)))


def _checksum(text: str) -> str:
    # Line ends and indentation change with the editor, and are nobody's work.
    return hashlib.sha256(" ".join(text.split()).encode(errors="surrogatepass")).hexdigest()[:12]
