"""Decides every row of a table. Rows are matched in bulk; their statuses come from the judge that one case has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data.arrays import from_numpy, strings
from dss.data.dataset import Column
from dss.engine.engine import Engine
from dss.engine.table.columns import Cases
from dss.engine.table.index import Matches, TableIndex
from dss.engine.table.kernels import find_pieces
from dss.engine.verdict import Status, Verdict
from dss.jit import fastest
from dss.rules.model import Outcome
from dss.threads import in_parallel

RESULTS = ("decision", "status", "rule", "confidence", "warnings")

# Past this many rows, loading the compiled kernels pays, above all where rows have unknowns.
ROWS_BEFORE_COMPILING = 100_000
# A batch with fewer cells than this is no part of a large table, however many such batches a server sees.
SMALL_BATCH = 20_000
MEMO_GROUPS = 200_000

_STATUSES = {status: code for code, status in enumerate(get_args(Status))}
_INVALID = Verdict("invalid")


class _Result(NamedTuple):
    """The part of a verdict that a table shows, which is small enough to keep for very many groups."""

    outcome: Outcome | None
    status: Status
    rule: int | None
    confidence: float | None
    warnings: tuple[str, ...]
    chances: dict[str, float] | None


class _Prepared:
    """What lasts from one batch to the next."""

    def __init__(self, engine: Engine) -> None:
        layout, judge = engine.layout, engine.judge
        self.rows_seen = 0
        self.index = TableIndex(layout.index)
        self.memo: dict[object, _Result] = {}
        self.labels = strings(layout.target.labels)
        self.rules = strings(layout.names)
        self.statuses = strings(_STATUSES)
        self.verdicts = [*map(judge.by_rule, layout.rule_of), judge.no_rule]
        self.by_box = _fields(engine, self.verdicts)
        self.chances: dict[str, NDArray[np.float64]] = {}


def _prepared(engine: Engine) -> _Prepared:
    prepared: _Prepared = engine.table_cache or _Prepared(engine)
    engine.table_cache = prepared
    return prepared


def match_rows(engine: Engine, cases: Cases) -> Matches:
    """The first box of each row, by compiled code once the rows are many enough to pay for loading it."""
    prepared = _prepared(engine)
    large = cases.rows * (len(cases.places) + 1) > SMALL_BATCH
    prepared.rows_seen += cases.rows if large else 0
    if large and fastest(find_pieces, tiny=prepared.rows_seen <= ROWS_BEFORE_COMPILING) is not find_pieces:
        return prepared.index.match(cases)
    return prepared.index.match_uncompiled(cases)


def score_columns(
    engine: Engine, columns: Mapping[str, Column], rows: int, probability: str | Sequence[str] | None = None
) -> pa.Table:
    """The columns decision, status, rule, confidence and warnings. Those that hold text are dictionary-encoded.

    `columns` is keyed by declared name, and an input that has none is absent from every row.
    An invalid row has its errors for warnings.
    Given a class, as it is declared, a last column has its `probability` wherever a decision has probabilities.
    Several classes give such a column each.
    """
    prepared = _prepared(engine)
    cases = Cases(engine, columns, rows)
    matches = match_rows(engine, cases)
    verdicts = _settle(engine, prepared, cases, matches)
    # Each row's entry in a list of results: the boxes', the groups', invalid and, last so that -1 finds it, no rule.
    boxes = len(engine.layout.boxes)
    entries = matches.first
    entries[matches.doubtful] = boxes + matches.groups
    notes = cases.warnings
    if any(verdict.warnings for verdict in verdicts):
        notes.add(matches.doubtful, matches.groups, ["; ".join(verdict.warnings) for verdict in verdicts])
    if len(cases.errors.texts) > 1:
        invalid = np.flatnonzero(cases.errors.codes)
        entries[invalid] = boxes + len(verdicts)
        notes.codes[invalid] = 0
        notes.add(invalid, cases.errors.codes[invalid], list(cases.errors.texts))

    def by_row(field: tuple[NDArray[Any], NDArray[Any], pa.Array | None]) -> pa.Array:
        lasting, own, words = field
        values = np.concatenate([lasting[:-1], own, lasting[-1:]]).take(entries, mode="wrap")
        return _numbers(values) if words is None else _words(values, words)

    outcomes = prepared.labels if engine.layout.target.labels else None
    words = outcomes, prepared.statuses, prepared.rules, None
    fields = [*zip(prepared.by_box, _fields(engine, [*verdicts, _INVALID]), words, strict=True)]
    for label in [probability] if isinstance(probability, str) else probability or ():
        if label not in prepared.chances:
            prepared.chances[label] = _chances(prepared.verdicts, label)
        fields.append((prepared.chances[label], _chances([*verdicts, _INVALID], label), None))
    results = in_parallel(by_row, fields, rows)
    results.insert(4, _words(notes.codes, strings(notes.texts)))
    return pa.Table.from_arrays(results, [*RESULTS, *["probability"] * (len(results) - len(RESULTS))])


def _settle(engine: Engine, prepared: _Prepared, cases: Cases, matches: Matches) -> list[_Result]:
    """A result for each group."""
    new: list[tuple[int, ...]] = [()] * len(matches.samples)
    for dimension, flags in cases.new.items():
        for group in np.flatnonzero(flags[matches.samples]).tolist():
            new[group] += (dimension,)
    if len(prepared.memo) > MEMO_GROUPS:
        prepared.memo = {}
    memo = prepared.memo if matches.prints else {}
    keys = list(zip(matches.prints or range(len(new)), new, strict=True))
    unseen = [group for group, key in enumerate(keys) if key not in memo]
    for group, point in zip(unseen, cases.points(matches.samples[unseen]), strict=True):
        memo[keys[group]] = _result(engine.judge.settle(point, new[group]))
    return [memo[key] for key in keys]


def _result(verdict: Verdict) -> _Result:
    return _Result(verdict.outcome, verdict.status, verdict.rule, verdict.confidence, verdict.warnings, verdict.chances)


def _fields(engine: Engine, verdicts: Sequence[Verdict | _Result]) -> list[NDArray[Any]]:
    """Outcome, status, rule and confidence, with -1 or NaN for none."""
    order: Mapping[Any, int] = engine.layout.class_order
    outcomes = [verdict.outcome for verdict in verdicts]
    return [
        np.array([order.get(outcome, -1) for outcome in outcomes], np.int32) if order else np.array(outcomes, float),
        np.array([_STATUSES[verdict.status] for verdict in verdicts], np.int32),
        np.array([-1 if verdict.rule is None else verdict.rule for verdict in verdicts], np.int32),
        np.array([verdict.confidence for verdict in verdicts], float),
    ]


def _chances(verdicts: Sequence[Verdict | _Result], label: str) -> NDArray[np.float64]:
    return np.array([verdict.chances.get(label, 0.0) if verdict.chances else np.nan for verdict in verdicts])


def _words(codes: NDArray[np.int32], words: pa.Array) -> pa.Array:
    gaps = codes < 0 if codes.min(initial=0) < 0 else None
    return pa.DictionaryArray.from_arrays(from_numpy(codes, gaps), words, safe=False)


def _numbers(values: NDArray[np.float64]) -> pa.Array:
    return from_numpy(values, np.isnan(values) if np.isnan(values.min(initial=0)) else None)
