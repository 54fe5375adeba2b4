"""Statements as they were written, before any name is looked up, and the reductions that build them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dss.rules.limits import MAX_ITEMS, MAX_NESTING, MAX_OPERANDS
from dss.rules.mistakes import Mistake
from dss.rules.model import Span


class Token:
    """Lighter than Lark's own token, of which its parser reads only `type`."""

    __slots__ = ("start", "text", "type")

    def __init__(self, type: str, text: str, start: int) -> None:
        self.type = type
        self.text = text
        self.start = start

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Pair = tuple[Token, Token]


class AtomSyntax(NamedTuple):
    """`operator` is a comparison, [NOT] IN, IS [NOT] MISSING, or a range's two signs with a space between."""

    name: Token
    operator: str
    constants: Sequence[Token]


class JunctionSyntax(NamedTuple):
    operator: str
    operands: Sequence[AtomSyntax | JunctionSyntax]


ConditionSyntax = AtomSyntax | JunctionSyntax


class TypeSyntax(NamedTuple):
    first: Token
    labels: Sequence[Token] = ()
    open: bool = False
    low: Token | None = None
    high: Token | None = None


class EvidenceSyntax(NamedTuple):
    weights: Sequence[Pair]
    tag: Token | None
    span: Span


class FrameSyntax(NamedTuple):
    """RULESET with its title, or END."""

    keyword: Token
    title: Token | None


class InputSyntax(NamedTuple):
    keyword: Token
    name: Token
    type: TypeSyntax
    fixed: bool
    default: Token | None


class TargetSyntax(NamedTuple):
    keyword: Token
    name: Token
    type: TypeSyntax
    costs: Sequence[Pair]


class RuleSyntax(NamedTuple):
    keyword: Token
    name: Token | None
    condition: ConditionSyntax
    outcome: Pair
    because: Token | None
    evidence: EvidenceSyntax | None


class TestSyntax(NamedTuple):
    keyword: Token
    title: Token
    given: Sequence[Pair]
    expected: Pair | Token


StatementSyntax = FrameSyntax | InputSyntax | TargetSyntax | RuleSyntax | TestSyntax

_TRUE = JunctionSyntax("AND", ())
Parts = list[Any]


def too_deep(offset: int) -> Mistake:
    message = f"this condition is nested more than {MAX_NESTING} deep"
    return Mistake(offset, "limit", message, "Take out brackets and NOTs that add nothing, or split the rule.")


def after_end(offset: int) -> Mistake:
    hint = "END closes the whole file, and not a rule: move it to the bottom, or remove what follows it."
    return Mistake(offset, "misplaced", "only comments may follow END", hint)


def _extended(items: Parts, item: object, separator: Token) -> Parts:
    if len(items) >= MAX_ITEMS:
        raise Mistake(separator.start, "limit", f"this list has more than {MAX_ITEMS:,} items", "Shorten it.")
    if len(items) >= MAX_OPERANDS and separator.type in ("AND", "OR"):
        message = f"{separator.type} joins more than {MAX_OPERANDS:,} conditions here"
        raise Mistake(separator.start, "limit", message, "Join values with IN, or split the rule.")
    items.append(item)
    return items


def _condition(alternatives: Parts) -> Any:
    operands = [terms[0] if len(terms) == 1 else JunctionSyntax("AND", terms) for terms in alternatives]
    return operands[0] if len(operands) == 1 else JunctionSyntax("OR", operands)


