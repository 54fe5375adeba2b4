"""Uploaded tables, in a private folder that the workers of one service share and that goes when the last one stops."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from dss.examples import TABLES, example_file
from dss.service import limits
from dss.service.replies import Refusal

if TYPE_CHECKING:
    from dss.data.source import Upload

_ID = re.compile("[0-9a-f]{16}")
_EXAMPLES = {Path(name).stem: name for name in TABLES}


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


@dataclass(frozen=True)
class StoredTable:
    """Small enough to hand to another process, which then reads the bytes. They never change."""

    shelf: Shelf
    id: str

    def about(self) -> dict[str, Any]:
        if name := _EXAMPLES.get(self.id):
            facts = {"id": self.id, "time": None, "name": name, "bytes": len(example_file(name).read_bytes())}
            return facts | {"example": TABLES[name]._asdict()}
        return self.shelf.about(self.id)

    def upload(self) -> "Upload":
        from dss.data.source import Upload

        if name := _EXAMPLES.get(self.id):
            return Upload(name, example_file(name).read_bytes())
        content, names = self.shelf.read(self.id, "data"), self.shelf.read(self.id, "names")
        return Upload(self.about()["name"], content, {".names": names} if names else {})


class Tables:
    def __init__(self, scratch: Path) -> None:
        self._shelf = Shelf(scratch / "tables", "table")

    def listed(self) -> list[dict[str, Any]]:
        return self._shelf.listed() + [self.find(key).about() for key in _EXAMPLES]

    def find(self, key: str) -> StoredTable:
        table = StoredTable(self._shelf, key)
        table.about()
        return table

    def add(self, name: str, content: bytes, names: bytes) -> StoredTable:
        """The same file again is the same table."""
        digest = hashlib.sha256(orjson.dumps([name, len(content)]))
        digest.update(content)
        digest.update(names)
        key, size = digest.hexdigest()[:16], len(content) + len(names)
        with self._shelf.adding(key, {"name": name, "bytes": size, "example": None}) as folder:
            sizes = {each["id"]: each["bytes"] for each in self._shelf.listed()}
            if key not in sizes:
                if len(sizes) >= limits.MAX_TABLES or sum(sizes.values()) + size > limits.MAX_STORED_BYTES:
                    most = f"{limits.MAX_TABLES} tables, of {limits.MAX_STORED_BYTES >> 20:,} MiB in all"
                    raise Refusal(409, "full", f"the service keeps up to {most}", "Delete a table first.")
                (folder / "data").write_bytes(content)
                (folder / "names").write_bytes(names)
        return self.find(key)

    def remove(self, key: str) -> None:
        if key in _EXAMPLES:
            raise Refusal(409, "example", "an example cannot be deleted", "It takes up no room.")
        self._shelf.about(key)
        self._shelf.remove(key)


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
