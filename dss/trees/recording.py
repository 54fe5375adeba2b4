"""Turns the sheets that the grower left into steps, with the reason for each choice."""

import math
from collections.abc import Sequence

from dss.rules.values import Kind, format_ordered, from_number
from dss.trees import search, splits
from dss.trees.cuts import threshold_between
from dss.trees.decoding import Decoder
from dss.trees.formats import branch_tests
from dss.trees.nodes import EPSILON, INPUT, Nodes
from dss.trees.search import Sheet
from dss.trees.settings import Growth
from dss.trees.steps import Candidate, Part, Step, Threshold, figure
from dss.trees.tree import Node

# A gain that is this small a part of the impurity is only rounding.
_NOISE = 1e-11

_VERDICTS = {
    search.UNTRIED: "not tried",
    search.NO_SPLIT: "no two branches with enough cases",
    search.NOT_WORTH_IT: "gain does not cover the penalty",
    search.UNDER_AVERAGE: "gain under the average",
    search.VALID: "eligible",
}


def record_steps(watched: Sequence[tuple[int, Sheet]], nodes: Nodes, decoder: Decoder, growth: Growth) -> list[Step]:
    """`nodes` must be as grown, before any pruning."""
    paths: dict[int, tuple[str, ...]] = {0: ()}
    steps = []
    for number, (place, sheet) in enumerate(watched, 1):
        (node,) = decoder.leaves(nodes, place, 1)
        first, _ = decoder.expand(nodes, place, node)
        places = {child: first + i for i, child in enumerate(node.children)}
        tests = {child: test for test, _, child in branch_tests(node) if child in places} if places else {}
        paths |= {places[child]: (*paths[place], test) for child, test in tests.items()}
        parts = tuple(Part(test, child.weight, _impurity(child, growth)[1]) for child, test in tests.items())
        measure, impurity = _impurity(node, growth)
        index = int(nodes.links[place, INPUT])
        searched = index >= splits.NO_TEST
        candidates = [
            _candidate(i, sheet, decoder, _NOISE * impurity) for i in range(len(sheet.scores) if searched else 0)
        ]
        reasons = _why(node, candidates[index], candidates, growth) if index >= 0 else [_why_stop(index, growth)]
        if searched and growth.corrections:
            average = splits.average_gain(sheet.scores, decoder.encoded.inputs)
            if math.isfinite(average):
                reasons.insert(0, _eligibility(average, candidates, decoder))
        counts = dict(zip(decoder.data.target.labels, node.weights, strict=False))
        counts = counts if node.mean is None else {"mean": node.mean, "squares": node.squares}
        winner, path = node.input.name if node.input else None, paths[place]
        steps.append(
            Step(number, path, node.weight, counts, measure, impurity, (*candidates,), winner, (*reasons,), parts)
        )
    return steps


def _eligibility(average: float, candidates: list[Candidate], decoder: Decoder) -> str:
    flags = zip(candidates, decoder.encoded.inputs.many_valued, strict=True)
    left_out = ", ".join(each.input for each, many in flags if many and each.ratio is not None)
    aside = f" (not counting {left_out}, with many labels)" if left_out else ""
    return f"an input must have about the average gain, {figure(average)}{aside}, to be eligible"


def _impurity(node: Node, growth: Growth) -> tuple[str, float]:
    if node.mean is not None:
        return "variance", node.squares / (node.weight or 1)
    shares = [weight / node.weight for weight in node.weights if weight]
    if growth.measure == "gini":
        return "gini", 1 - sum(share * share for share in shares)
    return "entropy", abs(sum(share * math.log2(share) for share in shares))


def _candidate(index: int, sheet: Sheet, decoder: Decoder, noise: float) -> Candidate:
    column = decoder.data.inputs[index]
    state, gain, penalty, information, cuts, below, above = sheet.scores[index].tolist()
    if state < search.NOT_WORTH_IT:
        return Candidate(column.name, _VERDICTS[int(state)])

    def midpoint(low: float, high: float) -> Threshold:
        return _shown(column.kind, threshold_between(decoder.encoded.distinct(index), int(low), int(high), True)[0])

    traced = sheet.traced[index, : int(cuts)].tolist()
    tried = tuple((midpoint(low, high), each if abs(each) > noise else 0.0) for low, high, each in traced)
    gain = gain if abs(gain) > noise else 0.0
    if state == search.NOT_WORTH_IT:
        return Candidate(column.name, _VERDICTS[int(state)], gain, penalty, cuts=int(cuts), tried=tried)
    ratio, threshold = gain / information if information else 0.0, midpoint(below, above) if cuts else None
    return Candidate(column.name, _VERDICTS[int(state)], gain, penalty, information, ratio, threshold, int(cuts), tried)


def _shown(kind: Kind, number: float) -> Threshold:
    return float(number) if kind is Kind.NUMBER else format_ordered(from_number(kind, number))


def _why(node: Node, winner: Candidate, candidates: list[Candidate], growth: Growth) -> list[str]:
    if growth.choice == "order":
        return [f"{winner.input} is the first input in the order that separates the cases"]
    merits = {
        candidate.input: (candidate.ratio if growth.choice == "gain ratio" else candidate.gain) or 0.0
        for candidate in candidates
        if candidate.verdict == _VERDICTS[search.VALID]
    }
    best = merits.pop(winner.input)
    reasons = [f"{winner.input} has the best {growth.choice}, {figure(best)}"]
    if tied := [name for name, merit in merits.items() if math.isclose(merit, best, rel_tol=EPSILON)]:
        reasons.append(f"it ties with {', '.join(tied)}, and comes first")
    if winner.penalty and winner.cuts:
        reasons.append(
            f"choosing one of {winner.cuts:,} cuts cost log2({winner.cuts})/{node.weight:g} = {figure(winner.penalty)}"
        )
    elif winner.penalty:
        reasons.append(f"choosing how to group its labels cost {figure(winner.penalty)}")
    if (
        node.input
        and winner.threshold is not None
        and (used := _shown(node.input.kind, node.cuts[0])) != winner.threshold
    ):
        midpoint, used = (x if isinstance(x, str) else format_ordered(x) for x in (winner.threshold, used))
        reasons.append(f"the midpoint {midpoint} is lowered to {used}, the nearest value in the table")
    return reasons


def _why_stop(reason: int, growth: Growth) -> str:
    return {
        splits.PURE: "all its cases have one outcome",
        splits.TOO_FEW: f"it has too few cases for two branches of {growth.min_cases:g}",
        splits.TOO_DEEP: f"it is at the greatest depth, {growth.max_depth}",
        splits.PURE_ENOUGH: f"one class has at least {100 * growth.purity:g}% of it",
        splits.NO_TEST: "no input gives a useful test",
        splits.TOO_LITTLE_GAIN: f"the best gain is under the least allowed, {growth.min_gain:g}",
    }[reason]
