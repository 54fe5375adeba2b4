"""The status and outcome of a valid case. One case and a table both get theirs here."""

import math
from dataclasses import dataclass
from typing import Any, Literal, cast

from dss.engine.estimate import Estimate, estimate
from dss.engine.index import Point
from dss.engine.layout import Layout
from dss.engine.possible import find_possible
from dss.engine.splits import class_weights, proportions_of, weight_of
from dss.rules.model import Evidence, Outcome, Spread

Status = Literal["invalid", "no_rule", "decided", "estimated", "undetermined"]

NOT_PROVED = "the rules were too tangled to rule everything out, so what is still in question counts as possible"
# The memo's size, counted in candidate boxes. A verdict's other parts weigh about as much as _OVERHEAD of them.
MEMO_SIZE = 300_000
_OVERHEAD = 15


@dataclass(slots=True, eq=False)
class Verdict:
    """Rules are given by position, and inputs by dimension. `rule` is set when one rule alone decides."""

    status: Status
    outcome: Outcome | None = None
    rule: int | None = None
    confidence: float | None = None
    chances: dict[str, float] | None = None
    evidence: Evidence | None = None
    warnings: tuple[str, ...] = ()
    # The rest is set only where unknowns bear on the case.
    possible: tuple[int, ...] = ()
    boxes: tuple[int, ...] = ()
    gap: bool = False
    unknown: tuple[int, ...] = ()
    new: tuple[int, ...] = ()
    # The policies that test an input with a new label.
    guards: tuple[int, ...] = ()
    estimate: Estimate | None = None
    # The explainer keeps its work here, so that it lives just as long as the verdict.
    form: Any = None


class Judge:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.no_rule = Verdict("no_rule")
        self._by_rule: list[Verdict | None] = [None] * len(layout.rules)
        self._memo: dict[object, Verdict] = {}
        self._memo_size = 0

    def by_rule(self, position: int) -> Verdict:
        """The verdict on every case for which this rule is sure to be the first that holds."""
        verdict = self._by_rule[position]
        if verdict is None:
            rule = self._layout.rules[position]
            verdict = Verdict("decided", rule.outcome, position)
            if rule.evidence is not None and rule.learned:
                _support(verdict, rule.evidence, dict(proportions_of([rule.evidence])) or None)
            self._by_rule[position] = verdict
        return verdict

    def settle(self, point: Point, new: tuple[int, ...] = ()) -> Verdict:
        """`new` lists, in order, the dimensions that are unknown because their label is new.

        The known values must be valid: the memo would pass the verdict on an impossible case on to real ones.
        """
        layout = self._layout
        masks = layout.index.admitting(point)
        first = layout.index.lowest(masks)
        if first < 0:
            return self.no_rule
        if not new and None not in map(point.__getitem__, layout.boxes[first]):
            return self.by_rule(layout.rule_of[first])
        unknown = tuple([d for d, place in enumerate(point) if place is None])
        # The known values matter only through the boxes that admit them.
        key = (masks, unknown, new)
        verdict = self._memo.get(key)
        if verdict is None:
            candidates = layout.index.members(masks)
            verdict = self._weigh(point, candidates, unknown, new)
            size = _OVERHEAD + len(candidates) + len(unknown) // 4 + len(masks)
            self._memo_size += size
            if self._memo_size > MEMO_SIZE:
                self._memo, self._memo_size = {}, size
            self._memo[key] = verdict
        return verdict

    def _weigh(self, point: Point, candidates: list[int], unknown: tuple[int, ...], new: tuple[int, ...]) -> Verdict:
        layout = self._layout
        boxes, gap, proved = find_possible(layout, point, candidates)
        if not boxes:
            return self.no_rule
        possible = list(dict.fromkeys(map(layout.rule_of.__getitem__, boxes)))
        verdict = Verdict("undetermined", possible=tuple(possible), boxes=tuple(boxes), gap=gap, unknown=unknown)
        verdict.new, verdict.warnings = new, () if proved else (NOT_PROVED,)
        verdict.estimate = guess = estimate(layout, candidates, possible, unknown)
        policies = [rule for rule in possible if layout.evidence[rule] is None]
        verdict.guards = tuple([rule for rule in policies if new and layout.tests(rule, new)])
        if gap or verdict.guards:
            return verdict

        outcomes = set(map(layout.outcomes.__getitem__, possible))
        status: Status
        if len(outcomes) == 1 and not (new and any(layout.tests(rule, new) for rule in possible)):
            status, outcome = "decided", outcomes.pop()
        elif guess is not None and all(layout.outcomes[rule] == guess.outcome for rule in policies):
            status, outcome = "estimated", guess.outcome
        else:
            return verdict
        if new and (guards := self._written_for_new_labels(point, candidates, new, outcome)):
            verdict.guards = guards
            return verdict

        verdict.status, verdict.outcome = status, outcome
        if status == "decided" and len(possible) == 1:
            alone = self.by_rule(possible[0])
            verdict.rule = alone.rule
            _support(verdict, alone.evidence, alone.chances)
        elif guess is not None and (status == "estimated" or not policies):
            evidence = [each for rule in guess.weights if (each := layout.evidence[rule]) is not None]
            _support(verdict, _pooled(evidence), guess.chances)
        return verdict

    def _written_for_new_labels(
        self, point: Point, candidates: list[int], new: tuple[int, ...], outcome: Outcome
    ) -> tuple[int, ...]:
        """The policies that no declared label reaches, such as NOT IN all of them, and that oppose `outcome`."""
        layout = self._layout
        opposed = {
            rule
            for rule in map(layout.rule_of.__getitem__, candidates)
            if layout.evidence[rule] is None and layout.outcomes[rule] != outcome and layout.tests(rule, new)
        }
        if not opposed:
            return ()
        literal = [layout.space.axes[d].other if d in new else place for d, place in enumerate(point)]
        admitted = layout.index.members(layout.index.admitting(literal))
        reached = find_possible(layout, literal, admitted, declared=False).boxes
        return tuple(sorted(opposed.intersection(map(layout.rule_of.__getitem__, reached))))


def _support(verdict: Verdict, evidence: Evidence | None, chances: dict[str, float] | None) -> None:
    verdict.evidence, verdict.chances = evidence, chances
    if chances and evidence and (total := weight_of(evidence)):
        outcome = cast(str, verdict.outcome)
        # An estimate has no count of its own, so it takes its chance of all the weight.
        counted = verdict.rule is not None and not isinstance(evidence, Spread)
        weight = cast(dict[str, float], evidence).get(outcome, 0.0) if counted else chances.get(outcome, 0.0) * total
        verdict.confidence = (weight + 1) / (total + 2)


def _pooled(evidence: list[Evidence]) -> Evidence:
    spreads = [each for each in evidence if isinstance(each, Spread) and each.count]
    if not spreads:
        # Adding fractions leaves noise in the last digits.
        return {label: float(f"{weight:.12g}") for label, weight in class_weights(evidence).items()}
    count = sum(each.count for each in spreads)
    mean = sum(each.count / count * each.mean for each in spreads)
    sd = math.hypot(*(math.sqrt(each.count / count) * math.hypot(each.sd, each.mean - mean) for each in spreads))
    return Spread(count, mean, sd)
