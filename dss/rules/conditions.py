"""Conditions: tests of one input against constants, joined by NOT, AND and OR."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dss.rules.values import Ordered, Value

Operator = Literal["=", "!=", "<", "<=", ">", ">="]
OPPOSITE: dict[str, Operator] = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True, slots=True)
class Compare:
    input: str
    operator: Operator
    value: Value


@dataclass(frozen=True, slots=True)
class Between:
    """`low < input < high`, where a closed end has `<=`."""

    input: str
    low: Ordered
    high: Ordered
    low_closed: bool
    high_closed: bool


@dataclass(frozen=True, slots=True)
class Member:
    """`input IN (values)`, or `NOT IN`."""

    input: str
    values: tuple[Value, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Missing:
    """`input IS MISSING`, or `IS NOT MISSING`."""

    input: str
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Not:
    operand: Condition


@dataclass(frozen=True, slots=True)
class And:
    """With no operands, this is `TRUE`. It never has exactly one: use `all_of`."""

    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Condition, ...]


Atom = Compare | Between | Member | Missing
Condition = Atom | Not | And | Or

ALWAYS = And(())


def all_of(conditions: Sequence[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else And(tuple(conditions))


def atoms(condition: Condition) -> Iterator[Atom]:
    """The tests of single inputs, in the order in which they are written."""
    pending = [condition]
    while pending:
        node = pending.pop()
        if isinstance(node, And | Or):
            pending.extend(reversed(node.operands))
        elif isinstance(node, Not):
            pending.append(node.operand)
        else:
            yield node


def tested_inputs(condition: Condition) -> list[str]:
    return list(dict.fromkeys(atom.input for atom in atoms(condition)))
