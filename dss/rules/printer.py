"""From a rule set to its text, in the one layout that the learner and `dss fmt` write."""

from collections.abc import Callable, Mapping

from dss.rules.conditions import And, Between, Compare, Condition, Member, Missing, Not, Or
from dss.rules.layout import WIDTH, Clauses, comment_lines, enclose, fill, with_remarks
from dss.rules.model import Evidence, Input, Outcome, Rule, RuleSet, RuleTest, Spread, Statement, Target
from dss.rules.spelling import format_name, format_value
from dss.rules.values import Kind

__all__ = ["format_condition", "format_evidence", "format_name", "format_ruleset", "format_test", "format_value"]


def format_ruleset(ruleset: RuleSet) -> str:
    """A sketch gets its declarations, but RULESET and END only once it has a title."""
    target = format_name(ruleset.target.name)
    header, end, footer = ruleset.header, ruleset.end, ruleset.footer
    top = comment_lines(ruleset.comments, header.gaps)
    if ruleset.title is None:
        bottom = comment_lines(end.comments, end.gaps)
    else:
        title = f"RULESET {format_value(ruleset.title)}"
        top += _body(header, lambda *_: [[title]])
        bottom = _statement(end, lambda *_: [["END"]]) + comment_lines(footer.comments, footer.gaps)
    declarations = [line for declared in ruleset.inputs for line in _listed(declared, _input)]
    declarations += _listed(ruleset.target, _target)

    def rule_clauses(rule: Rule, width: int) -> Clauses:
        return _rule(rule, target, width)

    rules = ["\n".join(_statement(rule, rule_clauses)) for rule in ruleset.rules]
    tests = [line for test in ruleset.tests for line in _listed(test, lambda test, width: _test(test, target, width))]
    blocks = ["\n".join(top), "\n".join(declarations), *rules, "\n".join(tests), "\n".join(bottom)]
    return "\n\n".join(block.strip("\n") for block in blocks if block) + "\n"


def format_condition(condition: Condition) -> str:
    """On one line."""
    if isinstance(condition, Compare):
        return f"{format_name(condition.input)} {condition.operator} {format_value(condition.value)}"
    if isinstance(condition, Between):
        low = f"{format_value(condition.low)} {'<=' if condition.low_closed else '<'}"
        high = f"{'<=' if condition.high_closed else '<'} {format_value(condition.high)}"
        return f"{low} {format_name(condition.input)} {high}"
    if isinstance(condition, Member):
        return f"{_member_opening(condition)}{', '.join(map(format_value, condition.values))})"
    if isinstance(condition, Missing):
        return f"{format_name(condition.input)} IS {'NOT ' if condition.negated else ''}MISSING"
    if isinstance(condition, Not):
        return f"NOT ({format_condition(condition.operand)})"
    if not condition.operands:
        return "TRUE" if isinstance(condition, And) else "NOT (TRUE)"
    operands = [f"({format_condition(o)})" if _is_group(o) else format_condition(o) for o in condition.operands]
    return (" AND " if isinstance(condition, And) else " OR ").join(operands)


def format_evidence(evidence: Evidence, tag: str | None) -> str:
    """What stands in a rule's `evidence_span`."""
    return "\n".join(_evidence(evidence, tag, WIDTH)).lstrip()


def format_test(test: RuleTest, target: str) -> str:
    return "\n".join(line for clause in _test(test, format_name(target), WIDTH) for line in clause)


def _statement[S: Statement](statement: S, clauses: Callable[[S, int], Clauses]) -> list[str]:
    lines = _body(statement, clauses)
    return comment_lines(statement.comments, statement.gaps) + lines if statement.comments else lines


def _listed[S: Statement](statement: S, clauses: Callable[[S, int], Clauses]) -> list[str]:
    """One of a block of statements. A comment with an empty line below it gets one above it too."""
    return ([""] if statement.gaps else []) + _statement(statement, clauses)


def _body[S: Statement](statement: S, clauses: Callable[[S, int], Clauses]) -> list[str]:
    if statement.remarks:
        return with_remarks(clauses(statement, WIDTH), clauses(statement, 0), statement.remarks)
    return [line for clause in clauses(statement, WIDTH) for line in clause]


