"""The Concept Learning System (Hunt, Marin and Stone, 1966): no measure, just one input after another."""

import random

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    Names,
    Options,
    Tree,
    TreeOptions,
    bin_numbers,
    bins_option,
    fill_commonest,
    input_named,
    learn_tree,
    option,
)


class CLSOptions(TreeOptions):
    order = option(Names, None, "the inputs to test first, separated by commas; a seed shuffles the others")
    bins = bins_option(4)


def learn(data: Dataset, options: Options) -> Tree:
    first = [input_named(data, name) for name in options["order"] or ()]
    rest = [column.name for column in data.inputs]
    if options["seed"] is not None:
        random.Random(options["seed"]).shuffle(rest)
    data = bin_numbers(fill_commonest(data), options["bins"])
    return learn_tree(data, options, Growth(choice="order", order=(*first, *rest), thresholds=False))


CLS = Algorithm(
    "cls", "Inputs in a fixed order until the leaves are pure; fills gaps and bins numbers.", learn, CLSOptions
)
