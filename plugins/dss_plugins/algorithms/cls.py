"""The Concept Learning System (Hunt, Marin and Stone, 1966): no measure, just one input after another."""

import random
from collections.abc import Mapping
from typing import Any

from marshmallow import fields

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    Names,
    PruningOptions,
    Tree,
    bin_numbers,
    bins_field,
    build_tree,
    fill_commonest,
    input_named,
    pruner,
)


class Options(PruningOptions):
    order = Names(load_default=None, metadata={"description": "the inputs to test first, separated by commas"})
    seed = fields.Integer(load_default=None, metadata={"description": "shuffles the inputs that `order` leaves out"})
    bins = bins_field(4)


def learn(data: Dataset, options: Mapping[str, Any]) -> Tree:
    first = [input_named(data, name) for name in options["order"] or ()]
    rest = [column.name for column in data.inputs]
    if options["seed"] is not None:
        random.Random(options["seed"]).shuffle(rest)
    data = bin_numbers(fill_commonest(data), options["bins"])
    return build_tree(data, Growth("order", (*first, *rest), thresholds=False), pruner(options))


CLS = Algorithm(
    "cls", "Inputs in a fixed order until the leaves are pure; fills gaps and bins numbers.", learn, Options
)
