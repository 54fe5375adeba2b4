"""Sends a table's rows through a finished tree, all of them one level at a time."""

from dataclasses import dataclass

import numpy as np

from dss.data.dataset import Dataset
from dss.trees.arrays import Floats, Ints
from dss.trees.tree import Node, Tree


@dataclass(frozen=True)
class Counts:
    """The cases at each node, in level order. `sums` are weights by class or, for a number, weighted powers 0 to 2.

    Powers are of the distance from `centre`, which keeps them precise.
    """

    nodes: list[Node]
    parents: Ints
    sums: Floats
    centre: float


def count_cases(tree: Tree, data: Dataset) -> Counts:
    """A row with an unknown value spreads as the tree's own cases did or, if it has none, as the other rows do."""
    nodes = [tree.root]
    for node in nodes:
        nodes += node.children
    sizes = np.array([len(node.children) for node in nodes])
    firsts, parents = np.cumsum(sizes) - sizes + 1, np.append(0, np.repeat(np.arange(len(nodes)), sizes))
    tests = _Tests(nodes, firsts, data)
    stored = np.array([node.weight for node in nodes], float)

    numeric = data.target.kind.ordered
    centre = float(data.target.values.mean()) if numeric and len(data) else 0.0
    sums = np.zeros((len(nodes), 3 if numeric else len(data.target.labels)))
    rows, weights, at = np.arange(len(data)), data.weights, np.zeros(len(data), np.int64)
    while len(rows):
        if numeric:
            for power in range(3):
                np.add.at(sums[:, power], at, weights * (data.target.values[rows] - centre) ** power)
        else:
            np.add.at(sums.reshape(-1), at * sums.shape[1] + data.target.values[rows], weights)
        going = sizes[at] > 0
        rows, weights, at = rows[going], weights[going], at[going]
        children, unknown = tests.children(at, rows)
        sent = children >= 0
        spread, copies = np.flatnonzero(unknown), sizes[at[unknown]]
        source = np.repeat(spread, copies)
        branches = firsts[at[source]] + np.arange(len(source)) - np.repeat(np.cumsum(copies) - copies, copies)
        shares = np.empty(0)
        if len(source):
            # The tiny addition shares evenly where nothing is known.
            loads = (stored if stored[0] else np.bincount(children[sent], weights[sent], len(nodes))) + 1e-100
            shares = loads[branches] / np.bincount(parents[1:], loads[1:], len(nodes))[at[source]]
        kept = shares > 1e-50
        rows, at = np.append(rows[sent], rows[source[kept]]), np.append(children[sent], branches[kept])
        weights = np.append(weights[sent], (weights[source] * shares)[kept])
    return Counts(nodes, parents, sums, centre)


class _Tests:
    """Every test in one sorted table, from a node and the last key of a branch to the child.

    A key is a label, or a number's rank among all the cuts on its input.
    """

    def __init__(self, nodes: list[Node], firsts: Ints, data: Dataset) -> None:
        columns = {column.name: column for column in data.inputs}
        tested = [(place, node, node.input.name) for place, node in enumerate(nodes) if node.input]
        cuts: dict[str, set[float]] = {name: set() for _, _, name in tested}
        for _, node, name in tested:
            cuts[name].update(node.cuts)
        ranks = {name: {cut: rank for rank, cut in enumerate(sorted(found))} for name, found in cuts.items()}
        self._keys = np.empty((len(ranks), len(data)), np.int32)
        for keys, (name, ranked) in zip(self._keys, ranks.items(), strict=True):
            values = columns[name].values
            keys[:] = np.searchsorted(list(ranked), values) if columns[name].kind.ordered else values
            keys[columns[name].missing()] = -1

        self._input, self._others = np.zeros(len(nodes), np.int64), np.full(len(nodes), -2)
        order, entries = {name: index for index, name in enumerate(ranks)}, [(len(nodes) << 32, -1)]
        for place, node, name in tested:
            self._input[place], first = order[name], int(firsts[place])
            if node.groups:
                self._others[place] = -1 if node.others is None else first + node.others
                entries += [(place << 32 | key, first + i) for i, group in enumerate(node.groups) for key in group]
            else:
                lasts = [*(ranks[name][cut] for cut in node.cuts), len(ranks[name])]
                entries += [(place << 32 | key, first + i) for i, key in enumerate(lasts)]
        self._lasts, self._children = np.array(sorted(entries)).T.copy()

    def children(self, at: Ints, rows: Ints) -> tuple[Ints, np.ndarray]:
        """Each row's next node, or -1 if it has none, and which rows have an unknown value."""
        keys = self._keys[self._input[at], rows]
        wanted = at << 32 | np.maximum(keys, 0)
        found = np.searchsorted(self._lasts, wanted)
        unlisted = (self._others[at] > -2) & (self._lasts[found] != wanted)
        return np.where(keys < 0, -1, np.where(unlisted, self._others[at], self._children[found])), keys < 0


