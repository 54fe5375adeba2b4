"""Turns statements as written into the model, and collects every type error on the way."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from dss.rules.comments import Place
from dss.rules.conditions import ALWAYS, And, Atom, Between, Compare, Condition, Member, Missing, Not, Operator, Or
from dss.rules.limits import MAX_NESTING, MAX_PROBLEMS
from dss.rules.mistakes import Mistake, brief
from dss.rules.model import Evidence, Input, Outcome, Rule, RuleTest, Spread, Target
from dss.rules.scope import HOLDS, Scope, named
from dss.rules.spelling import format_value, read_label, read_prose, read_scalar
from dss.rules.syntax import (
    AtomSyntax,
    ConditionSyntax,
    EvidenceSyntax,
    InputSyntax,
    Pair,
    RuleSyntax,
    TargetSyntax,
    TestSyntax,
    Token,
    TypeSyntax,
    too_deep,
)
from dss.rules.values import Kind, Ordered, Value, to_number
from dss.text import fold, nearest

STATUSES = ("decided", "estimated", "undetermined", "no_rule", "invalid")


class Checker:
    """After a mistake it carries on with a stand-in, so its results count only while `mistakes` is empty."""

    def __init__(self, inputs: Sequence[tuple[InputSyntax, Place]], target: tuple[TargetSyntax, Place]) -> None:
        self.mistakes: list[Mistake] = []
        names = [self._name(syntax.name) for syntax, _ in inputs]
        self._scope = Scope(names)
        self.inputs: dict[str, Input] = {}
        for name, (syntax, place) in zip(names, inputs, strict=True):
            if name in self.inputs:
                self._repeated(syntax.name, f"the input {named(name)}", self.inputs[name].line)
            else:
                self.inputs[name] = self._input(name, syntax, place)
        self.target = self._target(*target)
        self._rule_lines: dict[str, int | None] = {}
        # The rules of a tree repeat the same few tests, outcomes and classes.
        self._atoms: dict[tuple[str, ...], Atom] = {}
        self._outcomes: dict[tuple[str, str], Outcome] = {}
        self._classes: dict[str, str] = {}

    def rule(self, syntax: RuleSyntax, place: Place, position: int) -> Rule:
        otherwise = syntax.keyword.type == "ELSE"
        name = (self._name(syntax.name) or None) if syntax.name else None
        called = name or ("ELSE" if otherwise else f"#{position}")
        if called in self._rule_lines:
            self._repeated(syntax.name or syntax.keyword, f"the rule name {named(called)}", self._rule_lines[called])
        self._rule_lines.setdefault(called, place["line"])
        evidence = syntax.evidence
        return Rule(
            self._condition(syntax.condition, 1, syntax.keyword),
            self._outcome(syntax.outcome),
            name,
            self._prose(syntax.because) if syntax.because else None,
            self._evidence(evidence) if evidence else None,
            evidence.tag.text[1:].lower() if evidence and evidence.tag else None,
            otherwise,
            evidence.span if evidence else None,
            **place,
        )

    def test(self, syntax: TestSyntax, place: Place) -> RuleTest:
        expected = syntax.expected
        status = self._attempt(self._status, expected) if isinstance(expected, Token) else None
        outcome = None if isinstance(expected, Token) else self._outcome(expected)
        given: dict[str, Value | None] = {}
        for token, constant in syntax.given:
            if (name := self._attempt(self._scope.input_name, token, self.target)) is not None:
                if name in given:
                    self._repeated(token, named(name))
                given[name] = self._attempt(self._given, constant, self.inputs[name], status == "invalid")
        return RuleTest(self._prose(syntax.title), cast(dict[str, Value], given), outcome, status, **place)

    def _note(self, token: Token, code: str, message: str, hint: str) -> None:
        self._keep(Mistake(token.start, code, message, hint))

    def _keep(self, mistake: Mistake) -> None:
        if len(self.mistakes) == MAX_PROBLEMS:
            message = f"checking stopped here, after {MAX_PROBLEMS:,} errors"
            last = Mistake(mistake.offset, "limit", message, "Mend those, and try again.")
            raise ExceptionGroup("type errors", [*self.mistakes, last])
        self.mistakes.append(mistake)

    def _attempt[**P, T](self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        try:
            return step(*args, **kwargs)
        except Mistake as mistake:
            self._keep(mistake)
            return None

    def _repeated(self, token: Token, what: str, line: int | None = None) -> None:
        message = f"{what} is already on line {line}" if line else f"{what} is in this list twice"
        self._note(token, "duplicate", message, "Change or remove one of the two.")

    def _name(self, token: Token) -> str:
        name = self._attempt(read_label, token.text, token.start)
        return token.text if name is None else name

    def _prose(self, token: Token) -> str:
        return self._attempt(read_prose, token.text, token.start) or ""

    def _input(self, name: str, syntax: InputSyntax, place: Place) -> Input:
        kind, labels = self._type(syntax.type)
        low, high = (self._attempt(_number, end) if end else None for end in (syntax.type.low, syntax.type.high))
        if low is not None and high is not None and (math.ceil(low) if kind is Kind.INTEGER else low) > high:
            message = f"the range of {named(name)} is empty"
            self._note(syntax.type.low or syntax.name, "empty-range", message, "Put the lower end first, as in 0..120.")
            low = high = None
        declared = Input(name, kind, labels, syntax.type.open, low, high, syntax.fixed, **place)
        if syntax.default is None:
            return declared
        return replace(declared, default=self._attempt(self._scope.value, syntax.default, declared))

    def _target(self, syntax: TargetSyntax, place: Place) -> Target:
        name = self._name(syntax.name)
        if name in self.inputs:
            message = f"{named(name)} is both an input and what the rules decide"
            self._note(syntax.name, "duplicate", message, "Rename one of the two.")
        kind, labels = self._type(syntax.type)
        if kind not in (Kind.LABELS, Kind.NUMBER) or syntax.type.low or syntax.type.high:
            hint = 'List the outcomes, as in {"approve", "decline"}, or write NUMBER with no range.'
            self._note(syntax.type.first, "wrong-type", "DECIDE takes a set of labels, or NUMBER", hint)
        target = Target(name, kind, labels, open=syntax.type.open, **place)
        if syntax.costs and kind is Kind.NUMBER:
            self._note(syntax.costs[0][0], "wrong-type", "a NUMBER has no classes to give a cost", "Remove COST.")
            return target
        return replace(target, costs=self._weights(syntax.costs, target, "cost", {}))

    def _type(self, syntax: TypeSyntax) -> tuple[Kind, tuple[str, ...]]:
        if syntax.first.type != "LBRACE":
            return Kind(syntax.first.type), ()
        labels: dict[str, None] = {}
        for token in syntax.labels:
            label = self._attempt(self._scope.text, token)
            if label in labels:
                self._repeated(token, brief(token.text))
            labels[token.text.strip("`") if label is None else label] = None
        return Kind.LABELS, tuple(labels)

    def _condition(self, syntax: ConditionSyntax, depth: int, keyword: Token) -> Condition:
        if isinstance(syntax, AtomSyntax):
            key = (syntax.name.text, syntax.operator, *[token.text for token in syntax.constants])
            if atom := self._atoms.get(key):
                return atom
            if not (atom := self._attempt(self._atom, syntax)):
                return ALWAYS
            # Whether a list of numbers is ambiguous depends on its spacing, which the key leaves out.
            if not (isinstance(atom, Member) and isinstance(atom.values[0], float)):
                self._atoms[key] = atom
            return atom
        if depth > MAX_NESTING:
            raise too_deep(keyword.start)
        operands = tuple([self._condition(operand, depth + 1, keyword) for operand in syntax.operands])
        if syntax.operator == "NOT":
            return Not(operands[0])
        return And(operands) if syntax.operator == "AND" else Or(operands)

    def _atom(self, syntax: AtomSyntax) -> Atom | None:
        token, operator, constants = syntax
        owner = self.inputs[self._scope.input_name(token, self.target)]
        if operator.endswith("MISSING"):
            return Missing(owner.name, "NOT" in operator)
        if operator[0] in "<>" and not owner.kind.ordered:
            message = f"{named(owner.name)} takes {HOLDS[owner.kind]}, which has no order for {operator.split()[0]}"
            hint = "Use =, != or IN (...). A number or a date is written without quotes."
            raise Mistake(token.start, "not-ordered", message, hint)
        attempts = [self._attempt(self._scope.constant, constant, owner) for constant in constants]
        if None in attempts:
            return None
        values = cast(list[Value], attempts)
        if operator[0] not in "<>" and isinstance(values[0], float):
            _refuse_long_ids(constants, owner)
        if operator.endswith("IN"):
            if isinstance(values[0], float):
                _refuse_thousands(constants)
            return Member(owner.name, tuple(values), operator != "IN")
        if len(values) == 1:
            return Compare(owner.name, cast(Operator, operator), values[0])
        low, high = cast(list[Ordered], values)
        if to_number(low) > to_number(high) or (low == high and operator != "<= <="):
            message = f"no value of {named(owner.name)} lies in this range"
            raise Mistake(constants[0].start, "empty-range", message, "Put the lower end first, as in 18 <= age < 65.")
        return Between(owner.name, low, high, operator.startswith("<="), operator.endswith("<="))

    def _outcome(self, pair: Pair) -> Outcome:
        name, constant = pair
        key = (name.text, constant.text)
        if key not in self._outcomes:
            if fold(self._name(name)) != fold(self.target.name):
                message = f"these rules decide {named(self.target.name)}, not {brief(name.text)}"
                hint = f"Did you mean {named(self.target.name)}? A file decides one thing."
                self._note(name, "wrong-target", message, hint)
                return ""
            if (outcome := self._attempt(self._scope.constant, constant, self.target)) is None:
                return ""
            self._outcomes[key] = cast(Outcome, outcome)
        return self._outcomes[key]

    def _evidence(self, syntax: EvidenceSyntax) -> Evidence | None:
        if self.target.kind is Kind.NUMBER and syntax.weights:
            return self._attempt(_spread, syntax.weights)
        return self._weights(syntax.weights, self.target, "weight", self._classes)

    def _weights(self, pairs: Sequence[Pair], target: Target, noun: str, classes: dict[str, str]) -> dict[str, float]:
        weights: dict[str, float] = {}
        for token, number in pairs:
            label = classes.get(token.text) or self._attempt(self._scope.label, token, target)
            weight = self._attempt(_amount, number, noun)
            if label in weights:
                self._repeated(token, brief(token.text))
            if label is not None:
                classes[token.text] = label
                weights[label] = weight or 0.0
        if math.isinf(sum(weights.values())):
            self._note(pairs[0][1], "bad-number", f"these {noun}s are too large to add up", "Scale them down.")
        return weights

    def _status(self, token: Token) -> str:
        if (word := token.text.lower()) in STATUSES:
            return word
        if outcome := self._scope.labels(self.target).find(word):
            hint = f"Did you mean {named(self.target.name)} = {format_value(outcome)}?"
        elif guess := nearest(word, STATUSES):
            hint = f"Did you mean {guess}?"
        else:
            hint = f"Expect {named(self.target.name)} = an outcome, or one of {', '.join(STATUSES)}."
        raise Mistake(token.start, "unknown-status", f"{brief(token.text)} is not a status", hint)

    def _given(self, token: Token, owner: Input, may_be_bad: bool) -> Value:
        """A test may give what a caller may: a blank, a new label of an open set, or a value to be refused."""
        word = self._scope.text(token)
        if not word or (owner.open and self._scope.labels(owner).find(word) is None):
            return word
        try:
            return self._scope.value(token, owner)
        except Mistake as mistake:
            if not may_be_bad:
                mistake.hint += " To test a bad value, write EXPECT invalid."
                raise
        try:
            return read_scalar(word, token.start) if token.type == "SCALAR" and owner.kind.ordered else word
        except Mistake:
            return word


def _number(token: Token) -> float:
    number = read_scalar(token.text, token.start)
    if not isinstance(number, float):
        raise Mistake(token.start, "wrong-type", f"{brief(token.text)} is a date", "Write a number here.")
    return number


def _amount(token: Token, noun: str) -> float:
    if (number := _number(token)) < 0:
        raise Mistake(token.start, "negative", f"a {noun} cannot be negative", "Write zero or more.")
    return number


def _spread(pairs: Sequence[Pair]) -> Spread:
    fields = {read_label(key.text, key.start).lower(): number for key, number in pairs}
    if len(pairs) != 3 or fields.keys() != {"count", "mean", "sd"}:
        message = "the evidence for a number is its count, mean and sd"
        raise Mistake(pairs[0][0].start, "wrong-type", message, "Write it as in {count: 40, mean: 7.5, sd: 1.2}.")
    return Spread(_amount(fields["count"], "count"), _number(fields["mean"]), _amount(fields["sd"], "deviation"))


def _refuse_long_ids(numbers: Sequence[Token], owner: Input) -> None:
    """A float drops the last digits of a long ID, which would then equal its neighbours too."""
    for number in numbers:
        digits = number.text.lstrip("+-0")
        if digits.isdigit() and (len(digits) > 16 or int(digits) != float(digits)):
            message = f"{brief(number.text)} has more digits than a number holds, so others would equal it too"
            hint = f"For an ID, put it in double quotes, and let {named(owner.name)} be TEXT."
            raise Mistake(number.start, "bad-number", message, hint)


def _refuse_thousands(numbers: Sequence[Token]) -> None:
    """`IN (2,500)` may be one number or two, whereas `(200,404,500)` and `(1,2,300)` are lists."""
    runs = [[numbers[0]]]
    for before, number in pairwise(numbers):
        if number.start > before.end + 1:
            runs.append([])
        runs[-1].append(number)
    for run in runs:
        text = ",".join(number.text for number in run)
        plain_list = len(runs) == 1 and re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d)+", text)
        if not plain_list and re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
            hint = f"Write {brief(text.replace(',', ''))} for one, or {brief(text.replace(',', ', '))} for several."
            raise Mistake(run[0].start, "ambiguous-number", f"{brief(text)} may be one number or several", hint)
