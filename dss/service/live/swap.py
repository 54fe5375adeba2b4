"""Replacing or removing a file only if it still holds what was read, though people save it without any lock."""

import ctypes
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from dss.files import write_text

_renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
_AT_FDCWD, _NOREPLACE, _EXCHANGE = -100, 1, 2

Unchanged = Callable[[Path], bool]


def create(path: Path, text: str) -> bool:
    """False if someone else made the file first."""
    draft = _draft(path)
    try:
        write_text(draft, text)
        return _move_if_absent(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace(path: Path, text: str, unchanged: Unchanged, keep: Path | None) -> bool:
    """False if the file has changed. Otherwise the old file moves to `keep`, if that is given."""
    path = path.resolve()
    draft = _draft(path)
    try:
        # The text is never open to more people than the file was.
        draft.touch(0o600)
        shutil.copymode(path, draft)
        write_text(draft, text)
        if not unchanged(path):
            return False
        if not _rename(draft, path, _EXCHANGE):
            # Where the system cannot exchange two files, a save between the check and the rename goes unseen.
            if keep:
                shutil.copyfile(path, keep)
            draft.replace(path)
        elif not unchanged(draft):
            _rename(draft, path, _EXCHANGE)
            return False
        elif keep:
            shutil.move(draft, keep)
        return True
    finally:
        draft.unlink(missing_ok=True)


def remove(path: Path, unchanged: Unchanged, keep: Path | None) -> bool:
    """As `replace`, but leaves no file."""
    aside = path.rename(_draft(path))
    removed = unchanged(aside)
    if not removed:
        _move_if_absent(aside, path)
    elif keep:
        shutil.move(aside, keep)
    aside.unlink(missing_ok=True)
    return removed


def _draft(path: Path) -> Path:
    return path.with_name(f".dss-{os.urandom(6).hex()}.tmp")


def _move_if_absent(source: Path, target: Path) -> bool:
    if _rename(source, target, _NOREPLACE):
        return True
    if os.path.lexists(target):
        return False
    source.rename(target)
    return True


def _rename(source: Path, target: Path, flags: int) -> bool:
    return _renameat2 is not None and _renameat2(_AT_FDCWD, bytes(source), _AT_FDCWD, bytes(target), flags) == 0
