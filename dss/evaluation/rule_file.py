"""Measures a rule file on a table that holds the right answers. The rows are decided just as `dss score` does it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.api import Rules
from dss.data.arrays import joined, to_numpy
from dss.data.columns import ColumnReader
from dss.data.conventions import Conventions
from dss.data.dataset import Column
from dss.data.guards import MAX_CLASSES
from dss.data.habits import Habits
from dss.data.labels import BLANK, Declared
from dss.data.opening import OpenTable, open_table
from dss.data.options import ReadOptions
from dss.engine.table import RESULTS
from dss.engine.wording import listed, quoted
from dss.evaluation.decisions import Decisions
from dss.evaluation.measures import count_statuses, measure, score_rules
from dss.evaluation.results import Evaluation, Model
from dss.learner import class_costs
from dss.rules.model import RuleSet, Spread
from dss.scoring import Scorer
from dss.text import clean, counted

log = logging.getLogger("dss")


def evaluate_rules(source: Any, reading: ReadOptions, rules: Rules, costs: Mapping[str, float]) -> Evaluation:
    """`costs` take the place of the file's for those classes, in the measure but not in the decisions."""
    ruleset, column = rules.ruleset, str(reading.target or rules.ruleset.target.name)
    log.info("deciding the rows")
    with open_table(source, reading, None, [*(declared.name for declared in ruleset.inputs), column]) as table:
        target, weights = read_answers(table, reading, ruleset, table.find(column))
        scorer = Scorer(rules.engine, table, reading)
        # Its notices so far are about the names of output columns, and nothing is written here.
        scorer.summary.notices.clear()
        added = scorer.names[len(table.names) :]
        parts = [batch.select(added).rename_columns(RESULTS) for batch in scorer]
    decisions = Decisions.of(pa.concat_tables(parts), ruleset, target, weights).take(~target.missing())
    for notice in scorer.summary.notices + _notices(ruleset, target, decisions):
        log.warning("%s", notice)

    costs = {**ruleset.target.costs, **class_costs(costs, target)}
    model = Model(
        name=rules.name,
        description=f"{rules.name} (version {rules.version})",
        scores=measure(decisions, target, costs),
        rules=len(ruleset.rules),
        conditions=ruleset.condition_count(),
        statuses=count_statuses(decisions),
        by_rule=score_rules(ruleset, decisions),
        by_rule_on="test",
        decisions=decisions,
    )
    name = table.source.stem if table.source else "table"
    return Evaluation(name, ruleset.target.name, "the rules as they stand", len(decisions.weights), costs, (model,))


def read_answers(
    table: OpenTable, reading: ReadOptions, ruleset: RuleSet, index: int
) -> tuple[Column, NDArray[np.float64]]:
    """Each row's target, as the rules declare it, and its weight."""
    parts, weights = [], []
    for batch in table.batches():
        parts.append(batch.columns[index])
        weights.append(np.ones(len(batch)) if batch.weights is None else to_numpy(batch.weights, np.float64, 1))
    if not parts:
        raise table.error("empty-table", "this table has no rows", "Give a table with a row for each case.")
    learned = Habits.of(ruleset)
    reader = ColumnReader(Conventions(table, reading, lambda: (b.columns for b in table.batches()), learned), index)
    declared, cells = ruleset.target, joined(parts)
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
    return replace(target, name=declared.name), np.concatenate(weights)


def _classes(reader: ColumnReader, cells: pa.ChunkedArray, ruleset: RuleSet) -> Column:
    """The declared classes, then any others that the table has."""
    declared = Declared(ruleset.target.labels)
    distinct = reader.distinct(cells, keep="?" if "?" in declared else None)
    spellings = [declared.spelling(clean(text) or BLANK) for text in distinct.texts.to_pylist()]
    labels = tuple(dict.fromkeys([*ruleset.target.labels, *filter(None, spellings)]))
    codes: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    values = distinct.spread(np.array([codes.get(text, -1) for text in spellings], np.int32), -1)
    return Column(reader.name, ruleset.target.kind, values, labels)


def _notices(ruleset: RuleSet, target: Column, decisions: Decisions) -> list[str]:
    notices = []
    if left_out := len(target.values) - len(decisions.weights):
        notices.append(f'left out {counted(left_out, "row")} with no "{target.name}"')
    if lacking := target.labels[len(ruleset.target.labels) :]:
        rows = counted(int((decisions.actual >= len(ruleset.target.labels)).sum()), "row")
        names = listed([quoted(label) for label in lacking], "or", most=5)
        notices.append(f"the rules have no class {names}, so they are wrong on {rows}")
    if invalid := int(decisions.invalid().sum()):
        notices.append(f"no decision for {counted(invalid, 'invalid row')}; `dss score` says why")
    if _counted_on(ruleset, decisions):
        notices.append("the rules' evidence matches these rows; if they were learned here, expect less on new cases")
    return notices


def _counted_on(ruleset: RuleSet, decisions: Decisions) -> bool:
    """Whether the evidence adds up to these rows, and has room for those that each rule decided alone."""
    evidence = [rule.evidence or {} for rule in ruleset.rules]
    totals = np.array([each.count if isinstance(each, Spread) else sum(each.values()) for each in evidence])
    alone = decisions.take(decisions.rules >= 0)
    cases = np.bincount(alone.rules, alone.weights, len(totals))
    # Evidence is rounded, and holds fractions of the rows with gaps.
    same_total = abs(totals.sum() - decisions.weights.sum()) < 0.5 + len(totals) / 200
    return bool(np.count_nonzero(totals) > 1 and same_total and (cases < totals + 0.5).all())
