"""An algorithm with its options: from a dataset to a rule set with counted evidence."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from marshmallow import ValidationError, fields, validate
from marshmallow.exceptions import SCHEMA

from dss.analysis.evidence import with_evidence
from dss.data.dataset import Column, Dataset
from dss.data.prepare import bin_numbers, fill_commonest
from dss.errors import DataError, OptionError, Problem
from dss.plugin.algorithms import Algorithm
from dss.plugin.declarations import rule_set
from dss.plugin.options import PreparationAndPruning, pruner, shared_options
from dss.plugin.registry import Registry, installed
from dss.rules.classes import class_named
from dss.rules.model import Rule, RuleSet
from dss.text import counted, fold, nearest
from dss.trees.arrays import Floats
from dss.trees.counting import recount
from dss.trees.to_rules import tree_to_rules
from dss.trees.tree import Tree

log = logging.getLogger("dss")

MOST_WEIGHT = 1e15
LARGEST_TARGET = 1e100

# These say how the work is done or shown, and change no rule.
_UNRECORDED = {"steps", "master", "task_rows"}
_COSTS = fields.Dict(values=fields.Float(validate=validate.Range(1e-6, 1e6)))


@dataclass(frozen=True)
class Learner:
    algorithm: Algorithm
    options: Mapping[str, Any]
    shared: Mapping[str, Any]
    costs: Mapping[str, float]
    registry: Registry

    @classmethod
    def named(cls, name: str, options: Mapping[str, Any], registry: Registry | None = None) -> Learner:
        """`options` are the algorithm's own, the shared ones, and `cost`, which maps classes to costs."""
        registry, options = registry or installed(), dict(options)
        algorithm, costs = registry.algorithm(name), _costs(options.pop("cost", None) or {})
        own, shared = algorithm.options(), shared_options(algorithm)
        known = [*own.fields, *shared.fields]
        problems = [_unknown_option(key, name, known, registry) for key in options if key not in known]
        loaded = []
        for schema in (own, shared):
            try:
                loaded.append(schema.load({key: value for key, value in options.items() if key in schema.fields}))
            except ValidationError as error:
                problems += [_bad_option(key, options, text) for key, text in error.messages_dict.items()]
        if problems:
            raise OptionError(*problems)
        return cls(algorithm, loaded[0], PreparationAndPruning().load({}) | loaded[1], costs, registry)

    def fit(self, data: Dataset) -> tuple[RuleSet, Tree | None]:
        self.check_target(data)
        if not 0 < data.weights.sum() <= MOST_WEIGHT:
            message = f"the rows' weights add up to {data.weights.sum():g}"
            raise DataError(
                Problem("bad-weights", message, f"Scale them to a total above 0 and up to {MOST_WEIGHT:g}.")
            )
        if data.target.kind.ordered and np.abs(data.target.values).max() > LARGEST_TARGET:
            message = f'"{data.target.name}" has a value past {LARGEST_TARGET:g}, whose square cannot be summed'
            raise DataError(
                Problem("bad-target", message, "Scale the column, or name a marker for gaps with --missing.")
            )
        costs = class_costs(self.costs, data.target)
        prepared = fill_commonest(data) if self.shared["fill"] else data
        if self.shared["bins"]:
            prepared = bin_numbers(prepared, self.shared["bins"])
        model = self._learn_with_costs(prepared, costs) if costs else self._learn(prepared)
        if self.options.get("steps") and not (isinstance(model, Tree) and model.steps):
            log.warning("%s has no steps to show, since its result does not come from the grower", self.algorithm.name)
        ruleset = _written(data, model, costs)
        if len(ruleset.rules) == 1 and (data.weights != 1).any():
            total = f"{data.weights.sum():.6g} cases in {counted(len(data), 'row')}"
            log.warning("no test has enough cases behind it; weights count as cases, and these make %s", total)
        return (ruleset, model) if isinstance(model, Tree) else (with_evidence(ruleset, data), None)

    def fit_elsewhere(
        self, declared: Dataset, totals: Floats, learn: Callable[[Floats | None], Tree]
    ) -> tuple[RuleSet, Tree]:
        """For rows that are not here, with these `totals` by class. `learn` is given any weights for the classes."""
        costs = class_costs(self.costs, declared.target)
        factors = _cost_factors(costs, declared.target, totals)
        tree = _without_costs(learn(factors), factors) if costs else learn(None)
        return _written(declared, tree, costs), tree

    def check_target(self, data: Dataset) -> None:
        if data.target.kind.ordered and not self.algorithm.regression:
            raise DataError(self._needs_classes(data))

    def describe(self) -> str:
        """The name, with the options that shape the rules and are not at their defaults."""
        defaults = self.algorithm.options().fields | shared_options(self.algorithm).fields
        given = {**self.shared, **self.options}
        recorded = (given.keys() & defaults.keys()) - _UNRECORDED
        changed = {key: given[key] for key in recorded if given[key] != defaults[key].load_default}
        settings = [f"{key}={json.dumps(value, default=str)}" for key, value in sorted(changed.items())]
        return f"{self.algorithm.name} ({', '.join(settings) or 'default options'})"

    def _learn(self, data: Dataset) -> Tree | RuleSet:
        prune = pruner(self.shared)
        return prune(data, self._tree) if prune else self._run(data)

    def _tree(self, data: Dataset) -> Tree:
        if isinstance(model := self._run(data), Tree):
            return model
        raise OptionError(Problem("bad-option", f"{self.algorithm.name} makes no tree to prune", "Leave out --prune."))

    def _run(self, data: Dataset) -> Tree | RuleSet:
        model = self.algorithm.learn(data, self.options)
        if isinstance(model, Tree) and not model.root.weights:
            recount(model, data)
        return model

    def _learn_with_costs(self, data: Dataset, costs: Mapping[str, float]) -> Tree | RuleSet:
        """The algorithm sees each case weighted by the cost of missing it (Ting, 2002), and the evidence does not."""
        totals = np.bincount(data.target.values, data.weights, len(data.target.labels)).astype(float)
        factors = _cost_factors(costs, data.target, totals)
        model = self._learn(replace(data, weights=data.weights * factors[data.target.values]))
        return model if isinstance(model, RuleSet) else _without_costs(model, factors)

    def _needs_classes(self, data: Dataset) -> Problem:
        name = data.target.name
        able = [offer.item.name for offer in self.registry.algorithms.values() if offer.item.regression]
        return Problem(
            "continuous-target",
            f'the target "{name}" is a continuous number, and {self.algorithm.name} learns classes',
            f"To predict the number, use --algorithm {' or '.join(able)}. "
            f'Otherwise choose another column with --target or, if each value is a class, add --type "{name}=label".',
        )


