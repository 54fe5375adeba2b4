"""What an algorithm plugin builds on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from dss.data.dataset import Column, Dataset
from dss.data.prepare import bin_numbers, fill_commonest
from dss.errors import OptionError, Problem
from dss.text import NameIndex, nearest
from dss.trees.building import Growth, Pessimistic, build_tree
from dss.trees.tree import Node, Tree

__all__ = [
    "Algorithm",
    "Column",
    "Dataset",
    "Growth",
    "Names",
    "Node",
    "Pessimistic",
    "PruningOptions",
    "Tree",
    "bin_numbers",
    "bins_field",
    "build_tree",
    "fill_commonest",
    "input_named",
    "prune_field",
    "pruner",
]

MAX_BINS = 1000


@dataclass(frozen=True)
class Algorithm:
    """`learn` takes a dataset and the options, as loaded by the schema `options`.

    A `regression` algorithm takes a numeric target as well as classes.
    """

    name: str
    description: str
    learn: Callable[[Dataset, Mapping[str, Any]], Tree]
    options: type[Schema] = Schema
    regression: bool = False


class Names(fields.Field[list[str]]):
    """A list of names, which on the command line are separated by commas."""

    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **kwargs: Any) -> list[str]:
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


def bins_field(default: int | None) -> fields.Integer:
    meaning = {"description": "the most ranges that a numeric input is binned into"}
    return fields.Integer(load_default=default, validate=validate.Range(2, MAX_BINS), metadata=meaning)


def prune_field(default: str) -> fields.String:
    methods = ["none", "pessimistic"]
    meaning = {"description": f"how to prune: {', '.join(methods)}"}
    return fields.String(load_default=default, validate=validate.OneOf(methods), metadata=meaning)


class PruningOptions(Schema):
    """The options of every tree algorithm that can prune. `pruner` reads them."""

    prune = prune_field("none")
    confidence = fields.Float(
        load_default=0.25,
        validate=validate.Range(1e-9, 0.5),
        metadata={"description": "for pessimistic pruning, up to 0.5; a lower one prunes more"},
    )
    raising = fields.Boolean(
        load_default=True,
        metadata={"description": "whether pessimistic pruning may replace a test by its largest branch"},
    )


def pruner(options: Mapping[str, Any]) -> Pessimistic | None:
    return Pessimistic(options["confidence"], options["raising"]) if options["prune"] == "pessimistic" else None
