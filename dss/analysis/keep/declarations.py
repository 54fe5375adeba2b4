"""Reconciles the declarations of an old rule file with those of a new table."""

import logging
import shlex
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.data.habits import Habits
from dss.data.labels import Declared
from dss.data.options import TYPES
from dss.engine.wording import listed, quoted
from dss.errors import DataError, Problem
from dss.rules.conditions import tested_inputs
from dss.rules.model import Input, RuleSet, Target
from dss.rules.scope import HOLDS
from dss.rules.values import Kind
from dss.text import NameIndex, counted

log = logging.getLogger("dss")

_TYPE_NAMES = {kind: name for name, kind in TYPES.items()} | {Kind.INTEGER: "number"}


def conformed(data: Dataset, old: RuleSet, wanted: Iterable[str]) -> Dataset:
    """`data` with names and labels spelt as `old` has them. Raises DataError for each type that conflicts.

    An input gets the old labels that the table lacks too, so that the new rules leave no gap for them.
    A column that was left out before stays out unless it is `wanted`: it may give the answer away.
    """
    if NameIndex([old.target.name]).find(data.target.name) is None:
        message = f"these rules decide {quoted(old.target.name)}, and not {quoted(data.target.name)}"
        hint = "Leave out --target or, for another target, learn into a new file without --keep."
        raise DataError(Problem("changed-target", message, hint, old.source, old.target.line))
    declared, index = {each.name: each for each in old.inputs}, NameIndex(each.name for each in old.inputs)
    names, idle = _respelt(data.names, map(index.find, data.names)), _left_out(old)
    unwanted = idle.difference(map(index.find, wanted))
    inputs = [replace(each, name=names[each.name]) for each in data.inputs if names[each.name] not in unwanted]
    target = replace(data.target, name=old.target.name)
    pairs = [(each, declared[each.name]) for each in inputs if each.name in declared and each.name not in idle]
    conflicts = [*(_conflict(*pair, old.source) for pair in pairs), _conflict(target, old.target, old.source)]
    if any(conflicts):
        raise DataError(*filter(None, conflicts))
    for column, before in pairs:
        _report_invalid(column, before)
    used = [names[column.name] for column in data.inputs]
    _report("left out %s, as before; --use brings a column back", [name for name in used if name in unwanted])
    _report("learning from %s too; --ignore leaves a column out", [name for name in used if name not in declared])
    _report("kept %s, though the table has no such column", [name for name in declared if name not in names.values()])
    labels = {name: each.labels for name, each in declared.items()}
    unlabelled = (replace(column, name=names[column.name]) for column in data.unlabelled)
    return replace(
        data,
        names=tuple(names.values()),
        inputs=tuple(_relabelled(column, labels.get(column.name, ()), complete=True) for column in inputs),
        target=_relabelled(target, old.target.labels, complete=False),
        unlabelled=tuple(column for column in unlabelled if column.name not in unwanted),
    )


def check_units(old: RuleSet, habits: Habits) -> None:
    """A kept threshold, range or test would mean something else in another unit."""
    for name, unit in Habits.of(old).units.items():
        if habits.units.get(name, unit).casefold() != unit.casefold():
            message = f"{quoted(name)} is in {unit} here, but in {habits.units[name]} in the table"
            raise DataError(Problem("type-conflict", message, "Convert the column's cells.", old.source))


def kept_inputs(old: RuleSet, new: RuleSet) -> tuple[Input, ...]:
    """`new` was learned from conformed data. Every old input stays, since callers may still send it."""
    fresh, idle = {each.name: each for each in new.inputs}, _left_out(old)
    inputs = []
    for before in old.inputs:
        after = fresh.pop(before.name, before)
        if before.name in idle:
            inputs.append(replace(before, kind=after.kind, labels=after.labels, open=after.open))
        else:
            inputs.append(replace(before, labels=_all_labels(before, after)) if before.kind is Kind.LABELS else before)
    return (*inputs, *fresh.values())


def kept_target(old: Target, new: Target) -> Target:
    return replace(old, labels=_all_labels(old, new), costs={**old.costs, **new.costs})


def _all_labels(old: Input | Target, new: Input | Target) -> tuple[str, ...]:
    labels = tuple(dict.fromkeys(old.labels + new.labels))
    if not old.open and (added := labels[len(old.labels) :]):
        log.warning("added %s to the labels of %s", listed([*map(quoted, added)], most=6), quoted(old.name))
    return labels


def _left_out(old: RuleSet) -> set[str]:
    """The inputs that are TEXT only because the learner did not use them."""
    used = {name for rule in old.rules for name in tested_inputs(rule.condition)}
    used.update(name for test in old.tests for name in test.given)
    return {each.name for each in old.inputs if each.kind is Kind.TEXT and each.default is None} - used


def _respelt(texts: Iterable[str], matches: Iterable[str | None]) -> dict[str, str]:
    """Each text's match, unless another text has that spelling or has taken it."""
    spellings = {text: text for text in texts}
    taken = set(spellings)
    for text, match in zip(list(spellings), matches, strict=True):
        if match is not None and match not in taken:
            spellings[text] = match
            taken.add(match)
    return spellings


def _relabelled(column: Column, old: tuple[str, ...], *, complete: bool) -> Column:
    if column.kind is not Kind.LABELS or not old:
        return column
    labels = [*_respelt(column.labels, map(Declared(old).spelling, column.labels)).values()]
    return replace(column, labels=tuple(dict.fromkeys([*labels, *old] if complete else labels)))


def _conflict(column: Column, declared: Input | Target, source: str | None) -> Problem | None:
    kinds = declared.kind, column.kind
    if declared.kind is column.kind or kinds == (Kind.TEXT, Kind.LABELS):
        return None
    if kinds == (Kind.INTEGER, Kind.NUMBER):
        if not (np.floor(column.values) < column.values).any():
            return None
        message = f"{quoted(column.name)} is declared INTEGER, but the table has fractions"
        return Problem("type-conflict", message, "Declare it NUMBER, or round the column.", source, declared.line)
    message = f"{quoted(column.name)} takes {HOLDS[declared.kind]} here, but {HOLDS[column.kind]} in the table"
    option = shlex.quote(f"{column.name}={_TYPE_NAMES[declared.kind].replace('text', 'label')}")
    hint = f"Read the column with --type {option}, or change the declaration."
    return Problem("type-conflict", message, hint, source, declared.line)


def _report(message: str, names: list[str]) -> None:
    if names:
        log.warning(message, listed([*map(quoted, names)], most=6))


def _report_invalid(column: Column, declared: Input) -> None:
    low, high = -np.inf if declared.low is None else declared.low, np.inf if declared.high is None else declared.high
    if column.kind.ordered and (rows := int(((column.values < low) | (column.values > high)).sum())):
        log.warning("%s is outside its declared range in %s of the table", quoted(column.name), counted(rows, "row"))
