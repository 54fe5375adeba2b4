"""A decision for every row of a table. The rule file's declarations say how each column is read."""

import logging
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from dss.data.arrays import joined, strings
from dss.data.clock import CLOCK
from dss.data.columns import ColumnReader
from dss.data.conventions import Conventions
from dss.data.dataset import Column
from dss.data.habits import Habits
from dss.data.labels import BLANK, Declared
from dss.data.opening import OpenTable, open_table
from dss.data.options import ReadOptions
from dss.data.table import Batch
from dss.data.units import unit_clash, unit_notice
from dss.data.writing import write_header, write_rows
from dss.engine.engine import Engine
from dss.engine.table import RESULTS, score_columns
from dss.errors import DataError, Problem
from dss.plugin.registry import Registry
from dss.rules.classes import class_named
from dss.rules.model import Input, RuleSet
from dss.rules.values import Kind
from dss.text import clean, nearest, printable
from dss.threads import in_parallel

_DEFAULTS = ReadOptions()


@dataclass
class Summary:
    """How many rows had each status. `notices` tells, among other things, of any row that was skipped."""

    rows: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "statuses": dict(self.statuses.most_common()), "notices": self.notices}


class Scorer:
    """Yields the table in batches, each with `names` for columns. `summary` is complete after the last.

    `results` are the columns that it adds, under their usual names. `probability` names a class, for one more.
    """

    def __init__(
        self,
        engine: Engine,
        table: OpenTable,
        options: ReadOptions,
        max_rows: int | None = None,
        probability: str | None = None,
    ) -> None:
        target = engine.ruleset.target
        self.probability = None if probability is None else class_named(str(probability), target.name, target.labels)
        self.results = RESULTS if probability is None else (*RESULTS, "probability")
        self._engine = engine
        self._table = table
        self._max_rows = max_rows
        learned = Habits.of(engine.ruleset)
        self._conventions = Conventions(table, options, lambda: (batch.columns for batch in table.batches()), learned)
        columns = _match_columns(engine, table)
        self._inputs = [
            (
                declared,
                ColumnReader(self._conventions, columns[declared.name], strict=tested),
                Declared(declared.labels),
            )
            for declared in engine.ruleset.inputs
            if declared.name in columns
            and ((tested := declared.name in engine.tested) or declared.kind is not Kind.TEXT)
        ]
        for declared, reader, _ in self._inputs:
            if learned.units.get(declared.name) == CLOCK:
                reader.unit = CLOCK
        self.summary = Summary()
        if table.names and (absent := sorted(engine.tested - set(columns))):
            self.summary.notices.append(f"with no column for {', '.join(absent)}, the DEFAULT stands in for every row")
        self.names = list(table.names)
        for name in self.results:
            while name in self.names:
                name = f"dss_{name}"
            self.names.append(name)
        self._renamings = [
            f'the table has its own "{result}" column, so the new one is "{name}"'
            for result, name in zip(self.results, self.names[len(table.names) :], strict=True)
            if name != result
        ]
        self.summary.notices += self._renamings

    def read_inputs(self, cells: Sequence[pa.ChunkedArray]) -> dict[str, Column]:
        """What the engine is given for a batch with these columns, by input."""
        columns = in_parallel(lambda each: _read(*each, cells[each[1].index]), self._inputs, len(cells and cells[0]))
        for column, (_, reader, _) in zip(columns, self._inputs, strict=True):
            if reader.strict and column.kind.ordered:
                self._check_unit(column, reader)
        return {column.name: column for column in columns}

    def _check_unit(self, column: Column, reader: ColumnReader) -> None:
        learned = self._conventions.learned.units.get(column.name)
        if clash := unit_clash(self._engine.ruleset, column.name, learned, reader.unit, column.values):
            hint = "Convert its cells, or respell the unit if it is the same one."
            raise self._table.error("other-unit", f'column "{reader.name}" {clash}', hint)

    def __iter__(self) -> Iterator[pa.Table]:
        for batch, results in self._decided():
            yield pa.Table.from_arrays([*batch.columns, *results.columns], self.names)

    def decisions(self) -> Iterator[pa.Table]:
        """The `results` alone, in batches. They keep their usual names, so no notice tells of others."""
        self.summary.notices = [notice for notice in self.summary.notices if notice not in self._renamings]
        return (results for _, results in self._decided())

    def _decided(self) -> Iterator[tuple[Batch, pa.Table]]:
        for batch in self._table.batches():
            if self._max_rows is not None and self.summary.rows + len(batch) > self._max_rows:
                message = f"this table has more than {self._max_rows:,} rows"
                raise self._table.error("too-many-rows", message, "Send it in parts, or use `dss score`.")
            for _, reader, _ in self._inputs:
                reader.first_row = self.summary.rows
            results = score_columns(self._engine, self.read_inputs(batch.columns), len(batch), self.probability)
            self.summary.rows += len(batch)
            self.summary.statuses.update(
                {n["values"]: n["counts"] for n in results["status"].value_counts().to_pylist()}
            )
            yield batch, results
        units = [unit_notice(r.name, r.unit) for _, r, _ in self._inputs if r.unit]
        self.summary.notices += self._table.notices + units
        if borrowed := self._conventions.borrowed:
            options = " ".join(map(shlex.join, sorted(borrowed)))
            self.summary.notices.append(f"read with {options}, as the table that the rules were learned from was")


