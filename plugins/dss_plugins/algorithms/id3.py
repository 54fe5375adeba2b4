"""ID3 (Quinlan, 1986)."""

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    Options,
    Tree,
    TreeOptions,
    bin_numbers,
    bins_option,
    fill_commonest,
    learn_tree,
)


class ID3Options(TreeOptions):
    bins = bins_option(4)


def learn(data: Dataset, options: Options) -> Tree:
    return learn_tree(bin_numbers(fill_commonest(data), options["bins"]), options, Growth(thresholds=False))


ID3 = Algorithm("id3", "The greatest information gain, unpruned; fills gaps and bins numbers.", learn, ID3Options)