def recount(tree: Tree, data: Dataset) -> None:
    """Replaces the cases that the tree holds by those of `data`."""
    columns = {column.name: column for column in data.inputs}
    for node in tree.tests_upward():
        node.input = node.input and columns[node.input.name]
        if node.groups and node.others is None:
            groups, children = zip(*node.label_branches(), strict=True)
            node.groups, node.children = groups, list(children)
    for node in tree.nodes():
        node.weights = []
    counts = count_cases(tree, data)
    for node, sums in zip(counts.nodes, counts.sums.tolist(), strict=True):
        node.weights = sums
        if data.target.kind.ordered:
            node.weights, (node.mean, node.squares) = sums[:1], mean_and_squares(sums, counts.centre)


def mean_and_squares(sums: list[float], centre: float) -> tuple[float, float]:
    """The mean, and the sum of squares about it, from the weighted powers 0 to 2 of the distance from `centre`."""
    distance = sums[1] / (sums[0] or 1)
    return centre + distance, max(sums[2] - sums[0] * distance**2, 0.0)


def errors_saved(tree: Tree, data: Dataset) -> dict[Node, float]:
    """For each node, how much less error the rows of `data` have at its children, as leaves, than at itself."""
    counts = count_cases(tree, data)
    return dict(zip(counts.nodes, _errors(tree, data, counts)[1].tolist(), strict=True))


def errors_made(tree: Tree, data: Dataset) -> dict[Node, tuple[float, float]]:
    """For each node, the error that the rows of `data` have at it as a leaf, and how much of that its test saves."""
    counts = count_cases(tree, data)
    made, saved = _errors(tree, data, counts)
    return dict(zip(counts.nodes, zip(made.tolist(), saved.tolist(), strict=True), strict=True))


def _errors(tree: Tree, data: Dataset, counts: Counts) -> tuple[Floats, Floats]:
    """A saving is not found by subtracting errors, so that it is exactly zero where no outcome changes."""
    nodes, parents, sums = counts.nodes, counts.parents, counts.sums
    outcomes = [tree.outcome(node, nodes[parent]) for node, parent in zip(nodes, parents.tolist(), strict=True)]
    if data.target.kind.ordered:
        own = np.array(outcomes) - counts.centre
        made = np.maximum(sums[:, 2] - own * (2 * sums[:, 1] - own * sums[:, 0]), 0)
        saved = (own - own[parents]) * (2 * sums[:, 1] - sums[:, 0] * (own + own[parents]))
    else:
        codes = {label: code for code, label in enumerate(tree.target.labels)}
        own, each = np.array([codes[str(outcome)] for outcome in outcomes]), np.arange(len(nodes))
        made = sums.sum(axis=1) - sums[each, own]
        saved = sums[each, own] - sums[each, own[parents]]
    return made, np.bincount(parents, saved, len(nodes)).astype(float)
