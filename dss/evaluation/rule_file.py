"""Measures a rule file on a table that holds the right answers. The rows are decided just as `dss score` does it."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from dss.api import Rules
from dss.data.dataset import Column
from dss.data.options import ReadOptions
from dss.engine.splits import weight_of
from dss.engine.wording import listed, quoted
from dss.evaluation.answers import read_answers
from dss.evaluation.decisions import Decisions
from dss.evaluation.measures import count_statuses, measure, score_rules
from dss.evaluation.results import Evaluation, Model
from dss.learner import class_costs
from dss.rules.model import RuleSet
from dss.scoring import Scorer, open_cases
from dss.text import counted

log = logging.getLogger("dss")


def evaluate_rules(source: Any, reading: ReadOptions, rules: Rules, costs: Mapping[str, float]) -> Evaluation:
    """`costs` take the place of the file's for those classes, in the measure but not in the decisions."""
    ruleset, column = rules.ruleset, str(reading.target or rules.ruleset.target.name)
    log.info("deciding the rows")
    with open_cases(source, reading, ruleset) as table:
        target, weights = read_answers(table, reading, ruleset, table.find(column))
        scorer = Scorer(rules.engine, table, reading)
        scored = pa.concat_tables(scorer.decisions())
    decisions = Decisions.of(scored, ruleset, target, weights).take(~target.missing())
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
    method = "the rules as they stand"
    return Evaluation(table.name, ruleset.target.name, method, len(decisions.weights), costs, (model,))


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
    totals = np.array([weight_of(rule.evidence or {}) for rule in ruleset.rules])
    alone = decisions.take(decisions.rules >= 0)
    cases = np.bincount(alone.rules, alone.weights, len(totals))
    # Evidence is rounded, and holds fractions of the rows with gaps.
    same_total = abs(totals.sum() - decisions.weights.sum()) < 0.5 + len(totals) / 200
    return bool(np.count_nonzero(totals) > 1 and same_total and (cases < totals + 0.5).all())
