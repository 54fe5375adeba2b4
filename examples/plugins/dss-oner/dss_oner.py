"""OneR (Holte, 1993): the rules on the one input that gets the most training cases right."""

import numpy as np
from marshmallow import Schema

import dss
from dss.plugin.algorithms import ALWAYS, Algorithm, Compare, Rule, bin_numbers, bins_option, from_number, rule_set


class Options(Schema):
    bins = bins_option(6)


def rules_on(column, data):
    """A rule for each value of the column, and the weight of the cases that they get right."""
    rules, right = [], 0.0
    values = np.unique(column.values[~column.missing()])
    for value in values:
        rows = column.values == value
        weights = np.bincount(data.target.values[rows], data.weights[rows])
        if not column.kind.ordered:
            condition = Compare(column.name, "=", column.labels[value])
        elif value == values[-1] and len(values) > 1:
            condition = Compare(column.name, ">", from_number(column.kind, values[-2]))
        else:
            condition = Compare(column.name, "<=", from_number(column.kind, value))
        rules.append(Rule(condition, data.target.labels[weights.argmax()]))
        right += weights.max()
    return rules, right


def learn(data, options):
    binned = bin_numbers(data, options["bins"])
    rules, _ = max((rules_on(column, binned) for column in binned.inputs), key=lambda found: found[1], default=([], 0))
    commonest = data.target.labels[np.bincount(data.target.values, data.weights).argmax()]
    return rule_set(data, [*rules, Rule(ALWAYS, commonest, otherwise=True)])


ALGORITHM = Algorithm("oner", "The rules on the single best input.", learn, Options, trees=False)


@dss.hookimpl
def register_algorithms():
    return [ALGORITHM]
