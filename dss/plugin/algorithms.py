"""What an algorithm plugin builds on."""

from collections.abc import Callable
from dataclasses import dataclass

from marshmallow import Schema

from dss.data.dataset import Column, Dataset
from dss.data.folds import stratified_folds, stratified_sample
from dss.data.prepare import bin_numbers, fill_commonest
from dss.plugin.declarations import rule_set
from dss.plugin.options import (
    Names,
    SparkOptions,
    TreeOptions,
    bins_option,
    input_named,
    learn_tree,
    min_cases_option,
    prune_option,
)
from dss.plugin.schemas import Options, option, require_schema
from dss.rules.conditions import ALWAYS, Between, Compare, Condition, Member, Missing, Or, all_of
from dss.rules.model import Rule, RuleSet
from dss.rules.values import from_number
from dss.trees.building import build_tree
from dss.trees.counting import errors_saved
from dss.trees.pessimistic import Pessimism, error_limit
from dss.trees.pruners import Pessimistic, prune_upward
from dss.trees.settings import Grow, Growth, Pruner
from dss.trees.to_rules import in_range
from dss.trees.tree import Node, Tree
from dss.trees.weakest_link import prune_globally

__all__ = [
    "ALWAYS",
    "Algorithm",
    "Between",
    "Column",
    "Compare",
    "Condition",
    "Dataset",
    "Grow",
    "Growth",
    "Member",
    "Missing",
    "Names",
    "Node",
    "Options",
    "Or",
    "Pessimism",
    "Pessimistic",
    "Pruner",
    "Rule",
    "RuleSet",
    "SparkOptions",
    "Tree",
    "TreeOptions",
    "all_of",
    "bin_numbers",
    "bins_option",
    "build_tree",
    "error_limit",
    "errors_saved",
    "fill_commonest",
    "from_number",
    "in_range",
    "input_named",
    "learn_tree",
    "min_cases_option",
    "option",
    "prune_globally",
    "prune_option",
    "prune_upward",
    "rule_set",
    "stratified_folds",
    "stratified_sample",
]


@dataclass(frozen=True)
class Algorithm:
    """`learn` takes a dataset and the options, as loaded by the schema `options`.

    A `regression` algorithm takes a numeric target as well as classes. One that returns a `RuleSet` has no `trees`.
    `on_spark` is how Spark grows the same tree, from a table that `learn` could not be handed.
    """

    name: str
    description: str
    learn: Callable[[Dataset, Options], Tree | RuleSet]
    options: type[Schema] = Schema
    regression: bool = False
    trees: bool = True
    on_spark: Growth | None = None

    def __post_init__(self) -> None:
        require_schema(self.name, self.options)
        by_counts = [Growth(measure="gini", labels="two groups"), Growth(measure="entropy", labels="two groups")]
        if self.on_spark and not (self.on_spark in by_counts and issubclass(self.options, SparkOptions)):
            raise TypeError(f'on Spark, {self.name} needs SparkOptions, and "two groups" by "gini" or "entropy" alone')
