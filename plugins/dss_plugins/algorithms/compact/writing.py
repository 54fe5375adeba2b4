"""Clauses as conditions of the rule language."""

import math

import numpy as np

from dss.plugin.algorithms import Column, Compare, Condition, Dataset, Member, Missing, Or, Rule, all_of, in_range
from dss_plugins.algorithms.compact.thresholds import Clause, Listing


def rules_of(listing: Listing, data: Dataset) -> list[Rule]:
    gappy = [bool(column.missing().any()) for column in data.inputs]
    rules = []
    for clauses, outcome in listing:
        parts = [part for each in clauses for part in _parts(each, data.inputs[each.input], gappy[each.input])]
        rules.append(Rule(all_of(parts), data.target.labels[outcome], otherwise=not clauses))
    return rules


def _parts(clause: Clause, column: Column, gappy: bool) -> list[Condition]:
    """Where the table has gaps, the rule says what it does with one, so that it decides as it was fitted.

    Where it has none, nothing was learned about them: a gap stays an unknown, and the decision says so.
    """
    known = _on_known(clause, column)
    if known is None:
        return [Missing(column.name, negated=not clause.gaps)]
    if not gappy:
        return [known]
    return [Or((Missing(column.name), known))] if clause.gaps else [Missing(column.name, negated=True), known]


def _on_known(clause: Clause, column: Column) -> Condition | None:
    """None if all known values fare alike."""
    name = column.name
    if clause.labels is not None:
        negated = 2 * int(clause.labels.sum()) > len(clause.labels)
        listed = tuple(column.labels[index] for index in np.flatnonzero(clause.labels != negated))
        if len(listed) == 1:
            return Compare(name, "!=" if negated else "=", listed[0])
        return Member(name, listed, negated) if listed else None
    bounded = math.isfinite(clause.low) or math.isfinite(clause.high)
    return in_range(column, clause.low, clause.high) if bounded else None
