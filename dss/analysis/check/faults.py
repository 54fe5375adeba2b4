"""The findings about single rules and pairs of rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from dss.analysis.check.findings import Finding, Severity
from dss.analysis.check.idle import IdleParts
from dss.analysis.cover import Cover, Steps, mask_of, members
from dss.analysis.regions import Regions, merged
from dss.engine.engine import Engine
from dss.engine.wording import listed
from dss.rules.boxes import Box, Budget, OutOfSteps
from dss.rules.mistakes import brief
from dss.rules.model import Outcome
from dss.rules.printer import format_condition, format_value

# Of each kind. Both are only information, and a large file may have millions.
MAX_PAIRS = 1_000
_NAMED = 5

# The valid part of one of a rule's boxes, and the other rules' boxes that meet it.
_Part = tuple[Box, int]


class RuleFaults:
    """Nothing about a learned rule is more than information: the learner wrote it, and estimates use its evidence."""

    def __init__(self, engine: Engine, cover: Cover, regions: Regions, steps: Steps) -> None:
        self._layout = layout = engine.layout
        self._cover, self._regions, self._steps = cover, regions, steps
        self._idle = IdleParts(layout.space)
        self._boxes_of: list[list[int]] = [[] for _ in layout.rules]
        by_outcome: dict[Outcome, list[int]] = {}
        for box, rule in enumerate(layout.rule_of):
            self._boxes_of[rule].append(box)
            by_outcome.setdefault(layout.outcomes[rule], []).append(box)
        size = len(layout.boxes)
        self._policies = mask_of((i for i, rule in enumerate(layout.rule_of) if layout.evidence[rule] is None), size)
        self._agreeing = lru_cache(256)(lambda outcome: mask_of(by_outcome[outcome], size))
        self._pairs: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Finding]:
        for rule in range(len(self._layout.rules)):
            try:
                yield from self._about(rule)
            except OutOfSteps:
                message = "is too tangled to check within the limit on steps: whether it has a fault is not proved"
                yield self._finding(
                    rule, "not-proved", "warning", message, "Use fewer ORs, or fewer rules that overlap."
                )

    def _about(self, rule: int) -> Iterator[Finding]:
        layout, cover, numbers = self._layout, self._cover, self._boxes_of[rule]
        written = layout.rules[rule]
        severity: Severity = "warning" if layout.evidence[rule] is None else "info"
        if written.evidence is not None and layout.evidence[rule] is None:
            message = "has stale evidence: it was not counted for this condition and outcome, so the rule is a policy"
            hint = "Delete the EVIDENCE to keep it a policy, or count it again with `dss recount --adopt`."
            yield self._finding(rule, "stale-evidence", "warning", message, hint)
        boxes = [layout.boxes[number] for number in numbers]
        valid = [part for box in boxes if (part := cover.within({}, box)) is not None]
        if not valid:
            yield self._never(rule, boxes, severity)
            return
        own = ((1 << len(numbers)) - 1) << numbers[0]
        parts = [(part, cover.meeting(part) & ~own) for part in valid]
        if any(rivals for _, rivals in parts):
            with self._steps.question() as budget:
                yield from self._among_others(rule, parts, severity, budget)
        if not self._idle.plainly_none(written.condition, boxes):
            with self._steps.question() as budget:
                for idle in self._idle.find(written.condition, budget):
                    message = f"holds for the same cases without {_brief(format_condition(idle))}"
                    yield self._finding(rule, "idle-condition", severity, message, "Delete that part, or correct it.")

    def _never(self, rule: int, boxes: list[Box], severity: Severity) -> Finding:
        if self._idle.holds_for_new_labels(boxes):
            message = "holds for no declared label, so it can withhold a decision on a new label but never make one"
            return self._finding(rule, "only-new-labels", severity, message, "To act on any other value, use TEXT.")
        hint = "Its conditions contradict each other, or the inputs' declarations."
        return self._finding(rule, "never-holds", severity, "can never hold", hint)

    def _among_others(self, rule: int, parts: list[_Part], severity: Severity, budget: Budget) -> Iterator[Finding]:
        cover, earlier = self._cover, (1 << self._boxes_of[rule][0]) - 1
        otherwise = self._layout.rules[rule].otherwise
        if not any(cover.escapes(part, rivals & earlier, budget) for part, rivals in parts):
            takers = dict(islice(self._takers(parts, earlier, budget), _NAMED))
            names = [self._layout.names[taker] for taker in takers]
            named = listed(names if len(names) < _NAMED else [*names[:-1], "others"])
            message = f"never decides: {named} above it take{'s' * (len(names) == 1)} all its cases"
            hint = "" if otherwise or severity == "info" else "Move it up, or delete it."
            finding = self._finding(rule, "shadowed", "info" if otherwise else severity, message, hint)
            yield self._taken(finding, names, next(iter(takers.values())))
        elif self._can_go(rule, parts, earlier, budget):
            message = "can go without changing the outcome of any complete case: the rules below it say the same"
            # Above learned rules a policy still has work to do: it binds estimates, and outlasts relearning.
            guards = any(rivals & ~earlier & ~self._policies for _, rivals in parts)
            yield self._finding(rule, "redundant", "info" if guards else severity, message)
        if not otherwise:
            yield from self._overlaps(rule, parts, earlier & self._policies, budget)

    def _can_go(self, rule: int, parts: list[_Part], earlier: int, budget: Budget) -> bool:
        cover, agreeing = self._cover, self._agreeing(self._layout.outcomes[rule])
        if not any(rivals & agreeing & ~earlier for _, rivals in parts):
            return False
        if any(cover.escapes(part, rivals, budget) for part, rivals in parts):
            return False
        return next(self._takers(parts, ~earlier & ~agreeing, budget), None) is None

    def _overlaps(self, rule: int, parts: list[_Part], policies: int, budget: Budget) -> Iterator[Finding]:
        layout = self._layout
        code = "overlap" if layout.evidence[rule] is None else "overridden"
        if self._pairs[code] > MAX_PAIRS:
            return
        suspects = policies & ~self._agreeing(layout.outcomes[rule]) if code == "overlap" else policies
        for taker, region in self._takers(parts, suspects, budget):
            self._pairs[code] += 1
            if self._pairs[code] > MAX_PAIRS:
                message = f"more than {MAX_PAIRS:,} pairs of rules are like this, and the rest are not listed"
                yield Finding(code, "info", layout.rules[rule].line, message)
                return
            ours, theirs, name = layout.outcomes[rule], layout.outcomes[taker], layout.names[taker]
            if code == "overlap":
                message = f"says {format_value(ours)}, but where {name} holds too, that comes first and says"
            else:
                message = f"was learned, but the policy {name} above it takes cases from it and says"
            yield self._taken(self._finding(rule, code, "info", f"{message} {format_value(theirs)}"), [name], region)

    def _takers(self, parts: list[_Part], suspects: int, budget: Budget) -> Iterator[tuple[int, Box]]:
        """Each rule of `suspects` that would decide some of these cases if their own rule went, and which cases."""
        cover, seen = self._cover, set()
        for part, rivals in parts:
            for box in members(rivals & suspects):
                budget.spend(30)
                taker = self._layout.rule_of[box]
                if taker not in seen and (both := cover.within(part, cover.boxes[box])) is not None:
                    region = next(cover.remainder(both, rivals & ((1 << box) - 1), budget), None)
                    if region is not None:
                        seen.add(taker)
                        yield taker, region

    def _taken(self, finding: Finding, takers: list[str], region: Box) -> Finding:
        """With the rules that take the cases, and a case from `region`, which the first of them decides."""
        example = self._regions.example(merged([region], self._layout.space.whole)[0])
        return replace(finding, example=example, rules=(*finding.rules, *takers))

    def _finding(self, rule: int, code: str, severity: Severity, message: str, hint: str = "") -> Finding:
        name, written = self._layout.names[rule], self._layout.rules[rule]
        message = f"{'the' if written.otherwise else 'rule'} {brief(name)} {message}"
        return Finding(code, severity, written.line, message, hint=hint, rules=(name,))


def _brief(condition: str) -> str:
    return condition if len(condition) <= 200 else f"{condition[:200]}..."
