"""Keeping things in a folder where several workers add, read and remove them."""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from dss.service.replies import Refusal

_ID = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Shelf:
    """A folder with a folder for each thing of one `kind`. A thing is there for as long as its `about.json` is."""

    path: Path
    kind: str

    def listed(self) -> list[dict[str, Any]]:
        """Newest first."""
        found = filter(None, map(read_json, self.path.glob("*/about.json")))
        return sorted(found, key=lambda about: about["time"], reverse=True)

    def about(self, key: str) -> dict[str, Any]:
        about: dict[str, Any] | None = read_json(self.path / key / "about.json") if _ID.fullmatch(key) else None
        if about is None:
            raise self.missing(key)
        return about

    def read(self, key: str, name: str) -> bytes:
        self.about(key)
        try:
            return (self.path / key / name).read_bytes()
        except FileNotFoundError:
            raise self.missing(key) from None

    @contextmanager
    def adding(self, key: str, about: Mapping[str, Any]) -> Iterator[Path]:
        """The thing's folder, to be filled before `about` is written. Nobody else adds meanwhile."""
        folder = self.path / key
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            with (self.path / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                folder.mkdir(exist_ok=True)
                try:
                    yield folder
                    time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
                    write_json(folder / "about.json", {"id": key, "time": time, **about})
                finally:
                    if not (folder / "about.json").exists():
                        shutil.rmtree(folder, ignore_errors=True)
        except OSError as error:
            raise Refusal(
                503, "no-room", f"the {self.kind} cannot be kept: {error.strerror}", "Check the disk."
            ) from None

    def remove(self, key: str) -> None:
        (self.path / key / "about.json").unlink(missing_ok=True)
        shutil.rmtree(self.path / key, ignore_errors=True)

    def missing(self, key: str) -> Refusal:
        hint = f"A {self.kind} lasts until it is deleted or the service stops."
        return Refusal(404, f"no-{self.kind}", f"there is no {self.kind} {key[:100]!r}", hint)


def read_json(path: Path) -> Any:
    """None if it is not there."""
    with suppress(FileNotFoundError):
        return orjson.loads(path.read_bytes())
    return None


def write_json(path: Path, document: Any) -> None:
    """In one step for those who read it. Nothing here outlives the service, so it need not reach the disk."""
    draft = path.with_suffix(f".{os.urandom(4).hex()}")
    draft.write_bytes(orjson.dumps(document))
    draft.replace(path)
