"""From a path, an upload or a table in memory to named columns of raw cells."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data.arrays import joined, to_numpy
from dss.data.labels import unique_names
from dss.data.memory import from_memory
from dss.data.options import ReadOptions
from dss.data.source import Source, Upload, open_source
from dss.data.table import Batch, Loader, Table
from dss.data.tidy import Tidier
from dss.errors import DataError, OptionError, Problem
from dss.plugin.registry import Registry, installed
from dss.text import clean, fold, nearest

DEFAULT_FORMAT = "csv"


class OpenTable:
    """A loader's table, tidied, with clean and unique `names`, and with every column a ChunkedArray."""

    def __init__(self, table: Table, source: Source | None = None, format: str = "memory") -> None:
        self._tidier = Tidier(table) if table.handmade else None
        self.table = self._tidier.table if self._tidier else table
        self.source = source
        self.format = format
        self.name = source.stem if source else "table"
        self.given_names = [" ".join(clean(field.name).splitlines()) for field in self.table.fields]
        self.names = unique_names(name or f"column{n}" for n, name in enumerate(self.given_names, 1))

    @property
    def notices(self) -> list[str]:
        """Complete once the batches have been read."""
        notices = [*self.table.notices, *(self._tidier.notices if self._tidier else ())]
        encoding = self.table.details.get("encoding", "utf")
        if not encoding.startswith("utf"):
            notices.append(f"read as {encoding} text; if accents look wrong, name the encoding with --encoding")
        return notices + [
            f'two columns are named "{given}", so the later one is called "{name}"'
            for given, name in zip(self.given_names, self.names, strict=True)
            if given and given != name
        ]

    def batches(self) -> Iterator[Batch]:
        cells = 0
        for batch in self.table.batches():
            cells += len(batch) * len(self.names)
            if self.source:
                self.source.limit_size(cells=cells)
            if len(batch):
                columns = [c if isinstance(c, pa.ChunkedArray) else pa.chunked_array([c]) for c in batch.columns]
                yield replace(batch, columns=columns)

    def gather(self, only: int | None = None) -> tuple[list[pa.ChunkedArray], NDArray[np.float64]]:
        """Every column whole, or `only` that one, and each row's weight."""
        parts, weights = [], []
        for batch in self.batches():
            parts.append(batch.columns if only is None else [batch.columns[only]])
            weights.append(np.ones(len(batch)) if batch.weights is None else to_numpy(batch.weights, np.float64, 1))
        if not parts:
            raise self.error("empty-table", "this table has no rows", "Give a table with a row for each case.")
        return [joined(pieces) for pieces in zip(*parts, strict=True)], np.concatenate(weights)

    def find(self, name: str) -> int:
        """The column that a user means: as spelt or, where only one fits, ignoring case."""
        if clean(name) in self.names:
            return self.names.index(clean(name))
        alike = [index for index, other in enumerate(self.names) if fold(other) == fold(name)]
        if len(alike) == 1:
            return alike[0]
        raise self.error("unknown-column", f'there is no column "{name}"', self.suggest(name))

    def suggest(self, name: str) -> str:
        close = nearest(name, self.names)
        listed = ", ".join(self.names[:12]) + (", ..." if len(self.names) > 12 else ".")
        return f'Did you mean "{close}"?' if close else f"The columns are {listed}"

    def error(self, code: str, message: str, hint: str, row: int | None = None) -> DataError:
        line = None if row is None else self.table.line_of(row)
        if row is not None and line is None:
            message = f"row {row + 1}: {message}"
        return DataError(Problem(code, message, hint, self.source.name if self.source else None, line))


@contextmanager
def open_table(
    given: Any, options: ReadOptions, registry: Registry | None = None, expected: Iterable[str] = ()
) -> Iterator[OpenTable]:
    """`expected` names columns that the caller will look for, which helps to tell a header from a title or a case."""
    if not isinstance(given, str | os.PathLike | bytes | Upload):
        yield OpenTable(from_memory(given))
        return
    with ExitStack() as cleanup:
        source = replace(open_source(given, cleanup), expected=frozenset(map(fold, expected)))
        loader = _choose_loader(source, options.format, registry or installed())
        yield OpenTable(loader.read(source, options), source, loader.name)


def _choose_loader(source: Source, format: str | None, registry: Registry) -> Loader:
    loaders = [offer.item for offer in registry.loaders.values()]
    if format is None:
        named = [loader for loader in loaders if source.suffix in loader.extensions and loader.name != DEFAULT_FORMAT]
        head = source.head()
        # Anything at all gets saved as .csv or .txt, so there the content has the first word.
        if chosen := named or [loader for loader in loaders if loader.recognises(head)]:
            return chosen[0]
    wanted = (format or DEFAULT_FORMAT).lower()
    for loader in loaders:
        if wanted == loader.name or f".{wanted}" in loader.extensions:
            return loader
    hint = f"Installed: {', '.join(registry.loaders)}."
    raise OptionError(Problem("unknown-format", f'there is no loader for "{wanted}"', hint), *registry.problems)
