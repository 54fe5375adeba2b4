"""C4.5 (Quinlan, 1993), giving the same tree as Weka's J48."""

from marshmallow import fields

from dss.plugin.algorithms import (
    Algorithm,
    Dataset,
    Growth,
    Options,
    Tree,
    TreeOptions,
    learn_tree,
    min_cases_option,
    option,
    prune_option,
)

J48 = Growth(choice="gain ratio", corrections=True, collapse=True, min_cases=2)
TEXTBOOK = Growth(choice="gain ratio")


class C45Options(TreeOptions):
    prune = prune_option("pessimistic")
    min_cases = min_cases_option(None, "; 2 unless textbook")
    textbook = option(fields.Boolean, False, "plain gain ratio with midpoints, as worked by hand")


def learn(data: Dataset, options: Options) -> Tree:
    return learn_tree(data, options, TEXTBOOK if options["textbook"] else J48)


C45 = Algorithm("c45", "Gain ratio, thresholds, missing values and pruning; the same tree as J48.", learn, C45Options)
