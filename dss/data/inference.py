"""The kind of a column that is to be learned from, where no rule file declares it."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data import dates
from dss.data.arrays import contains, from_numpy, matches, to_numpy
from dss.data.cells import Distinct
from dss.data.clock import hours
from dss.data.columns import ColumnReader
from dss.data.dataset import Column
from dss.data.dates import Dates
from dss.data.labels import may_be_gap
from dss.data.numbers import CODE, Numerals, may_be_numbers
from dss.data.units import unit_notice
from dss.errors import DataError
from dss.rules.values import DAY, Kind, format_ordered

# Up to this many different numbers, as in 2, 3, 4 and "5more", may well be labels.
_FEW = 10
# Fewer different times than this, such as the starts of shifts, are labels.
_MANY_TIMES = 8


def read_column(reader: ColumnReader, cells: pa.ChunkedArray, asked: Kind | None) -> Column:
    """The column as the kind that the user asked for, or that the file declares, or that its cells show."""
    kind = asked or reader.field.kind
    if kind is None:
        column = _infer(reader, cells)
    elif kind.ordered:
        column = reader.ordered(cells, kind)
    elif reader.field.labels:
        column = reader.declared_labels(cells)
    else:
        column = reader.labels(reader.distinct(cells), as_written=asked is Kind.LABELS)
    if column.unreadable:
        raise _stray(reader, column)
    if reader.unit and column.kind is Kind.NUMBER:
        reader.notices.append(unit_notice(column.name, reader.unit))
    if asked is None and column.kind is Kind.DATETIME and not (column.values % DAY > 0).any():
        return replace(column, kind=Kind.DATE, values=column.values / DAY)
    return column


def _infer(reader: ColumnReader, cells: pa.ChunkedArray) -> Column:
    pattern = reader.options.date_format
    if pattern and dates.fits(reader.distinct(cells), pattern):
        return reader.ordered(cells, Kind.DATETIME)
    if column := reader.quick_instants(cells) or reader.quick_numbers(cells, codes=True):
        return column
    distinct = reader.distinct(cells)
    dated = contains(distinct.texts, b"0123456789") and dates.may_be_dates(distinct)
    if not (dated or may_be_numbers(distinct)):
        return reader.labels(distinct)
    filled = distinct.counts * ~distinct.gap_words()
    if dated and _prevail(filled, (found := Dates.of(distinct)).dated):
        return reader.instants(found)
    if _are_times(distinct, filled):
        return reader.times(distinct)
    numerals = Numerals.of(distinct)
    if not _prevail(filled, numerals.numeric, ties=True):
        return reader.labels(distinct)
    if (codes := matches(distinct.texts, CODE)).any() and not numerals.votes():
        if filled[codes].sum() * 2 < filled.sum():
            reader.notices.append(
                f'"{reader.name}": read as labels, since {distinct.text(np.argmax(codes))[:60]} looks like a code; '
                f"--type {shlex.quote(reader.name + '=number')} reads numbers"
            )
        return reader.labels(distinct)
    unit = numerals.usual_unit()
    numeric = ~(np.isnan(numerals.values(".", unit)) & np.isnan(numerals.values(",", unit)))
    if _are_numbers(filled, numeric):
        return reader.numbers(numerals)
    if _prevail(filled, numeric, ties=True):
        word = distinct.text(np.argmax((filled > 0) & ~numeric))
        reader.notices.append(
            f'"{reader.name}": read as labels, since it holds "{word[:60]}" as well as numbers; '
            "if that marks a gap, name it with --missing"
        )
    return reader.labels(distinct)


def _prevail(counts: NDArray[np.intp], chosen: NDArray[np.bool_], *, ties: bool = False) -> bool:
    """Whether these cells fill most rows, or most spellings beside a few words, however common such a word is."""
    words = np.count_nonzero(counts[~chosen])
    return bool(counts[chosen].sum() * 2 + ties > counts.sum() or (words <= 3 and chosen.sum() > words * 3))


def _are_numbers(counts: NDArray[np.intp], numeric: NDArray[np.bool_]) -> bool:
    """Whether the words among some numbers are strays, rather than labels like them."""
    words = counts[~numeric & (counts > 0)]
    if numeric.sum() > _FEW:
        return len(words) <= 3 or bool(words.sum() * 10 <= counts.sum())
    return not len(words) or bool(words.sum() == 1 and counts.sum() > 3)


def _are_times(cells: Distinct, counts: NDArray[np.intp]) -> bool:
    if sum(hours(text) is not None for text in cells.texts[:200].to_pylist()) < _MANY_TIMES:
        return False
    # Beside 1:02:10, 59:30 counts minutes.
    if matches(cells.texts, r"^(2[5-9]|[3-5]\d):\d\d$").any() and matches(cells.texts, ":.*:").any():
        return False
    timed = np.array([hours(text) is not None for text in cells.texts.to_pylist()])
    return _prevail(counts, timed) and _are_numbers(counts, timed)


def _stray(reader: ColumnReader, column: Column) -> DataError:
    row, text = min(column.unreadable.items())
    more = f" (and {len(column.unreadable) - 1:,} more)" if len(column.unreadable) > 1 else ""
    gap = f"Correct it, or add --missing {shlex.quote(text[:60])} if it marks a gap"
    if column.kind is Kind.LABELS:
        message = f'"{text[:60]}" is not a declared label of "{column.name}"{more}'
        return reader.conventions.table.error("undeclared-label", message, f"{gap}, or declare it.", row)
    what = "dates" if column.kind is not Kind.NUMBER else f"numbers in {reader.unit}" if reader.unit else "numbers"
    hint = f"{gap}, or --type {shlex.quote(column.name + '=label')} if the column holds labels."
    if what == "dates":
        hint += " --date-format names an unusual spelling."
    message = f'column "{column.name}" holds {what}, but also "{text[:60]}"{more}'
    return reader.conventions.table.error("stray-value", message, hint, row)


def share_gap_marks(columns: Sequence[Column], readers: Sequence[ColumnReader], free: Sequence[bool]) -> list[Column]:
    """R writes NA for every gap. Where numbers show that, and no cell is blank, it marks gaps among labels too."""
    marks = set().union(*(reader.gaps_seen for reader in readers))
    blanks = "" in marks or any(column.missing().any() for column in columns if column.kind is Kind.LABELS)
    shared = []
    for column, reader, is_free in zip(columns, readers, free, strict=True):
        for mark in sorted({*marks, "NA"}):
            if not (is_free and mark in column.labels and may_be_gap(mark, column.labels)):
                continue
            if blanks or mark not in marks:
                reader.notices.append(
                    f'"{column.name}": {mark} is read as a label; if it marks a gap, add --missing {shlex.quote(mark)}'
                )
                continue
            column = _without_label(column, mark)
            reader.notices.append(
                f'"{column.name}": {mark} is read as a gap, as it is among the numbers; '
                f"--type {shlex.quote(column.name + '=label')} keeps it as a label"
            )
        shared.append(column)
    return shared


def _without_label(column: Column, label: str) -> Column:
    code = column.labels.index(label)
    values = np.where(column.values == code, -1, column.values - (column.values > code)).astype(np.int32)
    return replace(column, values=values, labels=column.labels[:code] + column.labels[code + 1 :])


def as_classes(column: Column) -> Column:
    """A target of a few whole numbers as labels, in order of first appearance. Any other stays as it is."""
    if len(np.unique(column.values[:1000])) > 2 * _FEW + 1:
        return column
    gaps = column.missing()
    coded = from_numpy(column.values + 0.0, gaps).dictionary_encode()
    numbers = coded.dictionary.to_pylist()
    if len(numbers) > max(_FEW, min(2 * _FEW, int((~gaps).sum()) // 5)) or any(number % 1 for number in numbers):
        return column
    return Column(column.name, Kind.LABELS, to_numpy(coded.indices, np.int32, -1), tuple(map(format_ordered, numbers)))
