"""From codes back to the table's own values: each bound is set exactly, on the roundest value that will do."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dss_plugins.algorithms.compact.boxes import Test
from dss_plugins.algorithms.compact.cases import FIRST, GAP, Array, Cases, Coding
from dss_plugins.algorithms.compact.scanning import SLACK
from dss_plugins.algorithms.compact.search import Draft

# A clause that stops none of so many real rows follows from the others, and stopped only impossible made-up cases.
IMPLIED_BY = 200
_SECOND = 1_000_000
# Days on the axis of dates, and microseconds on that of instants.
_TIME_STEPS = {"DATE": (1,), "DATETIME": (86_400 * _SECOND, 3_600 * _SECOND, 60 * _SECOND, _SECOND, 1)}


@dataclass(frozen=True)
class Clause:
    """What a rule asks of one input: a label among `labels`, or a value above `low` and up to `high`, or else a gap."""

    input: int
    gaps: bool
    labels: Array | None = None
    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: Array) -> Array:
        if self.labels is not None:
            return np.append(self.labels, self.gaps)[values]
        inside: Array = (self.low < values) & (values <= self.high)
        return inside | np.isnan(values) if self.gaps else inside


# Each rule's clauses and outcome. The last rule has no clauses.
Listing = list[tuple[list[Clause], int]]


def deciders(listing: Listing, columns: list[Array], rows: int) -> Array:
    """The place of the rule that decides each row."""
    first, waiting = np.full(rows, -1), np.arange(rows)
    for place, (clauses, _) in enumerate(listing):
        first[_meeting(clauses, columns, waiting)] = place
        waiting = waiting[first[waiting] < 0]
    return first


def exact(draft: Draft, cases: Cases) -> Listing:
    """No step loses reward on the real rows, and a rule that decides none of them goes."""
    columns, count = [coding.column.values[cases.rows] for coding in cases.codings], len(cases.rows)
    listing: Listing = [
        ([_clause(test, cases.codings[test.input]) for test in box], outcome)
        for box, outcome in zip((*draft.boxes, ()), draft.outcomes, strict=True)
    ]
    first, below = deciders(listing, columns, count), cases.rewards[draft.outcomes[-1]].copy()
    for place in reversed(range(len(draft.boxes))):
        clauses, outcome = listing[place]
        reaching = np.flatnonzero(first >= place)
        for at, clause in reversed(list(enumerate(clauses))):
            rows = _meeting(clauses[:at] + clauses[at + 1 :], columns, reaching)
            if len(clauses) > 1 and len(rows) >= IMPLIED_BY and clause.holds(columns[clause.input][rows]).all():
                del clauses[at]
            elif clause.labels is None:
                gains = cases.rewards[outcome, rows] - below[rows]
                clauses[at] = _sharpened(clause, cases.codings[clause.input], columns[clause.input][rows], gains)
        rows = _meeting(clauses, columns, np.arange(count))
        below[rows] = cases.rewards[outcome, rows]
    used = set(deciders(listing, columns, count).tolist())
    kept = [rule for place, rule in enumerate(listing[:-1]) if place in used]
    while kept and kept[-1][1] == draft.outcomes[-1]:
        kept.pop()
    return [*kept, listing[-1]]


def _meeting(clauses: list[Clause], columns: list[Array], rows: Array) -> Array:
    for clause in clauses:
        rows = rows.compress(clause.holds(columns[clause.input].take(rows)))
    return rows


def _clause(test: Test, coding: Coding) -> Clause:
    gaps, keys = bool(test.admits[GAP]), coding.keys
    if not coding.column.kind.ordered:
        return Clause(test.input, gaps, test.admits[coding.label_codes()[:-1]])
    inside = np.flatnonzero(test.admits[FIRST:])
    if not len(inside):
        return Clause(test.input, gaps, high=-math.inf)
    low = keys[inside[0] - 1] if inside[0] else -math.inf
    return Clause(test.input, gaps, None, low, keys[inside[-1]] if inside[-1] + 1 < len(keys) else math.inf)


def _sharpened(clause: Clause, coding: Coding, values: Array, gains: Array) -> Clause:
    """`gains` are what the rows with these values gain if the clause admits them."""
    if math.isfinite(clause.low):
        clause = replace(clause, low=_best_cut(clause.low, coding, values, -gains, (-math.inf, clause.high)))
    if math.isfinite(clause.high):
        clause = replace(clause, high=_best_cut(clause.high, coding, values, gains, (clause.low, math.inf)))
    return clause


def _best_cut(key: float, coding: Coding, values: Array, gains: Array, limits: tuple[float, float]) -> float:
    """The cut in the ranges on either side of `key` with the most gain below it; of several, the nearest."""
    at = int(coding.keys.searchsorted(key))
    start, end = coding.keys[max(at - 1, 0)], min(coding.keys[at + 1], limits[1])
    if coding.complete or start <= limits[0]:
        start = key
    near = (start < values) & (values < end)
    edges, slots = np.unique(values[near], return_inverse=True)
    totals = np.append(0, np.bincount(slots, gains[near]).cumsum())
    now = edges.searchsorted(key, "right")
    best = np.flatnonzero(totals >= totals.max() - SLACK)
    chosen = best[np.abs(best - now).argmin()]
    edges = np.concatenate([[start], edges, [end]])
    return roundest(coding.column.kind, float(edges[chosen]), float(edges[chosen + 1]))


def roundest(kind: str, low: float, high: float) -> float:
    """The roundest value from `low` to just under `high`; of several, the nearest to the middle."""
    middle = low / 2 + high / 2
    if kind in _TIME_STEPS:
        candidates = [float(round(value / step) * step) for step in _TIME_STEPS[kind] for value in (middle, low)]
    else:
        coarsest = max(-307, -math.floor(math.log10(max(-low, high))))
        # The largest float, which some files use to mark a gap, would round to one that does not exist.
        values = [min(max(value, -1.7e308), 1.7e308) for value in (middle, low)]
        candidates = [0.0, *(round(value, coarsest + more) for more in range(17) for value in values)]
    return next((value for value in candidates if low <= value < high), low)
