"""Reads the right answers from a table of past cases, as a rule file declares them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data.columns import ColumnReader
from dss.data.conventions import Conventions
from dss.data.dataset import Column
from dss.data.guards import MAX_CLASSES
from dss.data.habits import Habits
from dss.data.labels import BLANK, Declared
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.engine.wording import quoted
from dss.rules.model import RuleSet
from dss.text import clean


def read_answers(
    table: OpenTable, reading: ReadOptions, ruleset: RuleSet, index: int
) -> tuple[Column, NDArray[np.float64]]:
    """Each row's target, as the rules declare it, and its weight."""
    (cells,), weights = table.gather(index)
    learned = Habits.of(ruleset)
    reader = ColumnReader(Conventions(table, reading, lambda: (b.columns for b in table.batches()), learned), index)
    declared = ruleset.target
    target = reader.ordered(cells, declared.kind) if declared.kind.ordered else _classes(reader, cells, ruleset)
    if target.unreadable:
        row, text = min(target.unreadable.items())
        hint = "Correct it, or name it with --missing if it marks a gap."
        raise table.error(
            "stray-value", f'the rules decide a number, but "{reader.name}" holds {quoted(text)}', hint, row
        )
    if target.missing().all() or len(target.labels) > len(declared.labels) + MAX_CLASSES:
        fault = "no values" if target.missing().all() else f"{len(target.labels):,} different labels"
        raise table.error(
            "bad-target", f'"{reader.name}" has {fault}', "Name the column of right answers with --target."
        )
    return replace(target, name=declared.name), weights


def _classes(reader: ColumnReader, cells: pa.ChunkedArray, ruleset: RuleSet) -> Column:
    """The declared classes, then any others that the table has."""
    declared = Declared(ruleset.target.labels)
    distinct = reader.distinct(cells, keep="?" if "?" in declared else None)
    spellings = [declared.spelling(clean(text) or BLANK) for text in distinct.texts.to_pylist()]
    labels = tuple(dict.fromkeys([*ruleset.target.labels, *filter(None, spellings)]))
    codes: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    values = distinct.spread(np.array([codes.get(text, -1) for text in spellings], np.int32), -1)
    return Column(reader.name, ruleset.target.kind, values, labels)
