"""From a table to a rule file: read, prepare, run an algorithm, declare, print."""

import hashlib
import json
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from marshmallow import Schema, ValidationError, validate
from marshmallow import fields as schema_fields

from dss.api import Rules
from dss.data.dataset import Dataset
from dss.data.prepare import bin_numbers, fill_commonest
from dss.data.reading import ReadOptions, read_dataset
from dss.errors import DataError, OptionError, Problem
from dss.plugin.algorithms import Algorithm, bins_field
from dss.plugin.registry import Registry, installed
from dss.provenance import with_checksum
from dss.rules.model import Input, RuleSet, Target
from dss.rules.printer import format_ruleset
from dss.rules.values import Kind
from dss.text import counted, nearest
from dss.trees.to_rules import tree_to_rules
from dss.trees.tree import Tree

log = logging.getLogger("dss")


class Preparation(Schema):
    """The options that work with any algorithm, unless it has its own of the same name."""

    fill = schema_fields.String(load_default=None, validate=validate.OneOf(["commonest"]))
    bins = bins_field(None)


@dataclass(frozen=True)
class Learner:
    """An algorithm with checked options."""

    algorithm: Algorithm
    options: Mapping[str, Any]
    preparation: Mapping[str, Any]
    registry: Registry

    @classmethod
    def named(cls, name: str, options: Mapping[str, Any], registry: Registry | None = None) -> "Learner":
        registry = registry or installed()
        algorithm = registry.algorithm(name)
        own = algorithm.options()
        shared = Preparation(exclude=[key for key in Preparation().fields if key in own.fields])
        known = [*own.fields, *shared.fields]
        problems = [_unknown_option(key, name, known) for key in options if key not in known]
        loaded = []
        for schema in (own, shared):
            try:
                loaded.append(schema.load({key: value for key, value in options.items() if key in schema.fields}))
            except ValidationError as error:
                problems += [_bad_option(key, options, text) for key, text in error.messages_dict.items()]
        if problems:
            raise OptionError(*problems)
        return cls(algorithm, loaded[0], loaded[1], registry)

    def fit(self, data: Dataset) -> tuple[RuleSet, Tree]:
        if data.target.kind.ordered and not self.algorithm.regression:
            raise DataError(self._needs_classes(data))
        prepared = fill_commonest(data) if self.preparation.get("fill") else data
        if self.preparation.get("bins"):
            prepared = bin_numbers(prepared, self.preparation["bins"])
        tree = self.algorithm.learn(prepared, self.options)
        log.info("writing the rules")
        target = Target(data.target.name, data.target.kind, data.target.labels)
        return RuleSet(target.name, _declarations(data), target, tree_to_rules(tree)), tree

    def describe(self) -> str:
        given = {key: value for key, value in {**self.options, **self.preparation}.items() if value is not None}
        settings = [f"{key}={json.dumps(value, default=str)}" for key, value in sorted(given.items())]
        return self.algorithm.name + (f" ({', '.join(settings)})" if settings else "")

    def _needs_classes(self, data: Dataset) -> Problem:
        name = data.target.name
        able = [offer.item.name for offer in self.registry.algorithms.values() if offer.item.regression]
        predict = f"To predict the number, use --algorithm {' or '.join(able)}. " if able else ""
        return Problem(
            "continuous-target",
            f'the target "{name}" is a continuous number, and {self.algorithm.name} learns classes',
            f'{predict}Choose another column with --target or, if each value is a class, add --type "{name}=label".',
        )


@dataclass(frozen=True)
class Learned:
    rules: Rules
    tree: Tree
    data: Dataset
    rows: int
    seconds: dict[str, float]


def learn(data: Any, *, algorithm: str = "c45", **options: Any) -> Rules:
    """Learns rules from a file, a pandas, Polars or Arrow table, or a list of dicts.

    `options` are those of reading, such as `target` and `ignore`, and the algorithm's own.
    """
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    return learn_from(data, ReadOptions(**reading), Learner.named(algorithm, options)).rules


def learn_from(source: Any, reading: ReadOptions, learner: Learner) -> Learned:
    started = time.perf_counter()
    log.info("reading the table")
    table = read_dataset(source, reading, learner.registry)
    for notice in table.notices:
        log.warning("%s", notice)
    data, loaded = table.dataset, time.perf_counter()
    ruleset, tree = learner.fit(data)
    fitted = time.perf_counter()

    origin = f"Learned by {learner.describe()} from {counted(len(data), 'row')}, hash {_fingerprint(data)}"
    text = with_checksum(format_ruleset(replace(ruleset, comments=(origin,))))
    ruleset = replace(ruleset, comments=tuple(line[2:] for line in text.split("\n", 2)[:2]))
    seconds = {"load": loaded - started, "fit": fitted - loaded, "write": time.perf_counter() - fitted}
    return Learned(Rules(text, ruleset, data.name), tree, data, table.rows, seconds)


def _declarations(data: Dataset) -> tuple[Input, ...]:
    """Open sets and no ranges, since the next case may lie outside the table. A column left out shows no values."""
    used = {
        column.name: Input(column.name, column.kind, column.labels, open=column.kind is Kind.LABELS)
        for column in data.inputs
        if column.kind.ordered or column.labels
    }
    return tuple(used.get(name) or Input(name, Kind.TEXT) for name in data.names)


def _fingerprint(data: Dataset) -> str:
    """A hash of the typed table, so that it does not depend on how the file was saved."""
    digest = hashlib.sha256(np.ascontiguousarray(data.weights).data)
    for column in (*data.inputs, data.target):
        digest.update(json.dumps([column.name, column.kind, column.labels]).encode())
        digest.update(np.ascontiguousarray(column.values).data)
    return digest.hexdigest()[:12]


def _unknown_option(key: str, algorithm: str, known: list[str]) -> Problem:
    close = nearest(key, known)
    hint = (f"Did you mean {close}? " if close else "") + f"Its options are {', '.join(known)}."
    return Problem("unknown-option", f'{algorithm} has no option "{key}"', hint)


def _bad_option(key: str, options: Mapping[str, Any], messages: Any) -> Problem:
    what = f"{key} cannot be {options[key]!r}" if key in options else "the options do not fit together"
    return Problem("bad-option", what, " ".join(map(str, messages)))
