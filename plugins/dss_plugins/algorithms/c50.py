"""C4.5 with three of C5.0's additions. Boosting is left out, since a vote of many trees is no readable rule file."""

import logging
from dataclasses import replace

import numpy as np
from marshmallow import fields

from dss.plugin.algorithms import (
    Algorithm,
    Column,
    Dataset,
    Options,
    Pessimistic,
    Tree,
    TreeOptions,
    build_tree,
    errors_saved,
    learn_tree,
    min_cases_option,
    option,
    prune_globally,
    prune_option,
    stratified_sample,
)
from dss_plugins.algorithms.c45 import J48

GROWTH = replace(J48, labels="merged groups")


class C50Options(TreeOptions):
    prune = prune_option("pessimistic")
    min_cases = min_cases_option(2)
    # Off by default, as in C5.0: on a small table, the trial tree leaves out inputs that the full tree needs.
    winnow = option(fields.Boolean, False, "first leave out the inputs that do not help a trial tree")
    global_pruning = option(fields.Boolean, True, "after pessimistic pruning, cut the weakest subtrees too")


def learn(data: Dataset, options: Options) -> Tree:
    if options["winnow"]:
        data = _winnowed(data, options["seed"] or 0)
    tree = learn_tree(data, options, GROWTH)
    return prune_globally(tree) if options["global_pruning"] and options["prune"] == "pessimistic" else tree


def _winnowed(data: Dataset, seed: int) -> Dataset:
    """Grows on half of the rows, and drops the inputs that go unused or that mislead on the other half."""
    half = stratified_sample(data, 0.5, seed)
    train, test = data.take(half), data.take(~half)
    used = _tested(build_tree(train, GROWTH))
    tree = build_tree(train, GROWTH, Pessimistic())
    merit = _merit(tree, test)
    harmful = {name for name in _tested(tree) if _merit(tree, _masked(test, name)) > merit + 1e-6}
    if harmful and _merit(build_tree(_only(train, used - harmful), GROWTH, Pessimistic()), test) >= merit:
        used -= harmful
    if not used or len(used) == len(data.inputs):
        return data
    logging.getLogger("dss").warning("winnowing kept %d of %d inputs", len(used), len(data.inputs))
    return _only(data, used)


def _tested(tree: Tree) -> set[str]:
    return {node.input.name for node in tree.nodes() if node.input}


def _merit(tree: Tree, data: Dataset) -> float:
    return sum(errors_saved(tree, data).values())


def _masked(data: Dataset, name: str) -> Dataset:
    def blank(column: Column) -> Column:
        return replace(column, values=np.full_like(column.values, np.nan if column.kind.ordered else -1))

    return replace(data, inputs=tuple(blank(column) if column.name == name else column for column in data.inputs))


def _only(data: Dataset, names: set[str]) -> Dataset:
    inputs, unlabelled = (tuple(c for c in columns if c.name in names) for columns in (data.inputs, data.unlabelled))
    return replace(data, inputs=inputs, unlabelled=unlabelled)


C50 = Algorithm(
    "c50", "c45 with groups of labels, global pruning and optional winnowing; no boosting.", learn, C50Options
)
