"""From each class's rules to one list, in which the first rule that holds decides."""

from collections.abc import Mapping, Sequence

import numpy as np

from dss_plugins.algorithms.c45rules.cases import Cases, Rows, pack
from dss_plugins.algorithms.c45rules.simplifying import Candidate


def decision_list(by_class: Mapping[int, Sequence[Candidate]], cases: Cases) -> tuple[list[Candidate], int]:
    """The rules in order, and the class for the rows that none covers."""
    members = [pack(cases.classes == label) for label in range(len(cases.by_class))]
    covers = {label: np.bitwise_or.reduce([rule.rows for rule in rules]) for label, rules in by_class.items()}
    ordered: list[Candidate] = []
    left = cases.everyone.copy()
    while covers:
        false_positives = {label: _weight(cases, rows & left & ~members[label]) for label, rows in covers.items()}
        label = min(false_positives, key=false_positives.__getitem__)
        ordered += sorted(by_class[label], key=lambda rule: rule.rate)
        left &= ~covers.pop(label)
    default = max(range(len(members)), key=lambda c: (_weight(cases, left & members[c]), cases.by_class[c]))
    while (index := _first_to_drop(ordered, default, members, cases)) is not None:
        del ordered[index]
    # Rules that only lead up to the default change no decision.
    while ordered and ordered[-1].label == default:
        ordered.pop()
    return ordered, default


def _first_to_drop(rules: Sequence[Candidate], default: int, members: Sequence[Rows], cases: Cases) -> int | None:
    """A rule that spoils more rows than it saves from the rules below it, or that no row reaches."""
    right_below = [members[default]]
    for rule in rules[:0:-1]:
        right_below.append(rule.rows & members[rule.label] | ~rule.rows & right_below[-1])
    left = cases.everyone.copy()
    for index, rule in enumerate(rules):
        decided, right, below = rule.rows & left, members[rule.label], right_below.pop()
        if not decided.any() or _weight(cases, decided & ~right & below) > _weight(cases, decided & right & ~below):
            return index
        left &= ~decided
    return None


def _weight(cases: Cases, rows: Rows) -> float:
    return round(float(cases.weights[cases.flags(rows)].sum()), 9)
