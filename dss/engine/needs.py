"""Which unknown inputs are worth finding out."""

from dss.engine.layout import Layout
from dss.engine.verdict import Verdict
from dss.rules.boxes import common
from dss.rules.model import Outcome


def needed(layout: Layout, verdict: Verdict) -> list[int]:
    """Dimensions, the most useful first. No unknown that is left out can change the outcome.

    An input is the more useful the more possible policies test it, and then the more of the estimate rests on it.
    """
    if verdict.status == "decided":
        return []
    leaves, whole, unknown = layout.splits.leaves, layout.space.whole, verdict.unknown
    weights = verdict.estimate.weights if verdict.estimate else {}
    if len(unknown) == 1 and not verdict.new:
        return list(unknown)
    # With no gap, the closing rules that share one outcome act as an ELSE, whatever they test.
    closing = len(verdict.boxes)
    last = layout.outcomes[verdict.possible[-1]]
    while closing and not verdict.gap and layout.outcomes[layout.rule_of[verdict.boxes[closing - 1]]] == last:
        closing -= 1

    open_ = set(unknown)
    policies: dict[int, int] = {}
    mass: dict[int, float] = {}
    outcomes: dict[int, set[Outcome]] = {}
    early = set()
    for position, box in enumerate(verdict.boxes):
        rule = layout.rule_of[box]
        for d, extent in layout.boxes[box].items():
            if d in open_ and (box in leaves or common(extent, whole[d]) != whole[d]):
                if d not in mass:
                    policies[d], mass[d], outcomes[d] = 0, 0.0, set()
                if rule in weights:
                    mass[d] += weights[rule]
                else:
                    policies[d] += 1
                outcomes[d].add(layout.outcomes[rule])
                if position < closing:
                    early.add(d)
    # Among leaves, changing an input only ever leads from one that tests it to another that does.
    partition = not verdict.gap and all(map(leaves.__contains__, verdict.boxes))
    useful = [d for d in mass if d in early and not (partition and len(outcomes[d]) == 1)]
    useful.sort(key=lambda d: (-policies[d], -round(mass[d], 9)))
    tested = [d for d in verdict.new if any(layout.tests(rule, (d,)) for rule in verdict.guards + verdict.possible)]
    return list(dict.fromkeys(tested + useful if verdict.guards else useful + tested))
