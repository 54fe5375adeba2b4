"""Rules in the words of a business reader, for the workbook and the page."""

import re
from typing import NamedTuple

from dss.plugin.exporters import (
    And,
    Between,
    Compare,
    Condition,
    Input,
    Kind,
    Member,
    Missing,
    Not,
    Rule,
    Rules,
    Spread,
    Value,
    record,
    tested_inputs,
    value_text,
)

HOW_TO_READ = "Read from the top: the first rule whose conditions all hold decides."
_SIGNS = {"=": "", "!=": "not ", "<": "< ", "<=": "≤ ", ">": "> ", ">=": "≥ "}
_KINDS = {
    Kind.NUMBER: "a number",
    Kind.INTEGER: "a whole number",
    Kind.DATE: "a date",
    Kind.DATETIME: "a date and time",
    Kind.TEXT: "any text",
}
# A label that could be taken for the table's own words, or for several labels.
_AMBIGUOUS = re.compile(r"\b(or|and|not|missing|given|any|none of)\b|[,()“”]|^[<>≤≥]|^$")


class Row(NamedTuple):
    """`cells` holds the tests of single inputs, and `joint` those that span several. `cases` is a weight."""

    rule: Rule
    name: str
    cells: dict[str, str]
    joint: str
    cases: float | None
    agreeing: float | None
    evidence: str


def rows(rules: Rules) -> list[Row]:
    return [_row(rule, name) for rule, name in zip(rules.ruleset.rules, rules.ruleset.rule_names(), strict=True)]


def accepted(declared: Input) -> str:
    if declared.kind is Kind.LABELS:
        return ", ".join(map(_word, declared.labels)) + ("; any other counts as unknown" if declared.open else "")
    ends = (("at least", declared.low), ("at most", declared.high))
    return ", ".join([_KINDS[declared.kind], *(f"{word} {value_text(end)}" for word, end in ends if end is not None)])


def _row(rule: Rule, name: str) -> Row:
    by_input: dict[str | None, list[Condition]] = {}
    for part in _conjuncts(rule.condition):
        names = tested_inputs(part)
        by_input.setdefault(names[0] if len(names) == 1 else None, []).append(part)
    cells = {
        key: _words(parts[0] if len(parts) == 1 else And(tuple(parts)), key is None) for key, parts in by_input.items()
    }
    joint, own = cells.get(None, ""), {key: words for key, words in cells.items() if key is not None}
    evidence = rule.evidence
    if evidence is None or not rule.learned:
        return Row(rule, name, own, joint, None, None, "policy")
    if isinstance(evidence, Spread):
        return Row(rule, name, own, joint, evidence.count, None, record(evidence, rule.outcome))
    total = sum(evidence.values())
    agreeing = evidence.get(str(rule.outcome), 0) / total if total else None
    return Row(rule, name, own, joint, total, agreeing, record(evidence, rule.outcome))


def _conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, And):
        return [part for operand in condition.operands for part in _conjuncts(operand)]
    return [condition]


def _words(condition: Condition, named: bool) -> str:
    if isinstance(condition, Compare | Between | Member | Missing):
        return f"{condition.input} is {_test(condition)}" if named else _test(condition)
    if isinstance(condition, Not):
        return f"not ({_words(condition.operand, named)})"
    parts = [
        _words(each, named) if isinstance(each, Compare | Missing | Not) else f"({_words(each, named)})"
        for each in condition.operands
    ]
    return (" and " if isinstance(condition, And) else " or ").join(parts) or "always"


def _test(test: Compare | Between | Member | Missing) -> str:
    if isinstance(test, Missing):
        return "given" if test.negated else "missing"
    if isinstance(test, Compare):
        return _SIGNS[test.operator] + _word(test.value)
    if isinstance(test, Between):
        low, high = "≥" if test.low_closed else ">", "≤" if test.high_closed else "<"
        return f"{low} {_word(test.low)} and {high} {_word(test.high)}"
    *first, last = map(_word, test.values)
    if test.negated:
        return f"none of {', '.join([*first, last])}" if first else f"not {last}"
    return f"{', '.join(first)} or {last}" if first else last


def _word(value: Value) -> str:
    return f"“{value}”" if isinstance(value, str) and _AMBIGUOUS.search(value) else value_text(value)
