"""Rules as a module that needs nothing but Python."""

from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from importlib import resources

from dss.plugin.exporters import (
    ALWAYS,
    And,
    Between,
    Compare,
    Condition,
    Input,
    Kind,
    Member,
    Missing,
    Options,
    Or,
    Rules,
    Value,
    comment,
    fold,
    gap_marks,
    known_words,
    steps,
    value_text,
)

_WIDTH = 100
_DECIDE = '''
def decide(case, ignore_extra=False):
    """The decision for a mapping of inputs to values.

    None if the case is invalid (`read` says why), no rule holds, or an unknown might change the answer.
    """
    try:
        case = read(case, ignore_extra)
    except ValueError:
        return None
'''


def export(rules: Rules, options: Options) -> str:
    ruleset = rules.ruleset
    title = f"{ruleset.target.name}, by the rules {ruleset.title or rules.name}, version {rules.version}"
    reading = (resources.files(__package__) / "python_reading.py").read_text("utf-8")
    imports, _, readers = reading.partition("\n\n")[2].partition("\n\n\n")
    lines = [
        '"""Rules exported by dss. To change them, edit the rule file and export it again."""\n',
        # Python would take a comment on the first two lines for the name of an encoding.
        f"# {comment(title)}\n\n{imports}\n",
        _DECIDE,
        *_body(rules),
        f"\n\n{readers}\n",
        f"TARGET = {_constant(ruleset.target.name)}",
        "INPUTS = {",
        *(f"    {_constant(each.name)}: {_reader(rules, each)}," for each in ruleset.inputs),
        "}",
        "read = reader(INPUTS, TARGET)\n",
    ]
    return "\n".join(lines)


def _reader(rules: Rules, declared: Input) -> str:
    marks = [] if declared.kind.ordered else gap_marks(rules, declared.name)
    gaps = f", gaps={tuple(marks)!r}" if marks else ""
    if declared.kind is Kind.TEXT:
        texts = dict.fromkeys(map(fold, known_words(rules, declared.name)))
        return f"words([{', '.join(map(_constant, texts))}], others=True, lower=fold{gaps})"
    if declared.kind is Kind.LABELS:
        return f"words([{', '.join(map(_constant, declared.labels))}]{', others=True' * declared.open}{gaps})"
    if declared.kind in (Kind.DATE, Kind.DATETIME):
        return "day" if declared.kind is Kind.DATE else "instant"
    ends = [
        f"{key}={_constant(end)}" for key, end in (("low", declared.low), ("high", declared.high)) if end is not None
    ]
    return f"number({', '.join(ends + ['whole=True'] * (declared.kind is Kind.INTEGER))})"


def _body(rules: Rules) -> Iterator[str]:
    kinds = {declared.name: declared.kind for declared in rules.ruleset.inputs}

    @cache
    def test(atom: Compare | Between | Member | Missing) -> str:
        value = f"case[{_constant(atom.input)}]"
        if isinstance(atom, Missing):
            return f"{value} is {'not ' * atom.negated}MISSING"
        if isinstance(atom, Between):
            low, high = "<=" if atom.low_closed else "<", "<=" if atom.high_closed else "<"
            return f"{_constant(atom.low)} {low} {value} {high} {_constant(atom.high)}"
        if isinstance(atom, Compare):
            return f"{value} {'==' if atom.operator == '=' else atom.operator} {_constant(atom.value)}"
        constants = [_constant(fold(str(each)) if kinds[atom.input] is Kind.TEXT else each) for each in atom.values]
        if len(constants) == 1:
            return f"{value} {'!=' if atom.negated else '=='} {constants[0]}"
        constants += ["MISSING"] * (atom.negated and kinds[atom.input].ordered)
        return f"{value} {'not ' * atom.negated}in {{{', '.join(constants)}}}"

    def expression(condition: Condition, gap: str = " ") -> str:
        if not isinstance(condition, And | Or):
            return test(condition)
        parts = (
            f"({expression(each)})" if isinstance(each, And | Or) else expression(each) for each in condition.operands
        )
        return f"{gap}{'and' if isinstance(condition, And) else 'or'} ".join(parts)

    for step in steps(rules):
        outcome = repr(step.outcome) if not isinstance(step.outcome, str) else _constant(step.outcome)
        yield f"    # {comment(step.note)}"
        if step.condition == ALWAYS:
            yield f"    return {outcome}"
            return
        line = f"    if {expression(step.condition)}:"
        indent = "\n        "
        yield line if len(line) <= _WIDTH else f"    if ({indent}{expression(step.condition, indent)}\n    ):"
        yield f"        return {outcome}"
    yield "    return None"


def _constant(value: Value) -> str:
    if isinstance(value, str):
        return repr(value) if '"' in value else f'"{repr(value)[1:-1]}"'
    if isinstance(value, datetime):
        parts = ", ".join(map(str, (*value.timetuple()[:6], value.microsecond)))
        return f"datetime({parts}, timezone.utc)"
    if isinstance(value, date):
        return f"date({value.year}, {value.month}, {value.day})"
    # A whole number past 2**53 would be compared by its digits, which are not those of the float.
    return value_text(value) if abs(value) < 2**53 else repr(value)