def _cost_factors(costs: Mapping[str, float], target: Column, totals: Floats) -> Floats:
    """The total weight stays the same, so that least sizes and confidence limits keep their meaning."""
    by_class = np.array([costs.get(label, 1.0) for label in target.labels])
    factors: Floats = by_class * float(totals.sum() / (totals @ by_class or 1) or 1)
    return factors


def _without_costs(tree: Tree, factors: Floats) -> Tree:
    for node in tree.nodes():
        node.weights = (node.weights / factors).tolist()
    return replace(tree, costs=tuple(factors.tolist()))


def _written(data: Dataset, model: Tree | RuleSet, costs: dict[str, float]) -> RuleSet:
    log.info("writing the rules")
    ruleset = rule_set(data, tree_to_rules(model) if isinstance(model, Tree) else _named(model.rules))
    return replace(ruleset, target=replace(ruleset.target, costs=costs))


def _named(rules: Sequence[Rule]) -> list[Rule]:
    taken = {fold(rule.name) for rule in rules if rule.name}
    free = (name for number in count(1) if (name := f"r{number}") not in taken)
    return [rule if rule.name or rule.otherwise else replace(rule, name=next(free)) for rule in rules]


def class_costs(costs: Mapping[str, float], target: Column) -> dict[str, float]:
    """`costs` with each class spelt, and in the order, as the target has it."""
    found = {class_named(name, target.name, target.labels): cost for name, cost in costs.items()}
    return {label: found[label] for label in target.labels if label in found}


def _costs(given: Any) -> dict[str, float]:
    try:
        return _COSTS.deserialize(
            {str(key): cost for key, cost in given.items()} if isinstance(given, Mapping) else given
        )
    except ValidationError:
        shown = ", ".join(f"{key}={cost}" for key, cost in given.items()) if isinstance(given, Mapping) else given
        hint = 'Give a class a number from 0.000001 to 1000000, as in --cost Yes=5 or cost={"Yes": 5}.'
        raise OptionError(Problem("bad-option", f"the costs cannot be {shown}", hint)) from None


def _unknown_option(key: str, algorithm: str, known: list[str], registry: Registry) -> Problem:
    others = [name for name, offer in registry.algorithms.items() if key in offer.item.options().fields]
    if key == "steps":
        return Problem("no-steps", f"{algorithm} has no steps to show", f"Leave them out, or use {', '.join(others)}.")
    close = nearest(key, known)
    hint = f"It belongs to {', '.join(others)}. " if others else f"Did you mean {close}? " if close else ""
    return Problem("unknown-option", f'{algorithm} has no option "{key}"', f"{hint}{algorithm} has {', '.join(known)}.")


def _bad_option(key: str, options: Mapping[str, Any], messages: Any) -> Problem:
    what = f"{key} cannot be {options[key]!r}" if key in options else f"the option {key} is needed"
    what = "the options do not fit together" if key == SCHEMA else what
    return Problem("bad-option", what, " ".join(map(str, messages)))
