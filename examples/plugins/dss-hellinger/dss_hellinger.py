"""Trees that split by Hellinger distance, which a rare class does not skew (Cieslak and Chawla, 2008)."""

import numpy as np

import dss
from dss.plugin.algorithms import Algorithm, Growth, TreeOptions, learn_tree


def hellinger(branches):
    """The greatest distance between how two classes spread over the branches."""
    present = branches[:, branches.sum(axis=0) > 0]
    roots = np.sqrt(present / present.sum(axis=0))
    return np.sqrt(max(2 - 2 * (roots.T @ roots).min(), 0))


def learn(data, options):
    return learn_tree(data, options, Growth(measure=hellinger))


ALGORITHM = Algorithm("hellinger", "Splits by Hellinger distance, for a rare class.", learn, TreeOptions)


@dss.hookimpl
def register_algorithms():
    return [ALGORITHM]
