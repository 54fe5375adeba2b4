"""ID3 (Quinlan, 1986)."""

from collections.abc import Mapping
from typing import Any

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    PruningOptions,
    Tree,
    bin_numbers,
    bins_field,
    build_tree,
    fill_commonest,
    pruner,
)


class Options(PruningOptions):
    bins = bins_field(4)


def learn(data: Dataset, options: Mapping[str, Any]) -> Tree:
    data = bin_numbers(fill_commonest(data), options["bins"])
    return build_tree(data, Growth("gain", thresholds=False), pruner(options))


ID3 = Algorithm("id3", "The greatest information gain, unpruned; fills gaps and bins numbers.", learn, Options)