def _input(declared: Input, width: int) -> Clauses:
    options = " FIXED" if declared.fixed else ""
    if declared.default is not None:
        options += f" DEFAULT {format_value(declared.default)}"
    if declared.low is not None or declared.high is not None:
        low, high = ("" if end is None else format_value(end) for end in (declared.low, declared.high))
        options = f" {low}..{high}{options}"
    return [_declaration("INPUT", declared, options, width)]


def _target(target: Target, width: int) -> Clauses:
    lines = _declaration("DECIDE", target, "", width)
    if target.costs:
        costs = _weights(target.costs)
        line = f"{lines[-1]} COST {{{', '.join(costs)}}}"
        lines = [*lines[:-1], line] if len(line) <= width else lines + enclose("  COST {", costs, "}", "  ", width)
    return [lines]


def _declaration(keyword: str, declared: Input | Target, options: str, width: int) -> list[str]:
    start = f"{keyword} {format_name(declared.name)}: "
    if declared.kind is not Kind.LABELS:
        return [f"{start}{declared.kind}{options}"]
    labels = [*map(format_value, declared.labels), *(["..."] if declared.open else [])]
    return enclose(f"{start}{{", labels, f"}}{options}", "", width)


def _rule(rule: Rule, target: str, width: int) -> Clauses:
    if rule.otherwise:
        clauses = [[f"ELSE {_outcome(target, rule.outcome)}"]]
    else:
        clauses = [[f"RULE {format_name(rule.name)}:"]] if rule.name else []
        margin = "  " if rule.name else ""
        clauses.append(_condition(rule.condition, f"{margin}IF ", "", "    ", width))
        clauses.append([f"  THEN {_outcome(target, rule.outcome)}"])
    if rule.because is not None:
        clauses.append([f"  BECAUSE {format_value(rule.because)}"])
    if rule.evidence is not None:
        clauses.append(_evidence(rule.evidence, rule.tag, width))
    return clauses


def _condition(condition: Condition, before: str, after: str, indent: str, width: int) -> list[str]:
    """The condition between `before` and `after`. If that is too long, further lines begin with `indent`."""
    line = f"{before}{format_condition(condition)}{after}"
    if len(line) <= width:
        return [line]
    if isinstance(condition, Member):
        values = [format_value(value) for value in condition.values]
        return enclose(before + _member_opening(condition), values, f"){after}", "    " + indent[6:], width)
    if isinstance(condition, Not):
        return _condition(condition.operand, f"{before}NOT (", f"){after}", indent, width)
    if not isinstance(condition, And | Or) or not condition.operands:
        return [line]
    lines = []
    joint = f"{indent}{'AND' if isinstance(condition, And) else 'OR'} "
    for position, operand in enumerate(condition.operands, 1):
        opening, closing = "()" if _is_group(operand) else ("", "")
        closing += after if position == len(condition.operands) else ""
        lines += _condition(operand, (before if position == 1 else joint) + opening, closing, f"{indent}  ", width)
    return lines


def _is_group(condition: Condition) -> bool:
    """Whether it is bracketed as an operand. An AND inside an OR is, since many readers misjudge the order."""
    return isinstance(condition, (And, Or)) and bool(condition.operands)


def _member_opening(member: Member) -> str:
    return f"{format_name(member.input)} {'NOT ' if member.negated else ''}IN ("


def _outcome(target: str, outcome: Outcome) -> str:
    return f"{target} = {format_value(outcome)}"


def _weights(weights: Mapping[str, float]) -> list[str]:
    return [f"{format_value(label)}: {format_value(weight)}" for label, weight in weights.items()]


def _evidence(evidence: Evidence, tag: str | None, width: int) -> list[str]:
    if isinstance(evidence, Spread):
        items = [f"{field}: {format_value(getattr(evidence, field))}" for field in ("count", "mean", "sd")]
    else:
        items = _weights(evidence)
    return enclose("  EVIDENCE {", items, f"}} @{tag}" if tag else "}", "  ", width)


def _test(test: RuleTest, target: str, width: int) -> Clauses:
    title = f"TEST {format_value(test.title)}:"
    pairs = [f"{format_name(name)} = {format_value(value)}" for name, value in test.given.items()]
    expect = f"EXPECT {test.status if test.outcome is None else _outcome(target, test.outcome)}"
    line = f"{title} GIVEN {', '.join(pairs)} {expect}" if pairs else f"{title} {expect}"
    return [[line] if len(line) <= width else [title, *fill(pairs, "  GIVEN ", "    ", width), f"  {expect}"]]
