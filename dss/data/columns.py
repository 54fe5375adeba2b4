"""The one place where a column's cells become values, for learning and for scoring alike."""

import shlex
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data import dates
from dss.data.arrays import as_text, from_numpy, is_text, per_value, string, strings, to_numpy
from dss.data.cells import GAPS, Distinct
from dss.data.clock import CLOCK, hours
from dss.data.conventions import Conventions, winner
from dss.data.dataset import Column
from dss.data.dates import Dates
from dss.data.habits import DAY_FIRST
from dss.data.labels import BLANK, merge_spellings, unique_names
from dss.data.numbers import Numerals, is_currency, plain_numbers
from dss.rules.values import DAY, Kind
from dss.text import clean

# What Python's dates can hold, in microseconds.
_FIRST_DAY, _LAST_DAY = -719_162 * DAY, 2_932_897 * DAY
# Databases write the last microsecond of 9999 for "never", which as a float would round up into the year 10000.
_LAST_SECOND = _LAST_DAY - 1_000_000


@dataclass
class ColumnReader:
    """Reads one column, batch after batch. The first decimal mark, unit and date order that it meets hold for good.

    A cell that is not of the kind asked for comes back among the column's `unreadable`.
    `strict` is off for a column whose values change nothing, where a doubt is not worth a refusal.
    """

    conventions: Conventions
    index: int
    strict: bool = True
    first_row: int = 0
    decimal: str | None = None
    unit: str | None = None
    date_order: str | None = None
    gaps_seen: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.options = self.conventions.options
        self.name = self.conventions.table.names[self.index]
        self.field = self.conventions.table.table.fields[self.index]
        self.decimal = "." if self.field.kind else self.options.decimal
        self.date_order = dates.order_of(self.options.date_format)

    @cached_property
    def date_format(self) -> str | None:
        return self.conventions.date_format(self.index)

    def distinct(self, cells: pa.ChunkedArray, keep: str | None = None) -> Distinct:
        """`keep` is a label that would otherwise be taken for a gap."""
        gaps = [] if self.field.kind in (Kind.LABELS, Kind.TEXT) else [gap for gap in GAPS if gap != keep]
        return Distinct.of(cells, [*gaps, *map(str.strip, self.options.missing)])

    def quick_numbers(self, cells: pa.ChunkedArray, *, codes: bool = False) -> Column | None:
        """The column, if it holds numbers that need no judgement."""
        kind = cells.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind):
            # Widening 0.1 from 32 bits would give 0.10000000149, and a decimal's own cast may miss the nearest float.
            by_digits = kind == pa.float32() or pa.types.is_decimal(kind)
            values = to_numpy(cells.cast(pa.string()) if by_digits else cells, np.float64, np.nan)
            if codes and not pa.types.is_floating(kind) and (np.abs(values) >= 1e16).any():
                return None
            unreadable = {int(row): str(values[row]) for row in np.flatnonzero(np.isinf(values))}
            values[list(unreadable)] = np.nan
            return self._without_markers(Column(self.name, Kind.NUMBER, values, unreadable=unreadable))
        if self.decimal == "," or self.unit or not is_text(cells):
            return None
        cells = as_text(cells)
        if self.options.missing:
            cells = pc.if_else(pc.is_in(cells, value_set=strings(self.options.missing)), string(None), cells)
        if not (plain := plain_numbers(cells, codes=codes)):
            return None
        if plain.has_points:
            if not (plain.proves_point or self.decimal or self.conventions.trusts_points()):
                return None
            self.decimal = "."
        self.gaps_seen |= plain.gaps
        self.unit = ""
        return self._without_markers(Column(self.name, Kind.NUMBER, plain.values))

    def numbers(self, numerals: Numerals) -> Column:
        if self.decimal is None and (votes := numerals.votes()):
            self.decimal = winner(votes)
        if self.decimal is None and self.strict and numerals.doubtful().any():
            self.decimal = self.conventions.decimal(self.index, numerals, self.first_row)
        if not self.unit and numerals.numeric.any():
            unit = numerals.usual_unit()
            self.unit = unit if self.unit is None or is_currency(unit) else ""
        values = numerals.values(self.decimal or ".", self.unit or "")
        return self._without_markers(self._spread(Kind.NUMBER, numerals.cells, values))

    def times(self, cells: Distinct) -> Column:
        """As hours, which is what a plain number among them is taken for."""
        values = np.array([*map(hours, cells.texts.to_pylist())], np.float64)
        self.unit = CLOCK
        return self._spread(Kind.NUMBER, cells, np.where(np.isnan(values), Numerals.of(cells).values(".", ""), values))

    def quick_instants(self, cells: pa.ChunkedArray) -> Column | None:
        """The column, if its Arrow type is a date or a timestamp."""
        if not (pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type)):
            return None
        instants = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)), safe=False).cast(pa.int64())
        values = to_numpy(instants, np.float64, np.nan)
        beyond = np.flatnonzero((values < _FIRST_DAY) | (values > _LAST_DAY))
        values[beyond] = np.nan
        np.minimum(values, _LAST_SECOND, out=values)
        return Column(self.name, Kind.DATETIME, values, unreadable=dict.fromkeys(beyond.tolist(), "out of range"))

    def instants(self, found: Dates) -> Column:
        if self.date_order is None and (votes := found.votes()):
            self.date_order = winner(votes)
        if self.date_order is None and self.strict and found.doubtful().any():
            self.date_order = self.conventions.date_order(self.index, found, self.first_row)
        return self._spread(
            Kind.DATETIME, found.cells, np.minimum(found.values[self.date_order or DAY_FIRST], _LAST_SECOND)
        )

    def ordered(self, cells: pa.ChunkedArray, kind: Kind) -> Column:
        """The cells as a kind that somebody declared."""
        if kind in (Kind.NUMBER, Kind.INTEGER):
            if self.unit == CLOCK:
                return self.times(self.distinct(cells))
            return self.quick_numbers(cells) or self.numbers(Numerals.of(self.distinct(cells)))
        column = self.quick_instants(cells) or self._declared_instants(cells)
        if kind is Kind.DATETIME:
            return column
        # A day is the one that the cell names, whatever its time and zone.
        if (column.values % DAY > 0).any():
            days = pc.replace_substring_regex(as_text(cells), r"(:\d\d(?:\.\d+)?) ?[-+]\d\d:?(?:\d\d)?\s*$", r"\1")
            column = self._declared_instants(days)
        return Column(self.name, Kind.DATE, np.floor(column.values / DAY), unreadable=column.unreadable)

    def labels(self, cells: Distinct, *, as_written: bool = False) -> Column:
        """Labels in order of first appearance."""
        codes, labels, merged = merge_spellings(cells, cases=not as_written and self.field.kind is not Kind.LABELS)
        if merged:
            shown = "; ".join(f"{', '.join(others)} as {kept}" for kept, *others in merged[:3])
            apart = f"--type {shlex.quote(self.name + '=label')} keeps them apart"
            self.notices.append(f'"{self.name}": read {shown}{"; ..." * (len(merged) > 3)}; {apart}')
        return Column(self.name, Kind.LABELS, codes, labels)

    def declared_labels(self, cells: pa.ChunkedArray) -> Column:
        """Labels in the order that the file declares. Any other is unreadable."""
        declared = [label for label in dict.fromkeys(self.field.labels) if label not in self.options.missing]
        labels = tuple(unique_names(clean(label) or BLANK for label in declared))
        known = strings(declared)
        indices = per_value(cells, lambda texts: pc.index_in(texts, value_set=known))
        codes = to_numpy(indices, np.int32, -1)
        unreadable = {}
        if indices.null_count > cells.null_count:
            rows = np.flatnonzero(codes < 0)
            others = zip(rows.tolist(), as_text(cells).take(from_numpy(rows)).to_pylist(), strict=True)
            unreadable = {row: text for row, text in others if text not in (None, *self.options.missing)}
        return Column(self.name, Kind.LABELS, codes, labels, unreadable)

    def _declared_instants(self, cells: pa.ChunkedArray) -> Column:
        self.date_order = self.date_order or dates.order_of(self.date_format)
        return self.instants(Dates.of(self.distinct(cells), self.date_format, declared=True))

    def _spread(self, kind: Kind, cells: Distinct, values: NDArray[np.float64]) -> Column:
        gaps = cells.gap_words()
        self.gaps_seen.update(cells.texts.filter(from_numpy(gaps)).to_pylist())
        rows = np.flatnonzero(cells.spread(np.isnan(values) & ~gaps, False))
        texts = cells.texts.take(from_numpy(cells.codes[rows])).to_pylist()
        unreadable = dict(zip(rows.tolist(), texts, strict=True))
        return Column(self.name, kind, cells.spread(values, np.nan), unreadable=unreadable)

    def _without_markers(self, column: Column) -> Column:
        """--missing -999 covers -999.0 too."""
        for marker in self.options.missing:
            try:
                column.values[column.values == float(marker)] = np.nan
            except ValueError:
                continue
        return column
