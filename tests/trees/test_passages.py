"""The rows found along a node's path are the cases that the grower counted there."""

import numpy as np
import pytest

from dss.trees.formats import tree_outline
from dss.trees.passages import passages, path_to, shares_along
from tests.trees.tables import fit, random_dataset

LEARNERS = [("c45", {}), ("c45", {"prune": "none", "cost": {"c0": 3}}), ("id3", {}), ("sliq", {}), ("c50", {})]
LEARNERS += [("c45", {"prune": "reduced-error", "fill": fill}) for fill in (None, "commonest")]


@pytest.mark.parametrize(("algorithm", "options"), LEARNERS)
@pytest.mark.parametrize("seed", range(6))
def test_each_node_gets_its_own_cases(algorithm, options, seed):
    data = random_dataset(seed, rows=60)
    tree = fit(data, algorithm, **options)[1]
    nodes, ways = passages(tree, data)
    for place, (node, drawn) in enumerate(zip(nodes, tree_outline(tree).by_level(), strict=True)):
        weights = shares_along(path_to(place, ways), data) * data.weights
        found = np.bincount(data.target.values, weights, len(data.target.labels)).tolist()
        assert found == pytest.approx(node.weights, abs=1e-4)
        assert list(drawn.weights.values()) == node.weights