class Reductions:
    """A method for each rule or alias of the grammar, given all its parts. It has no state, so threads share it."""

    def no_items(self, parts: Parts) -> Parts:
        return []

    def first_item(self, parts: Parts) -> Parts:
        return parts

    def next_item(self, parts: Parts) -> Parts:
        return _extended(parts[0], parts[2], parts[1])

    def next_statement(self, parts: Parts) -> Parts:
        return [*parts[0], parts[1]]

    def header(self, parts: Parts) -> FrameSyntax:
        return FrameSyntax(parts[0], parts[1])

    def end(self, parts: Parts) -> FrameSyntax:
        return FrameSyntax(parts[0], None)

    def input(self, parts: Parts) -> InputSyntax:
        return InputSyntax(parts[0], parts[1], parts[3], *parts[4])

    def target(self, parts: Parts) -> TargetSyntax:
        return TargetSyntax(parts[0], parts[1], parts[3], parts[5][0] if len(parts) > 4 else ())

    def rule(self, parts: Parts) -> RuleSyntax:
        return RuleSyntax(parts[0], parts[1] if len(parts) > 4 else None, _condition(parts[-3]), *parts[-1])

    def otherwise(self, parts: Parts) -> RuleSyntax:
        return RuleSyntax(parts[0], None, _TRUE, *parts[1])

    def test(self, parts: Parts) -> TestSyntax:
        return TestSyntax(parts[0], parts[1], parts[4] if len(parts) > 5 else (), parts[-1])

    def named_type(self, parts: Parts) -> TypeSyntax:
        low, high = parts[1] if len(parts) > 1 else (None, None)
        return TypeSyntax(parts[0], low=low, high=high)

    def label_set(self, parts: Parts) -> TypeSyntax:
        is_open = isinstance(parts[-2], Token) and parts[-2].type == "ELLIPSIS"
        return TypeSyntax(parts[0], parts[1] if isinstance(parts[1], list) else (), is_open)

    def range(self, parts: Parts) -> Parts:
        return [end if end.type == "SCALAR" else None for end in (parts[0], parts[-1])]

    def options(self, parts: Parts) -> tuple[bool, Token | None]:
        default = next((part for part in parts if part.type not in ("FIXED", "DEFAULT")), None)
        return any(part.type == "FIXED" for part in parts), default

    def compare(self, parts: Parts) -> AtomSyntax:
        return AtomSyntax(parts[0], parts[1].text, parts[2:])

    def between(self, parts: Parts) -> AtomSyntax:
        return AtomSyntax(parts[2], f"{parts[1].text} {parts[3].text}", parts[::4])

    def member(self, parts: Parts) -> AtomSyntax:
        if parts[1].type == "NOT":
            return AtomSyntax(parts[0], "NOT IN", parts[4])
        return AtomSyntax(parts[0], "IN", parts[3])

    def missing(self, parts: Parts) -> AtomSyntax:
        return AtomSyntax(parts[0], "IS NOT MISSING" if len(parts) > 3 else "IS MISSING", ())

    def always(self, parts: Parts) -> JunctionSyntax:
        return _TRUE

    def negation(self, parts: Parts) -> JunctionSyntax:
        return JunctionSyntax("NOT", parts[1:])

    def bracketed(self, parts: Parts) -> Any:
        return _condition(parts[1])

    def outcome(self, parts: Parts) -> tuple[Pair, Token | None, EvidenceSyntax | None]:
        because = evidence = None
        for part in parts[1:]:
            if isinstance(part, EvidenceSyntax):
                evidence = part
            elif part.type == "STRING":
                because = part
        return parts[0], because, evidence

    def evidence(self, parts: Parts) -> EvidenceSyntax:
        weights, brace = parts[1]
        tag = parts[2] if len(parts) > 2 else None
        return EvidenceSyntax(weights, tag, (parts[0].start, (tag or brace).end))

    def weights(self, parts: Parts) -> tuple[Sequence[Pair], Token]:
        return parts[1] if len(parts) > 2 else (), parts[-1]

    def first_weight(self, parts: Parts) -> Parts:
        return [(parts[0], parts[2])]

    def next_weight(self, parts: Parts) -> Parts:
        return _extended(parts[0], (parts[2], parts[4]), parts[1])

    def pair(self, parts: Parts) -> Pair:
        return parts[0], parts[2]

    def constant(self, parts: Parts) -> Any:
        return parts[0]

    expectation = constant
