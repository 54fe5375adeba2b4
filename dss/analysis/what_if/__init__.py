"""The full explanation: the rules that a case passed, and what would have to change for another outcome."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, cast

from dss.analysis.regions import Regions
from dss.analysis.what_if.atlas import Atlas
from dss.analysis.what_if.search import Move, Search, moved
from dss.engine.decision import Decision, FullDecision
from dss.engine.engine import Engine
from dss.engine.index import Point
from dss.engine.possible import find_possible
from dss.engine.wording import listed, plain_number, supposed, value_text
from dss.rules.boxes import Box, Extent, common, holds, without
from dss.rules.boxes_space import MISSING
from dss.rules.conditions import Missing, atoms
from dss.rules.printer import format_condition
from dss.rules.values import Kind, format_ordered, from_number

# The steps for one case, which its goals share, and the least that each goal gets.
STEPS = 100_000
STEPS_A_GOAL = 2_000

_NUMBER_GOALS = {"higher": "a higher number", "lower": "a lower number", "any": "a decision"}


class Adviser:
    """Threads may share it, as they may its engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._layout = engine.layout
        self._atlas = Atlas(engine)
        self._regions = Regions(engine.layout.space, engine.ruleset)
        self._worded = lru_cache(maxsize=4096)(self._word)

    def explain(self, case: Mapping[str, Any], *, ignore_extra: bool = False) -> FullDecision:
        engine = self._engine
        decision = engine.decide(case, ignore_extra=ignore_extra)
        if decision.status == "invalid":
            return FullDecision(decision, list, [])
        point, shown, new = engine.locate(case)
        search, goals = Search(self._atlas, engine.judge, point, new), self._goals(decision)
        what_if = []
        for goal, wanted in goals.items():
            move, proved = search.smallest(wanted, max(STEPS // len(goals), STEPS_A_GOAL))
            found = self._verified(point, shown, move) if move else None
            proved = proved and (found is not None or move is None)
            what_if.append({"goal": goal, **(found or self._nothing(goal, proved)), "proved": proved})
        return FullDecision(decision, partial(engine.passed, dict(case)), what_if)

    def _goals(self, decision: Decision) -> dict[str, int]:
        """The boxes that would reach each goal."""
        atlas, outcome = self._atlas, decision.decision
        if labels := self._layout.target.labels:
            return {label: atlas.giving(label) for label in labels if label != outcome}
        if outcome is None:
            return {"any": atlas.everything}
        number = cast(float, outcome)
        return {"higher": atlas.everything ^ atlas.under(number, or_equal=True), "lower": atlas.under(number)}

    def _nothing(self, goal: str, proved: bool) -> dict[str, Any]:
        aim = goal if self._layout.target.labels else _NUMBER_GOALS[goal]
        fixed = [self._layout.inputs[d] for d in sorted(self._atlas.fixed)]
        if not proved:
            sentence = f"not proved: the search for a change that gives {aim} was cut short"
        elif fixed:
            sentence = f"no change gives {aim} while {listed(fixed, most=4)} {'stay' if fixed[1:] else 'stays'} fixed"
        else:
            sentence = f"no change gives {aim}"
        return {"decision": None, "rule": None, "changes": [], "case": None, "explanation": sentence}

    def _verified(self, point: Point, shown: list[Any], move: Move) -> dict[str, Any] | None:
        """The move as conditions and as a case, unless the engine decides that case otherwise."""
        engine, after = self._engine, moved(point, move)
        # What the engine shows of a value is plain, and reads back as the same value.
        changed = {name: value for name, value in zip(self._layout.inputs, shown, strict=False) if value is not None}
        changes, phrases = [], []
        for d, extent in self._leeway(after, move).items():
            name = self._layout.inputs[d]
            changed[name] = self._value(d, extent, point[d], after[d]) if extent else None
            condition, phrase = self._worded(d, extent)
            changes.append({"input": name, "from": shown[d], "to": changed[name], "condition": condition})
            phrases.append(phrase)
        check = engine.decide(changed)
        if check.status != "decided" or check.decision != move.outcome:
            return None
        sentence = f"{value_text(move.outcome)} if {listed(phrases)}"
        case = {name: value for name, value in changed.items() if value is not None}
        return {"decision": move.outcome, "rule": check.rule, "changes": changes, "case": case, "explanation": sentence}

    def _leeway(self, after: Point, move: Move) -> Box:
        """For each input that changes, values that all do as well as the move's own. None do if it is left out."""
        layout, atlas, index = self._layout, self._atlas, self._layout.index
        inputs = [d for d in move.places if atlas.owners[d] == d]
        given = [d for d in inputs if d not in atlas.flags or after[atlas.flags[d]] != MISSING]
        if None in after:
            deciding = find_possible(layout, after, index.members(index.admitting(after))).boxes
        else:
            deciding = [index.first(after)]
        leeway = {d: layout.space.whole[d] for d in given}
        for box in deciding:
            leeway = {d: common(extent, layout.boxes[box].get(d, extent)) for d, extent in leeway.items()}
        around = [None if d in leeway else place for d, place in enumerate(after)]
        for box in index.members(index.admitting(around)):
            if box < max(deciding, default=0) and atlas.outcomes[box] != move.outcome:
                rival = {d: extent for d, extent in layout.boxes[box].items() if d in leeway}
                apart = [d for d in rival if not holds(rival[d], after[d])]
                if apart and all(common(leeway[d], rival[d]) for d in rival):
                    leeway[apart[0]] = without(leeway[apart[0]], rival[apart[0]])
        for d, extent in leeway.items():
            if atlas.scales[d]:
                at = bisect_right(extent, after[d])
                leeway[d] = extent[at - 1 : at + 1]
        return {d: leeway.get(d, ()) for d in inputs}

    def _value(self, d: int, extent: Extent, old: float | None, new: float) -> Any:
        axis = self._layout.space.axes[d]
        kind = axis.input.kind
        if old is None or not kind.ordered:
            return self._regions.value(d, extent)
        if kind in (Kind.DATE, Kind.DATETIME):
            return format_ordered(from_number(kind, new))
        return plain_number(_past_threshold(old, new, extent) if kind is Kind.NUMBER else new)

    def _word(self, d: int, extent: Extent) -> tuple[str, str]:
        """In the rule language, and as a phrase."""
        name = self._layout.inputs[d]
        test = next(atoms(self._regions.test(d, extent)), Missing(name, True)) if extent else Missing(name)
        return format_condition(test), supposed(test)


def _past_threshold(old: float, new: float, extent: Extent) -> float:
    """The nearest number above 2500 has sixteen digits, so this steps past it by its last place, to 2501."""
    threshold = math.nextafter(new, old)
    if len(repr(threshold)) >= len(repr(new)):
        return new
    decimals = max(0, -cast(int, Decimal(repr(threshold)).normalize().as_tuple().exponent))
    steps = (round(threshold + math.copysign(10.0**-n, new - old), n) for n in range(decimals, decimals + 6))
    return next((step for step in steps if holds(extent, step)), new)
