"""Uploaded tables, and the examples."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from dss.examples import TABLES, example_file
from dss.service import limits
from dss.service.replies import Refusal
from dss.service.scratch.shelf import Shelf

if TYPE_CHECKING:
    from dss.data.source import Upload


_EXAMPLES = {Path(name).stem: name for name in TABLES}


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

    def upload(self) -> Upload:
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
