"""SLIQ (Mehta, Agrawal and Rissanen, 1996) and CART (Breiman and others, 1984) grow one tree, and prune it two ways."""

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    Options,
    Tree,
    TreeOptions,
    learn_tree,
    min_cases_option,
    prune_option,
)

GROWTH = Growth(measure="gini", labels="two groups")


class SLIQOptions(TreeOptions):
    prune = prune_option("mdl")
    min_cases = min_cases_option(1)


class CARTOptions(SLIQOptions):
    prune = prune_option("cost-complexity")


def learn(data: Dataset, options: Options) -> Tree:
    return learn_tree(data, options, GROWTH)


SLIQ = Algorithm("sliq", "Gini, two branches at each test, and MDL pruning.", learn, SLIQOptions)
CART = Algorithm(
    "cart", "Gini or variance, pruned by cross-validation; also predicts numbers.", learn, CARTOptions, regression=True
)
