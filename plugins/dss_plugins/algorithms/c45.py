"""C4.5 (Quinlan, 1993), giving the same tree as Weka's J48."""

from collections.abc import Mapping
from typing import Any

from marshmallow import fields, validate

from dss.plugin.algorithms import Algorithm, Dataset, Growth, PruningOptions, Tree, build_tree, prune_field, pruner


class Options(PruningOptions):
    prune = prune_field("pessimistic")
    min_cases = fields.Float(
        load_default=2.0,
        validate=validate.Range(0, min_inclusive=False),
        metadata={"description": "the weight of cases that two branches of a test must have"},
    )


def learn(data: Dataset, options: Mapping[str, Any]) -> Tree:
    return build_tree(data, Growth("gain ratio", min_cases=options["min_cases"], collapse=True), pruner(options))


C45 = Algorithm("c45", "Gain ratio, thresholds, missing values and pruning; the same tree as J48.", learn, Options)
