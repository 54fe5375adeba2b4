"""C4.5rules (Quinlan, 1993, chapter 5): the paths of an unpruned tree, simplified, sifted and put in order."""

import logging
from dataclasses import replace

from marshmallow import Schema, fields, validate

from dss.plugin.algorithms import (
    ALWAYS,
    Algorithm,
    Dataset,
    Options,
    Pessimistic,
    Rule,
    RuleSet,
    build_tree,
    min_cases_option,
    option,
    rule_set,
    stratified_sample,
)
from dss_plugins.algorithms.c45 import J48
from dss_plugins.algorithms.c45rules.cases import Cases
from dss_plugins.algorithms.c45rules.conditions import paths, telling_gaps, written
from dss_plugins.algorithms.c45rules.ordering import decision_list
from dss_plugins.algorithms.c45rules.selection import best_subset
from dss_plugins.algorithms.c45rules.simplifying import candidates

log = logging.getLogger("dss")


class C45RulesOptions(Schema):
    confidence = option(fields.Float, 0.25, "up to 0.5; lower drops more conditions", validate.Range(1e-9, 0.5))
    min_cases = min_cases_option(2)
    sample = option(fields.Integer, 100_000, "the most rows to draw rules from", validate.Range(10))


def learn(data: Dataset, options: Options) -> RuleSet:
    # Every path is tried on every row, and paths multiply with rows, so the work grows as their square.
    sample = data
    if len(data) > options["sample"]:
        rows = f"{options['sample']:,}"
        log.warning("c45rules draws its rules from a sample of %s rows; --set sample=N changes that", rows)
        sample = data.take(stratified_sample(data, options["sample"] / len(data), 1))
    cases, limits = Cases(sample), Pessimistic(options["confidence"]).settings(data)
    leaves = paths(build_tree(sample, replace(J48, min_cases=options["min_cases"])))
    chosen = {}
    for label in sorted(leaves):
        log.info("simplifying the rules for %s", data.target.labels[label])
        if rules := best_subset(candidates(cases, label, leaves[label], limits), cases):
            chosen[label] = rules
    ordered, default = decision_list(chosen, cases)
    classes, guarded = data.target.labels, telling_gaps(data)
    listed = [Rule(written(rule.tests, guarded), classes[rule.label]) for rule in ordered]
    return rule_set(data, [*listed, Rule(ALWAYS, classes[default], otherwise=True)])


C45RULES = Algorithm(
    "c45rules", "The c45 tree's rules, simplified into a short ordered list.", learn, C45RulesOptions, trees=False
)
