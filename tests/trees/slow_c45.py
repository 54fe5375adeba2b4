"""C4.5 the obvious way: recursive, with a node for every branch, and every sum taken afresh."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import NormalDist

import numpy as np

EPS = 1e-6


@dataclass
class SlowNode:
    cases: list  # of (row, weight)
    column: object = None
    threshold: float | None = None
    children: list = field(default_factory=list)


def phi(x):
    return x * math.log2(x) if x >= EPS else 0.0


def weight(cases):
    return sum(w for _, w in cases)


class SlowC45:
    def __init__(self, data, min_cases=2.0, confidence=0.25, prune="pessimistic", raising=True):
        self.data, self.m, self.raising = data, min_cases, raising
        self.confidence = float(np.float32(confidence))
        self.raised = 0
        self.root = self.grow(list(enumerate(data.weights.tolist())))
        self.collapse(self.root)
        if prune != "none":
            self.prune(self.root)

    def counts(self, cases):
        counts = [0.0] * len(self.data.target.labels)
        for row, w in cases:
            counts[self.data.target.values[row]] += w
        return counts

    def bits(self, cases):
        return phi(weight(cases)) - sum(map(phi, self.counts(cases)))

    def error(self, cases):
        return weight(cases) - max(self.counts(cases))

    def sides(self, cases, column, threshold):
        if threshold is None:
            return [[c for c in cases if column.values[c[0]] == label] for label in range(len(column.labels))]
        values = column.values
        return [[c for c in cases if values[c[0]] <= threshold], [c for c in cases if values[c[0]] > threshold]]

    def send(self, cases, column, threshold):
        sides, missing = self.sides(cases, column, threshold), column.missing()
        known = sum(map(weight, sides))
        shares = [weight(side) / known if known >= EPS else 1 / len(sides) for side in sides]
        return [
            side + [(row, w * share) for row, w in cases if missing[row] and share > EPS]
            for side, share in zip(sides, shares, strict=True)
        ]

    def gain(self, cases, sides):
        known = [case for side in sides for case in side]
        return (self.bits(known) - sum(map(self.bits, sides))) / weight(cases)

    def ratio(self, cases, sides, gain):
        total, weights = weight(cases), [weight(side) for side in sides]
        split = phi(total) - sum(map(phi, weights)) - phi(total - sum(weights))
        return gain / (split / total) if abs(split) >= EPS else 0.0

    def everywhere(self, column):
        others = [other.values for other in self.data.unlabelled if other.name == column.name]
        values = np.concatenate([column.values, *others])
        return values[~np.isnan(values)]

    def score(self, cases, column):
        """The gain, ratio and threshold, or None if the input is not valid."""
        if not column.kind.ordered:
            sides = self.sides(cases, column, None)
            if sum(self.m - weight(side) < EPS for side in sides) < 2:
                return None
            return self.gain(cases, sides), self.ratio(cases, sides, self.gain(cases, sides)), None
        known = [case for case in cases if not math.isnan(column.values[case[0]])]
        least = 0.1 * weight(known) / len(self.data.target.labels)
        least = self.m if least - self.m < EPS else min(least, 25)
        if 2 * least - len(known) > EPS:
            return None
        steps = [u + 1e-5 >= v for u, v in pairwise(np.unique(column.values[~column.missing()]))]
        gap = 0 if sum(steps) > 0.9 * len(steps) else 1e-5
        cuts, best, record = 0, None, 0.0
        for u, v in pairwise(sorted({column.values[row] for row, _ in known})):
            sides = self.sides(cases, column, u)
            if u + gap < v and all(least - weight(side) < EPS for side in sides):
                cuts += 1
                if self.gain(cases, sides) - record > EPS:
                    best, record = (u, v), self.gain(cases, sides)
        if best is None or (gain := record - math.log2(cuts) / weight(cases)) < EPS:
            return None
        values = self.everywhere(column)
        threshold = values[values <= sum(best) / 2].max()
        return gain, self.ratio(cases, self.sides(cases, column, threshold), gain), float(threshold)

    def grow(self, cases):
        if 2 * self.m - weight(cases) > EPS or self.error(cases) < EPS:
            return SlowNode(cases)
        rows = len(self.data) + (len(self.data.unlabelled[0].values) if self.data.unlabelled else 0)
        many = [c for c in self.data.inputs if not c.kind.ordered and 0.3 * rows - len(c.labels) <= EPS]
        many = [] if len(many) == len(self.data.inputs) else many
        scores = {column: score for column in self.data.inputs if (score := self.score(cases, column))}
        gains = [gain for column, (gain, _, _) in scores.items() if column not in many]
        node, record = SlowNode(cases), 0.0
        for column, (gain, ratio, threshold) in scores.items():
            if gains and gain >= sum(gains) / len(gains) - 1e-3 and ratio - record > EPS:
                node.column, node.threshold, record = column, threshold, ratio
        if node.column:
            node.children = [self.grow(side) for side in self.send(cases, node.column, node.threshold)]
        return node

    def leaves(self, node):
        return [leaf for child in node.children for leaf in self.leaves(child)] or [node]

    def collapse(self, node):
        if sum(self.error(leaf.cases) for leaf in self.leaves(node)) >= self.error(node.cases) - 1e-3:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def added(self, n, e):
        if e < 1:
            base = n * (1 - self.confidence ** (1 / n))
            return base + e * (self.added(n, 1) - base)
        if e + 0.5 >= n:
            return max(n - e, 0)
        z, f = NormalDist().inv_cdf(1 - self.confidence), (e + 0.5) / n
        return n * (f + z**2 / (2 * n) + z * math.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))) / (1 + z**2 / n) - e

    def charge(self, leaves):
        sizes = [(weight(leaf.cases), self.error(leaf.cases)) for leaf in leaves]
        return sum(e + self.added(n, e) for n, e in sizes if n >= EPS)

    def refilled(self, node, cases):
        sides = self.send(cases, node.column, node.threshold) if node.children else []
        return SlowNode(cases, node.column, node.threshold, list(map(self.refilled, node.children, sides, strict=True)))

    def prune(self, node):
        if not node.children:
            return
        record = 0.0
        for child in node.children:
            self.prune(child)
            if record - weight(child.cases) < EPS:
                largest, record = child, weight(child.cases)
        lifted = self.refilled(largest, node.cases)
        as_leaf, as_is = self.charge([node]), self.charge(self.leaves(node))
        raised = self.charge(self.leaves(lifted)) if self.raising else math.inf
        if as_leaf - (min(as_is, raised) + 0.1) < EPS:
            node.children = []
        elif raised - (as_is + 0.1) < EPS:
            self.raised += 1
            node.column, node.threshold, node.children = lifted.column, lifted.threshold, lifted.children
            self.prune(node)

    def document(self, node=None):
        node = node or self.root
        document = {"weights": self.counts(node.cases)}
        if node.children:
            test = {"threshold": node.threshold}
            if node.threshold is None:
                test = {"values": [[label] for label in node.column.labels]}
            document |= {"attribute": node.column.name, **test, "children": list(map(self.document, node.children))}
        return document
