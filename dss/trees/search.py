"""What the search for a node's test is given, and where it leaves its working."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dss.jit import kernel
from dss.trees.arrays import Codes, Floats, Ints

IN_ORDER, BY_GAIN, BY_GAIN_RATIO = range(3)
ENTROPY, SQUARED, PLUGIN = range(3)
EACH_LABEL, TWO_GROUPS, MERGED_GROUPS = range(3)

# The columns of a table of scores, which has a row for each input. GAIN is net of PENALTY.
# BELOW and ABOVE are the ranks beside the best of CUTS cuts.
STATE, GAIN, PENALTY, SPLIT_INFORMATION, CUTS, BELOW, ABOVE = range(7)
UNTRIED, NO_SPLIT, NOT_WORTH_IT, UNDER_AVERAGE, VALID = range(5)

# The rows of `Sheet.sides` and `.terms`.
LEFT, RIGHT, BOTH = range(3)

# The columns of `Sheet.blocks`: a block's last cut, how many cuts it has, and the most that any of them saves.
STOP, INNER_CUTS, BOUND = range(3)
MOST_BLOCKS = 8192
# With more possible records than these to follow, the list is walked again instead.
MOST_RECORDS = 1024

# With more labels than these at a node, trying every subset, or every label or pair in each round, takes too long.
MOST_TO_ENUMERATE = 10
MOST_FOR_GREEDY = 100

# How many cuts of an input are kept, where a node's working is.
TRACED_CUTS = 24

Measure = Callable[[Floats], float]


class Search(NamedTuple):
    choice: int
    measure: int
    grouping: int
    corrected: bool  # whether C4.5's corrections apply
    order: Ints  # the inputs, in the order that settles ties
    min_cases: float
    min_gain: float
    max_depth: int
    purity: float
    logs: Floats  # x log x for whole numbers, up to the weight of all cases if their weights are whole
    plugin: Measure | None


class Here(NamedTuple):
    """The cases at one node.

    A numeric target counts as one class, to which a case adds its weight times its distance from the node's `mean`.
    Squared sums over weights then measure Gini's index and variance alike.
    """

    classes: Codes
    weights: Floats
    targets: Floats  # empty unless the target is a number
    unit: bool  # whether every weight is 1
    whole: bool  # whether every sum of weights is in `Search.logs`
    sums: Floats  # by class
    total: float
    mean: float
    tolerance: float  # gains this close are tied


class Sheet(NamedTuple):
    """Working space. Each table has a column for each class, and a last one for the row's weight."""

    scores: Floats
    traced: Floats  # input by cut: the ranks beside it, and its gain
    by_label: Floats  # unknowns first; all zero between uses
    present: Floats  # the rows of `by_label` that have cases
    labels: Codes  # their labels
    groups: Codes  # and their branches
    sides: Floats  # the two sides of a split, and their sum
    terms: Floats
    path: Codes  # the order in which labels change sides or, while groups merge, each label's group
    losses: Floats  # of merging each pair of groups
    ways: Floats  # to part the labels into each number of groups
    stage: Floats  # the score of the groups as they stand
    blocks: Floats  # of a sorted list
    marks: Floats  # the cases before each block
    records: Floats  # what the best cut so far may have saved, had no block been passed over


@kernel
def new_sheet(widths: Ints, classes: int, traced: bool) -> Sheet:
    rows = 1
    for width in widths:
        rows = max(rows, width + 1)
    merged = min(rows, MOST_FOR_GREEDY + 1)
    return Sheet(
        np.zeros((len(widths), ABOVE + 1)),
        np.zeros((len(widths), TRACED_CUTS if traced else 0, 3)),
        np.zeros((rows, classes + 1)),
        np.zeros((rows, classes + 1)),
        np.zeros(rows, np.int32),
        np.zeros(rows, np.int32),
        np.zeros((3, classes + 1)),
        np.zeros((2, classes)),
        np.zeros(rows + 2**MOST_TO_ENUMERATE, np.int32),
        np.zeros((merged, merged)),
        np.zeros(merged),
        np.zeros(ABOVE + 1),
        np.empty((MOST_BLOCKS + 1, BOUND + 1)),
        np.empty((MOST_BLOCKS + 1, classes + 1)),
        np.empty(MOST_RECORDS),
    )
