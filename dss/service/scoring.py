"""Scoring a CSV body and, for the log, turning its rows into cases."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from dss.api import Rules
from dss.data.arrays import strings
from dss.data.dataset import Column
from dss.data.options import ReadOptions
from dss.data.source import Upload
from dss.data.writing import write_header, write_rows
from dss.rules.values import Kind, format_ordered, from_number
from dss.scoring import Scorer, Summary, score_csv, scoring
from dss.service.limits import MAX_CSV_ROWS
from dss.service.schemas.loading import read_options

# Stores the answers to these cases, and gives each answer its `id`.
Record = Callable[[Sequence[Mapping[str, Any]], Sequence[dict[str, Any]]], None]


def score_body(
    rules: Rules, body: bytes | Upload, query: Mapping[str, Any], record: Record | None
) -> tuple[bytes, Summary]:
    """With `record`, a last column holds each decision's id."""
    out, reading = io.BytesIO(), ReadOptions(**read_options(query))
    options: dict[str, Any] = {"max_rows": MAX_CSV_ROWS, "probability": query.get("probability")}
    if record is None:
        summary = score_csv(rules.engine, body, out, reading, **options)
        return out.getvalue(), summary
    with scoring(rules.engine, body, reading, **options) as scorer:
        # Nothing is logged until the whole table has been read, since a refused table gets no decisions.
        batches = [(batch, _cases(rules, scorer, batch)) for batch in scorer]
    answers = [read_answers(rules, scorer, batch) for batch, _ in batches]
    record([case for _, cases in batches for case in cases], [answer for part in answers for answer in part])
    id_column = "decision_id"
    while id_column in scorer.names:
        id_column = f"dss_{id_column}"
    write_header(out, [*scorer.names, id_column])
    for (batch, _), part in zip(batches, answers, strict=True):
        write_rows(out, batch.append_column(id_column, strings([answer["id"] for answer in part])))
    return out.getvalue(), scorer.summary


def read_answers(rules: Rules, scorer: Scorer, batch: pa.Table) -> list[dict[str, Any]]:
    results = batch.select(range(batch.num_columns)[-len(scorer.results) :]).rename_columns(scorer.results)
    return [{"ruleset": rules.name, "version": rules.version, **row} for row in results.to_pylist()]


def _cases(rules: Rules, scorer: Scorer, batch: pa.Table) -> list[dict[str, Any]]:
    """The values that the engine was given: a cell such as `1.200,50` would not decide the same way again."""
    named = [(rules.engine.match_input(name), i) for i, name in enumerate(scorer.names[: -len(scorer.results)])]
    columns = {name: batch.column(i).to_pylist() for name, i in named if name is not None}
    columns |= {name: _values(column) for name, column in scorer.read_inputs(batch.columns).items()}
    return [{name: values[row] for name, values in columns.items()} for row in range(batch.num_rows)]


def _values(column: Column) -> list[Any]:
    if not column.kind.ordered:
        return [column.labels[code] if code >= 0 else None for code in column.values.tolist()]
    values: list[Any] = [number if math.isfinite(number) else None for number in column.values.tolist()]
    if column.kind in (Kind.DATE, Kind.DATETIME):
        values = [None if number is None else format_ordered(from_number(column.kind, number)) for number in values]
    for row, text in column.unreadable.items():
        values[row] = text
    return values
