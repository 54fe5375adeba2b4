"""The rule files being served, as they are on disk just now.

They are polled: that sees symlink swaps, network mounts and container volumes, which notifications miss.
"""

import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

from dss.errors import DssError, Problem
from dss.files import file_problem
from dss.rules.limits import MAX_BYTES
from dss.rules.source import decode_source, version_of
from dss.service.limits import MAX_NAME_BYTES
from dss.service.live import swap
from dss.text import clean

SUFFIX = ".rules"
NAME_HINT = f"A name has up to {MAX_NAME_BYTES} bytes, no slash or control character, and no dot at its start."
# Some file systems count time in steps this long, so a younger file can change and keep its times.
_CLOCK_STEP_SECONDS = 2


def is_name(name: str) -> bool:
    """Whether a rule set may be called this. No such name leads out of the folder."""
    plain = name.isprintable() and name == clean(name) and not name.startswith(".") and not {"/", "\\"} & set(name)
    return plain and 0 < len(name.encode()) <= MAX_NAME_BYTES


@dataclass(frozen=True, slots=True)
class Saved:
    """A file as it was read. If it gave no text, `problems` say why."""

    path: Path
    data: bytes = field(repr=False)
    text: str = field(default="", repr=False, compare=False)
    version: str | None = None
    problems: tuple[Problem, ...] = ()
    changed: float = field(default=0, compare=False)


class Folder:
    """A folder's `*.rules` files, or just one file, whose name is then `only`."""

    def __init__(self, path: Path) -> None:
        try:
            mode = path.stat().st_mode
        except OSError as error:
            raise DssError(file_problem(path, "serve", error)) from error
        self.file = None if stat.S_ISDIR(mode) else path.absolute()
        self.path = self.file.parent if self.file else path.absolute()
        self.only = clean(path.stem) if self.file else None
        if self.file and not stat.S_ISREG(mode):
            raise DssError(Problem("file-access", "this is neither a file nor a folder", "Check the path.", str(path)))
        if self.only is not None and not is_name(self.only):
            raise DssError(Problem("name", "a rule set cannot take this file's name", NAME_HINT, str(path)))
        self._read: dict[str, tuple[object, Saved]] = {}

    def covers(self, name: str) -> bool:
        return is_name(name) and self.only in (None, name)

    def scan(self, afresh: bool = False) -> dict[str, Saved]:
        """Raises OSError if the folder cannot be listed, which does not mean that its files were deleted."""
        read = {}
        for name, path in self._list().items():
            try:
                status = path.stat()
                if not stat.S_ISREG(status.st_mode):
                    continue
                stamp: object = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                known_stamp, saved = self._read.get(name, (None, None))
                if afresh or saved is None or stamp != known_stamp:
                    saved = _saved(path, saved, status.st_ctime)
                    if abs(time.time() - status.st_ctime) < _CLOCK_STEP_SECONDS:
                        stamp = None
                read[name] = stamp, saved
            except FileNotFoundError:
                continue
            except OSError as error:
                read[name] = None, Saved(path, b"", problems=(file_problem(path.name, "read", error),))
        self._read = read
        return {name: saved for name, (_, saved) in read.items()}

    def read(self, name: str) -> Saved | None:
        """One file as it is now. Raises OSError."""
        path = self._list().get(name)
        return _saved(path, None, 0) if path and path.is_file() else None

    def write(self, name: str, old: Saved | None, text: str | None, keep: Path | None = None) -> bool:
        """Put `text` (None for no file) in the place of `old`. False if a person has saved the file meanwhile."""
        path = old.path if old else self.file or self.path / f"{name}{SUFFIX}"

        def unchanged(current: Path) -> bool:
            return old is not None and _read(current) == old.data

        try:
            if old is None:
                if text is not None and os.path.lexists(path) and not path.is_file():
                    raise FileExistsError("a folder or a broken link has its name")
                return text is None or swap.create(path, text)
            return swap.remove(path, unchanged, keep) if text is None else swap.replace(path, text, unchanged, keep)
        except FileNotFoundError:
            return False
        except (OSError, DssError) as error:
            cause = error if isinstance(error, OSError) else error.__cause__
            assert isinstance(cause, OSError)
            raise DssError(file_problem(path.name, "write", cause)) from error

    def _list(self) -> dict[str, Path]:
        if self.file:
            self.path.stat()
            return {clean(self.file.stem): self.file}
        with os.scandir(self.path) as entries:
            files = sorted(entry.name for entry in entries if entry.name.endswith(SUFFIX))
        paths = {clean(file.removesuffix(SUFFIX)): self.path / file for file in files}
        return {name: path for name, path in paths.items() if is_name(name)}


def _read(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(min(os.fstat(stream.fileno()).st_size, MAX_BYTES) + 1)


def _saved(path: Path, known: Saved | None, changed: float) -> Saved:
    data = _read(path)
    if known and known.version and (known.path, known.data, known.changed) == (path, data, changed):
        return known
    if _read(path) != data:
        # One read that overlaps a write can return parts of two files.
        problem = Problem("being-written", "this file is still being written", source=path.name)
        return Saved(path, data, problems=(problem,), changed=time.time())
    try:
        text = decode_source(data, path.name)
    except DssError as error:
        return Saved(path, data, problems=error.problems, changed=changed)
    return Saved(path, data, text, version_of(text), changed=changed)
