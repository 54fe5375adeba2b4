"""From a file or a table in memory to the cases that a learner sees."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data import guards
from dss.data.columns import ColumnReader
from dss.data.conventions import Conventions
from dss.data.dataset import Column, Dataset
from dss.data.habits import Habits
from dss.data.inference import as_classes, read_column, share_gap_marks
from dss.data.opening import OpenTable, open_table
from dss.data.options import TYPES, ReadOptions
from dss.errors import OptionError, Problem
from dss.plugin.registry import Registry
from dss.rules.values import Kind
from dss.text import MAX_MARKS, counted, pile_of_marks
from dss.threads import in_parallel

__all__ = ["ReadOptions", "Reading", "read_dataset"]

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Reading:
    """`columns` holds every column for every one of the table's `rows`, in the table's order.

    `left_out` gives the reason for each column that is not in the dataset, and `details` what was detected.
    `habits` belongs in the header of any rules that are learned from it.
    `declared` names the columns whose labels a file lists ahead of its rows.
    """

    dataset: Dataset
    notices: list[str]
    rows: int
    columns: tuple[Column, ...]
    left_out: Mapping[str, str]
    details: Mapping[str, str]
    habits: Habits
    declared: frozenset[str]


def read_dataset(
    source: Any, options: ReadOptions = _DEFAULTS, registry: Registry | None = None, *, any_target: bool = False
) -> Reading:
    """`source` is a path, "-", bytes, an `Upload`, a pandas, Polars or Arrow table, or a list of dicts.

    `any_target` is for looking at a table: a target that cannot be learned is then a notice and not an error.
    """
    expected = [*filter(None, [options.target]), *options.ignore, *options.use, *options.types]
    with open_table(source, options, registry, map(str, expected)) as table:
        cells, weights = table.gather()
        target = len(cells) - 1 if options.target is None else table.find(str(options.target))
        asked = {table.find(str(name)): TYPES[kind] for name, kind in options.types.items()}
        used = {table.find(name) for name in options.use}
        ignored = {table.find(name) for name in options.ignore} | {i for i in asked if asked[i] is Kind.TEXT}
        if target in ignored and options.target is None and len(ignored) < len(cells):
            target = max(set(range(len(cells))) - ignored)
        if clash := ignored & {target, *used}:
            message = f'"{table.names[min(clash)]}" cannot be both used and ignored'
            raise OptionError(Problem("bad-option", message, "Name it in only one option."))
        columns, readers = _read_columns(table, options, cells, asked | dict.fromkeys(ignored, Kind.TEXT), target)
        notices = table.notices + [notice for reader in readers for notice in reader.notices]

    rows = _first_of_each(columns) if options.drop_duplicates else None
    if rows is not None:
        notices.append(f"left out {counted(len(weights) - len(rows), 'duplicate row')}")
    kept = columns if rows is None else [column.take(rows) for column in columns]
    left_out = {table.names[index]: "as asked" for index in sorted(ignored)}
    for index, column in enumerate(kept):
        if index != target and index not in ignored and index not in used:
            notices += _guard(table, index, column, left_out, declared=index in asked)
    inputs = tuple(column for index, column in enumerate(kept) if index != target and column.name not in left_out)
    names = tuple(name for index, name in enumerate(table.names) if index != target)
    dataset = _labelled(Dataset(table.name, inputs, kept[target], weights if rows is None else weights[rows], names))
    _check_marks(table, dataset)
    notices += _target_notices(dataset, len(kept[target].values), chosen=options.target is not None)
    if fault := _target_fault(dataset):
        if not any_target:
            raise table.error("bad-target", fault, "Name the column to decide with --target.")
        notices.append(f"{fault}, so nothing can be learned; name another with --target")
    details = {"format": table.format, **table.table.details}
    habits = _habits(table, options, readers, inputs)
    # In memory, a categorical column's labels were most likely gathered from its rows.
    declared = frozenset(reader.name for reader in readers if reader.field.labels and table.source)
    return Reading(dataset, notices, len(weights), tuple(columns), left_out, details, habits, declared)


def _read_columns(
    table: OpenTable, options: ReadOptions, cells: Sequence[pa.ChunkedArray], asked: Mapping[int, Kind], target: int
) -> tuple[list[Column], list[ColumnReader]]:
    conventions = Conventions(table, options, lambda: iter([cells]))
    readers = [ColumnReader(conventions, index) for index in range(len(cells))]

    def read(index: int) -> Column:
        reader = readers[index]
        if asked.get(index) is Kind.TEXT:
            distinct = reader.distinct(cells[index])
            return Column(reader.name, Kind.TEXT, distinct.codes, tuple(distinct.texts.to_pylist()))
        column = read_column(reader, cells[index], asked.get(index))
        if index != target or index in asked:
            return column
        classes = as_classes(column) if column.kind is Kind.NUMBER else column
        if classes is not column and reader.unit:
            # "36 months" is the class, not 36.
            reader.notices.clear()
            return reader.labels(reader.distinct(cells[index]).without_gap_words())
        return classes

    columns = in_parallel(read, range(len(cells)), len(cells[0]))
    free = [index not in asked and reader.field.kind is None for index, reader in enumerate(readers)]
    return share_gap_marks(columns, readers, free), readers


def _habits(
    table: OpenTable, options: ReadOptions, readers: Sequence[ColumnReader], inputs: Sequence[Column]
) -> Habits:
    orders = {reader.date_order for reader in readers} - {None}
    order = orders.pop() if len(orders) == 1 and not options.date_format else None
    numbers = {column.name for column in inputs if column.kind is Kind.NUMBER}
    readers = [reader for reader in readers if reader.name in numbers]
    # A few rows of this table might show nothing to say that 1.234 is not the fraction that its format implies.
    commas = table.table.decimal_point and any(reader.decimal == "," for reader in readers)
    units = {reader.name: reader.unit for reader in readers if reader.unit}
    return Habits(options.missing, "," if commas else options.decimal, options.date_format, units, order)


def _first_of_each(columns: Sequence[Column]) -> NDArray[np.intp]:
    groups = np.zeros(len(columns[0].values), np.int64)
    for column in columns:
        codes = np.unique(column.values, return_inverse=True)[1]
        groups = np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)[1]
    return np.sort(np.unique(groups, return_index=True)[1])


def _guard(table: OpenTable, index: int, column: Column, left_out: dict[str, str], *, declared: bool) -> list[str]:
    # Columns without a header are all nameless, which then says nothing about any of them.
    given_name = table.given_names[index] if any(table.given_names) else column.name
    if not (reason := guards.reason_to_leave_out(column, given_name)):
        return []
    if declared or table.table.fields[index].kind not in (None, Kind.TEXT):
        warning = (
            f'"{column.name}" is used as declared, but {reason}; --ignore {shlex.quote(column.name)} leaves it out'
        )
        return [] if reason == guards.EMPTY else [warning]
    left_out[column.name] = reason
    return [f'left out "{column.name}", since {reason}; --use {shlex.quote(column.name)} brings it back']


def _labelled(dataset: Dataset) -> Dataset:
    """Without the rows that have no target."""
    if not (gaps := dataset.target.missing()).any():
        return dataset
    return replace(dataset.take(~gaps), unlabelled=tuple(column.take(gaps) for column in dataset.inputs))


def _check_marks(table: OpenTable, dataset: Dataset) -> None:
    """A rule file that declared such a name or label could not be read."""
    labels = {column.name: column.labels for column in (*dataset.inputs, dataset.target)}
    for name in table.names:
        if pile_of_marks(" ".join((name, *labels.get(name, ())))) is not None:
            message = f'column "{name[:60]}" holds more than {MAX_MARKS} combining marks in a row'
            raise table.error("limit", message, "Correct that text, or name the file's encoding with --encoding.")


def _target_fault(dataset: Dataset) -> str | None:
    target = dataset.target
    if not len(dataset):
        return f'the target "{target.name}" has no values'
    if target.kind in (Kind.DATE, Kind.DATETIME):
        return f'the target "{target.name}" is a date'
    if len(target.labels) > guards.MAX_CLASSES:
        return f'the target "{target.name}" has {len(target.labels):,} labels; the most is {guards.MAX_CLASSES:,}'
    return None


def _target_notices(dataset: Dataset, rows: int, *, chosen: bool) -> list[str]:
    target = dataset.target.name
    notices = unlabelled_notices(target, rows - len(dataset))
    if not chosen and len(dataset) and (reason := guards.reason_to_leave_out(dataset.target, target)):
        notices.append(f'the target is the last column, "{target}", but {reason}; name another with --target')
    return notices + leak_notices(dataset)


def unlabelled_notices(target: str, rows: int) -> list[str]:
    return [f'left out {counted(rows, "row")} with no "{target}"'] if rows else []


def leak_notices(dataset: Dataset) -> list[str]:
    return [
        f'"{name}" alone predicts "{dataset.target.name}" almost perfectly; if it is known only afterwards, '
        f"add --ignore {shlex.quote(name)}"
        for name in guards.leaks(dataset)
    ]