def open_cases(
    source: Any, options: ReadOptions, *rulesets: RuleSet, registry: Registry | None = None
) -> AbstractContextManager[OpenTable]:
    """The table, whose header is known by the names that the rules use."""
    names = [declared.name for ruleset in rulesets for declared in ruleset.inputs]
    return open_table(source, options, registry, [*names, str(options.target or rulesets[-1].target.name)])


@contextmanager
def scoring(
    engine: Engine,
    source: Any,
    options: ReadOptions = _DEFAULTS,
    *,
    max_rows: int | None = None,
    registry: Registry | None = None,
    probability: str | None = None,
) -> Iterator[Scorer]:
    with open_cases(source, options, engine.ruleset, registry=registry) as table:
        yield Scorer(engine, table, options, max_rows, probability)


def score_table(engine: Engine, table: Any, *, probability: str | None = None, **read_options: Any) -> pa.Table:
    """Every row of a table or file: its own columns, then decision, status, rule, confidence and warnings.

    `probability` names a class, whose chance is then a last column.
    """
    with scoring(engine, table, ReadOptions(**read_options), probability=probability) as scorer:
        parts = list(scorer)
    for notice in scorer.summary.notices:
        logging.getLogger("dss").warning("%s", printable(notice))
    if not parts:
        empty = [strings([])] * (len(scorer.names) - len(scorer.results))
        return pa.Table.from_arrays([*empty, *score_columns(engine, {}, 0, scorer.probability).columns], scorer.names)
    return pa.Table.from_arrays(
        [joined(pieces) for pieces in zip(*(p.columns for p in parts), strict=True)], scorer.names
    )


def score_csv(
    engine: Engine,
    source: Any,
    out: BinaryIO,
    options: ReadOptions = _DEFAULTS,
    *,
    max_rows: int | None = None,
    delimiter: str = ",",
    probability: str | None = None,
) -> Summary:
    """Writes the same as UTF-8 CSV, a batch at a time. Bytes are a table's content, and never name a file."""
    with (
        scoring(engine, source, options, max_rows=max_rows, probability=probability) as scorer,
        ThreadPoolExecutor(1) as writer,
    ):
        writing: Future[None] = writer.submit(write_header, out, scorer.names, delimiter)
        # Each batch is written while the next is read and decided.
        for batch in scorer:
            writing.result()
            writing = writer.submit(write_rows, out, batch, delimiter)
        writing.result()
    return scorer.summary


def _match_columns(engine: Engine, table: OpenTable) -> dict[str, int]:
    """Each input's column. One that is spelt exactly as the input wins over one that differs in case."""
    inputs = {declared.name: declared for declared in engine.ruleset.inputs}
    candidates: dict[str, list[int]] = {}
    for index, name in enumerate(table.names):
        # A repeated name counts for the first column's input, unless the rules were learned with both.
        given = name if name in inputs else table.given_names[index] or name
        if given != engine.ruleset.target.name and (matched := engine.match_input(given)) is not None:
            candidates.setdefault(matched, []).append(index)
    problems: list[Problem] = []
    for name, indices in candidates.items():
        if len(indices) > 1:
            indices[:] = [index for index in indices if table.given_names[index] == name] or indices
        if len(indices) > 1 and name in engine.tested:
            message = f'columns {" and ".join(str(index + 1) for index in indices)} could each be the input "{name}"'
            problems += table.error("repeated-column", message, "Rename or remove all but one.").problems
    others = [name for name in table.names if name != engine.ruleset.target.name and not engine.match_input(name)]
    for name, declared in inputs.items():
        if name not in engine.tested or name in candidates or not table.names:
            continue
        # A default must not stand in for a column that is there under a misspelt name.
        if declared.default is None or nearest(name, others, cutoff=0.8):
            hint = f"{table.suggest(name)} Add or rename a column; its cells may be blank."
            problems += table.error("missing-column", f'the rules test "{name}", but it has no column', hint).problems
    if problems:
        raise DataError(*problems[:20])
    return {name: indices[0] for name, indices in candidates.items()}


def _read(declared: Input, reader: ColumnReader, labels: Declared, cells: pa.ChunkedArray) -> Column:
    if declared.kind.ordered:
        column = reader.ordered(cells, declared.kind)
        return Column(declared.name, declared.kind, column.values, unreadable=column.unreadable)
    distinct = reader.distinct(cells, keep="?" if "?" in labels else None)
    texts: list[str | None] = [clean(text) or BLANK for text in distinct.texts.to_pylist()]
    if declared.kind is Kind.LABELS:
        texts = [labels.spelling(str(text)) for text in texts]
    spellings = tuple(dict.fromkeys(text for text in texts if text is not None and (text != BLANK or text in labels)))
    codes: dict[str | None, int] = {text: code for code, text in enumerate(spellings)}
    values = distinct.codes
    if list(spellings) != texts:
        values = distinct.spread(np.array([codes.get(text, -1) for text in texts], np.int32), -1)
    return Column(declared.name, declared.kind, values, spellings)
