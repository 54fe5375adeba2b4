"""Counts a rule file's learned rules again on a table, and measures its policies."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from dss.analysis.evidence import with_evidence
from dss.analysis.recount.report import Fit, PolicyRecord, Recount
from dss.analysis.recount.table import read_cases
from dss.analysis.recount.text import with_evidence_text
from dss.data.dataset import Dataset
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.engine.layout import Layout
from dss.engine.splits import NO_TREE, weight_of
from dss.engine.wording import plain_number, quoted
from dss.errors import OptionError, Problem
from dss.evaluation.decisions import STATUSES, Decisions
from dss.rules.model import Evidence, Outcome, Rule, RuleSet, Spread
from dss.text import NameIndex, nearest


def recount(engine: Engine, text: str, source: Any, adopt: Iterable[str], reading: ReadOptions) -> tuple[str, Recount]:
    """`text` is what the engine's rules were parsed from. Only its evidence changes."""
    ruleset, names = engine.ruleset, engine.layout.names
    adopted = {i for i in (_position(names, name) for name in adopt) if not ruleset.rules[i].learned}
    own = [i for i, rule in enumerate(ruleset.rules) if i in adopted or rule.learned]
    data, notices = read_cases(engine, source, reading, counting=bool(own))
    decisions = Decisions.on(data, engine)
    rivals = _rivals(ruleset, own)
    counts = dict(zip(rivals, with_evidence(_only(ruleset, rivals), data).rules, strict=True)) if own else {}
    changed = [i for i in own if i in adopted or not _alike(ruleset.rules[i].evidence, counts[i].evidence)]
    policies = sorted(set(range(len(names))).difference(own))
    learned = replace(ruleset, rules=tuple(counts[i] for i in own))
    instead = Decisions.on(data, Engine(learned)) if own and policies else None
    report = Recount(
        rows=len(data),
        learned=len(own),
        changed=[names[i] for i in changed],
        adopted=[names[i] for i in sorted(adopted)],
        contradicted={names[i]: other for i in changed if (other := _favoured(counts[i], ruleset)) is not None},
        policies=[_record(names[i], decisions.rules == i, decisions, instead, data) for i in policies],
        notices=notices,
    )
    return with_evidence_text(text, [counts[i] for i in changed]), report


def _position(names: list[str], name: str) -> int:
    if (found := NameIndex(names).find(name)) is None:
        close = nearest(name, names)
        hint = f"Did you mean {quoted(close)}?" if close else "Give a rule's name, ELSE, or a position such as #3."
        raise OptionError(Problem("unknown-rule", f"there is no rule {quoted(name)} to adopt", hint))
    return names.index(found)


def _rivals(ruleset: RuleSet, own: list[int]) -> list[int]:
    """The rules that share out the rows: those to count, and the edited ones that still hold their place among them.

    A policy takes no rows from the rules below it, since the estimate weighs a branch by all the cases that reach it.
    """
    rules = ruleset.rules
    edited = {i for i, rule in enumerate(rules) if rule.evidence is not None}.difference(own)
    rivals = sorted(edited.union(own))
    layout = Layout(_only(ruleset, rivals))
    if layout.splits is NO_TREE or (rules and rules[-1].otherwise and rules[-1].evidence):
        return sorted({*rivals, *(i for i, rule in enumerate(rules) if rule.otherwise)})
    leaves = {rivals[layout.rule_of[box]] for box in layout.splits.leaves}
    return [i for i in rivals if i in leaves or i not in edited]


def _only(ruleset: RuleSet, positions: Sequence[int]) -> RuleSet:
    return replace(ruleset, rules=tuple(ruleset.rules[i] for i in positions))


def _alike(old: Evidence | None, new: Evidence | None) -> bool:
    """Whether they differ by no more than the rounding of the shares by which rows were spread."""
    slack = 0.005 * min(weight_of(old or {}), 1.0)
    if isinstance(old, Spread) and isinstance(new, Spread):
        slacks = slack, *[old.sd / max(old.count, 1.0) / 200] * 2
        return all(abs(a - b) <= each for a, b, each in zip(astuple(old), astuple(new), slacks, strict=True))
    if isinstance(old, Spread) or isinstance(new, Spread) or old is None or new is None:
        return False
    return all(abs(old.get(label, 0.0) - new.get(label, 0.0)) <= slack for label in {*old, *new})


def _favoured(rule: Rule, ruleset: RuleSet) -> Outcome | None:
    """A class that would cost less than the rule's outcome."""
    if not rule.evidence or isinstance(rule.evidence, Spread):
        return None
    savings = {label: weight * ruleset.target.costs.get(label, 1.0) for label, weight in rule.evidence.items()}
    best = max(savings, key=savings.__getitem__)
    return best if savings[best] > savings.get(str(rule.outcome), 0.0) else None


def _record(name: str, rows: Any, decisions: Decisions, instead: Decisions | None, data: Dataset) -> PolicyRecord:
    cases = plain_number(round(float(data.weights[rows].sum()), 4))
    numeric = data.target.kind.ordered
    # Where a learned rule was edited in place, no other covers its rows.
    covered = instead is not None and (instead.statuses[rows] != STATUSES.index("no_rule")).any()
    learned = _fit(instead.take(rows), numeric) if instead and covered else None
    return PolicyRecord(name, cases, _fit(decisions.take(rows), numeric), learned)


def _fit(decisions: Decisions, numeric: bool) -> Fit:
    decisions = decisions.take(~np.isnan(decisions.decided)) if numeric else decisions
    if not decisions.weights.sum():
        return Fit()
    if numeric:
        return Fit(rmse=math.sqrt(np.average((decisions.decided - decisions.actual) ** 2, weights=decisions.weights)))
    return Fit(accuracy=float(np.average(decisions.decided == decisions.actual, weights=decisions.weights)))
