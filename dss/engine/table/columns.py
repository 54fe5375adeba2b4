"""Reads a table's columns onto the axes, with the same checks and messages as for one case."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Column
from dss.engine.engine import Engine
from dss.engine.index import Point
from dss.engine.values import BadValue, Reading, ValueReader
from dss.rules.boxes_space import MISSING, PRESENT
from dss.rules.values import Kind
from dss.threads import in_parallel

_CELLS_AT_ONCE = 100_000


class Places(NamedTuple):
    """One dimension's place for each row, with NaN for an unknown. With a `lookup`, `values` are indices into it."""

    values: NDArray[Any]
    lookup: NDArray[np.float64] | None = None

    def at(self, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        return self.values[rows] if self.lookup is None else self.lookup[self.values[rows]]


class Notes:
    """A text for each row, as a code into `texts`. Code 0 is no text."""

    def __init__(self, rows: int) -> None:
        self.codes = np.zeros(rows, np.int32)
        self.texts = {"": 0}

    def add(self, rows: NDArray[np.intp], which: NDArray[Any], messages: Sequence[str]) -> None:
        """Appends `messages[which[i]]` to the text of `rows[i]`."""
        pairs, inverse = np.unique(self.codes[rows].astype(np.int64) * len(messages) + which, return_inverse=True)
        before = list(self.texts)
        joined = ("; ".join(filter(None, (before[p // len(messages)], messages[p % len(messages)]))) for p in pairs)
        codes = [self.texts.setdefault(text, len(self.texts)) for text in joined]
        self.codes[rows] = np.array(codes, np.int32)[inverse]


class Cases:
    """A batch of rows. `places` holds the dimensions that rules test, and `new` the rows with a new label on each."""

    def __init__(self, engine: Engine, columns: Mapping[str, Column], rows: int) -> None:
        space = engine.layout.space
        self._width = len(space.whole)
        self.rows = rows
        self.places: dict[int, Places] = {}
        self.new: dict[int, NDArray[np.bool_]] = {}
        self.errors = Notes(rows)
        self.warnings = Notes(rows)
        wrong = in_parallel(lambda reader: _wrong_rows(reader, columns.get(reader.name)), engine.reader.readers, rows)
        for dimension, reader in enumerate(engine.reader.readers):
            column = columns.get(reader.name)
            tested = reader.name in engine.tested
            if column is None and not tested:
                continue
            if column is None:
                places, absent = Places(np.zeros(rows, np.int32), np.array([np.nan])), np.array([True])
            elif reader.kind.ordered:
                self._check_ordered(reader, column, wrong[dimension])
                places, absent = Places(column.values), None
            else:
                places, absent = self._read_words(reader, column, dimension if tested else None)
            if tested:
                self.places[dimension] = places
                flag, default = space.missing.get(reader.name), engine.reader.defaults.get(dimension)
                if flag is not None or default is not None:
                    self._complete(dimension, absent, flag, default)

    def _complete(
        self, dimension: int, absent: NDArray[np.bool_] | None, flag: int | None, default: Reading | None
    ) -> None:
        """Settles IS MISSING, then lets the default stand in. `absent` goes with the lookup, where there is one."""
        values, lookup = self.places[dimension]
        absent = np.isnan(values) if absent is None else absent

        def placed(where_absent: Any, elsewhere: Any) -> Places:
            chosen = np.where(absent, where_absent, elsewhere)
            return Places(chosen) if lookup is None else Places(values, chosen)

        if flag is not None:
            self.places[flag] = placed(MISSING, PRESENT)
        if default is not None:
            self.places[dimension] = placed(default.place, values if lookup is None else lookup)

    def valid(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return rows.compress(self.errors.codes[rows] == 0)

    def points(self, rows: NDArray[np.intp]) -> Iterator[Point]:
        step = _CELLS_AT_ONCE // (self._width + 1) + 1
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            grid = np.zeros((len(part), self._width))
            for dimension, places in self.places.items():
                grid[:, dimension] = places.at(part)
            cells = grid.astype(object)
            cells[np.isnan(grid)] = None
            yield from cells.tolist()

    def _check_ordered(self, reader: ValueReader, column: Column, wrong: NDArray[np.intp]) -> None:
        if len(wrong):
            distinct, which = np.unique(column.values[wrong], return_inverse=True)
            self.errors.add(wrong, which, [_refusal(reader, value) for value in distinct.tolist()])
        if column.unreadable:
            texts: dict[str, int] = {}
            which = np.array([texts.setdefault(text, len(texts)) for text in column.unreadable.values()])
            self.errors.add(np.fromiter(column.unreadable, np.intp), which, [_refusal(reader, text) for text in texts])

    def _read_words(
        self, reader: ValueReader, column: Column, dimension: int | None
    ) -> tuple[Places, NDArray[np.bool_]]:
        """Reads each distinct text once. The last entry of each list is for a gap, whose code is -1."""
        size = len(column.labels) + 1
        lookup, absent = np.full(size, np.nan), np.ones(size, bool)
        errors, warnings = [""] * size, [""] * size
        for code, text in enumerate(column.labels):
            try:
                place, shown, warning = reader.read(text)
            except BadValue as error:
                errors[code] = error.message
                continue
            lookup[code], absent[code], warnings[code] = (
                np.nan if place is None else place,
                shown is None,
                warning or "",
            )
        for notes, messages in ((self.errors, errors), (self.warnings, warnings)):
            if any(messages):
                noted = np.array([bool(message) for message in messages])[column.values]
                rows = np.flatnonzero(noted)
                notes.add(rows, column.values[rows], messages)
                if notes is self.warnings and dimension is not None:
                    self.new[dimension] = noted
        return Places(column.values, lookup), absent


def _wrong_rows(reader: ValueReader, column: Column | None) -> NDArray[np.intp]:
    """Those whose number or date the input does not allow."""
    if column is None or not reader.kind.ordered:
        return np.empty(0, np.intp)
    values, declared = column.values, reader.axis.input
    start, stop = reader.axis.domain or (0.0, 0.0)
    unbounded = reader.kind is Kind.NUMBER and declared.low is None and declared.high is None
    with np.errstate(all="ignore"):
        # A finite sum clears every row, in half the time.
        if unbounded and np.isfinite(values.sum()):
            return np.empty(0, np.intp)
    wrong = np.isinf(values) if unbounded else (values < start) | (values >= stop)
    if reader.kind is Kind.INTEGER:
        wrong |= np.floor(values) < values
    return np.flatnonzero(wrong)


def _refusal(reader: ValueReader, cell: float | str) -> str:
    try:
        reader.read(cell)
    except BadValue as error:
        return error.message
    return reader.wrong_type(cell).message
