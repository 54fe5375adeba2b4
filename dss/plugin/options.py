"""The options that tree algorithms share, and the parts that they select."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from marshmallow import Schema, ValidationError, fields, validate

from dss.data.dataset import Dataset
from dss.errors import OptionError, Problem
from dss.plugin.schemas import Options, option
from dss.text import NameIndex, nearest
from dss.trees.building import build_tree
from dss.trees.pruners import Pessimistic, ReducedError, laplace, mdl
from dss.trees.settings import Growth, Pruner
from dss.trees.tree import Tree
from dss.trees.weakest_link import CostComplexity

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm

MAX_BINS = 1_000
MAX_STEPS = 1_000
_CODES = validate.Range(2, 30_000)

PRUNERS: dict[str, Callable[[Options], Pruner | None]] = {
    "none": lambda _: None,
    "pessimistic": lambda options: Pessimistic(options["confidence"], options["raising"]),
    "reduced-error": lambda options: ReducedError(options["holdout"], options["seed"] or 0),
    "cost-complexity": lambda options: CostComplexity(options["folds"], options["seed"] or 0),
    "mdl": lambda _: mdl,
    "laplace": lambda _: laplace,
}


def bins_option(default: int | None) -> Any:
    return option(fields.Integer, default, "the most ranges for a numeric input", validate.Range(2, MAX_BINS))


def prune_option(default: str) -> Any:
    return option(fields.String, default, ", ".join(PRUNERS), validate.OneOf(list(PRUNERS)))


def min_cases_option(default: float | None, remark: str = "") -> Any:
    return option(fields.Float, default, f"the cases that two branches must each have{remark}", validate.Range(0))


class PruningOptions(Schema):
    prune = prune_option("none")
    confidence = option(fields.Float, 0.25, "pessimistic: up to 0.5; lower prunes more", validate.Range(1e-9, 0.5))
    raising = option(fields.Boolean, True, "pessimistic: whether a test may give way to its largest branch")
    holdout = option(fields.Float, 0.33, "reduced-error: the share of rows to prune by", validate.Range(0.01, 0.9))
    folds = option(fields.Integer, 10, "cost-complexity: the folds that choose how far", validate.Range(2, 100))
    seed = option(fields.Integer, None, "for whatever is drawn at random", validate.Range(0, 2**32 - 1))


class TreeOptions(PruningOptions):
    """What `learn_tree` reads. An algorithm's own schema extends it."""

    min_cases = min_cases_option(0)
    max_depth = option(fields.Integer, None, "the most tests on a path", validate.Range(0, 2**31))
    min_gain = option(fields.Float, 0, "the least gain worth a test", validate.Range(0))
    purity = option(fields.Float, 1, "the share of one class that makes a leaf", validate.Range(0, 1))
    steps = option(fields.Integer, 0, "how many nodes keep their working", validate.Range(0, MAX_STEPS))


class SparkOptions(TreeOptions):
    """What an algorithm that grows `on_spark` reads."""

    master = option(fields.String, None, "the Spark to read Parquet with, such as local[*] or spark://HOST:7077")
    max_values = option(fields.Integer, 10_000, "on Spark: a column is exact up to this many values", _CODES)
    quantiles = option(fields.Integer, 1_000, "on Spark: the ranges for a column with more values", _CODES)
    task_rows = option(fields.Integer, None, "on Spark: one task finishes a node of this many rows", validate.Range(1))


class Preparation(Schema):
    fill = option(fields.String, None, "what stands in for a missing value", validate.OneOf(["commonest"]))
    bins = bins_option(None)


class PreparationAndPruning(Preparation, PruningOptions):
    pass


def shared_options(algorithm: Algorithm) -> Schema:
    """The options that dss adds to an algorithm which does not have them itself."""
    own = algorithm.options().fields
    schema = PreparationAndPruning if algorithm.trees and "prune" not in own else Preparation
    return schema(exclude=[key for key in schema().fields if key in own])


def pruner(options: Options) -> Pruner | None:
    return PRUNERS[options["prune"]](options)


def learn_tree(data: Dataset, options: Options, growth: Growth, own_pruner: Pruner | None = None) -> Tree:
    """Grows and prunes as the user's `TreeOptions` say. `own_pruner` acts unless they name another."""
    return build_tree(data, with_stopping(growth, options), pruner(options) or own_pruner)


def with_stopping(growth: Growth, options: Options) -> Growth:
    stopping = {name: options[name] for name in ("min_cases", "max_depth", "min_gain", "purity", "steps")}
    return replace(growth, **{name: value for name, value in stopping.items() if value is not None})


class Names(fields.Field[list[str]]):
    """A list of names, which on the command line are separated by commas."""

    def _deserialize(self, value: Any, attr: str | None, data: Options | None, **kwargs: Any) -> list[str]:
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise ValidationError("Not a list of names.")
        return list(names)


def input_named(data: Dataset, name: str) -> str:
    """The name of the input that a user means by `name`."""
    names = [column.name for column in data.inputs]
    if found := NameIndex(names).find(name):
        return found
    close = nearest(name, names)
    hint = f'Did you mean "{close}"?' if close else "`dss inspect` lists the inputs that are used."
    raise OptionError(Problem("unknown-input", f'there is no input "{name}" to learn from', hint))
