"""Reading and writing files so that a failure loses nothing and names its cause."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dss.errors import DssError, Problem

StrPath = str | os.PathLike[str]


def file_problem(path: StrPath, action: str, error: OSError) -> Problem:
    hint = (
        "Check the path." if isinstance(error, FileNotFoundError) else "Check the path, its permissions and the disk."
    )
    return Problem("file-access", f"cannot {action} this file: {error.strerror or error}", hint, os.fspath(path))


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise DssError(file_problem(path, "read", error)) from error


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` in one step, and only if the block ends well."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device has no content to protect, and must not be renamed over.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".dss-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DssError(file_problem(path, "write", error)) from error


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())
