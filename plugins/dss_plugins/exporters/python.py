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
    atoms,
    comment,
    fold,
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
    texts: dict[str, dict[Value, None]] = {each.name: {} for each in ruleset.inputs if each.kind is Kind.TEXT}
    for atom in (atom for rule in ruleset.rules for atom in atoms(rule.condition) if atom.input in texts):
        values = atom.values if isinstance(atom, Member) else (atom.value,) if isinstance(atom, Compare) else ()
        texts[atom.input].update((fold(str(value)), None) for value in values)
    title = f"{ruleset.target.name}, by the rules {ruleset.title or rules.name}, version {rules.version}"
    reading = (resources.files(__package__) / "python_reading.py").read_text("utf-8")
    imports, _, readers = reading.partition("\n\n")[2].partition("\n\n\n")
    lines = [
        '"""Rules exported by dss. To change them, edit the rule file and export it again."""\n',
        # Python would take a comment on the first two lines for the name of an encoding.
        f"# {comment(title)}\n\n{imports}\n",
        _DECIDE,
        *_body(rules, set(texts)),
        f"\n\n{readers}\n",
        f"TARGET = {_constant(ruleset.target.name)}",
        "INPUTS = {",
        *(f"    {_constant(each.name)}: {_reader(each, texts)}," for each in ruleset.inputs),
        "}",
        "read = reader(INPUTS, TARGET)\n",
    ]
    return "\n".join(lines)


def _reader(declared: Input, texts: dict[str, dict[Value, None]]) -> str:
    if declared.kind is Kind.TEXT:
        return f"words([{', '.join(map(_constant, texts[declared.name]))}], others=True)"
    if declared.kind is Kind.LABELS:
        return f"words([{', '.join(map(_constant, declared.labels))}]{', others=True' * declared.open})"
    if declared.kind in (Kind.DATE, Kind.DATETIME):
        return "day" if declared.kind is Kind.DATE else "instant"
    ends = [
        f"{key}={_constant(end)}" for key, end in (("low", declared.low), ("high", declared.high)) if end is not None
    ]
    return f"number({', '.join(ends + ['whole=True'] * (declared.kind is Kind.INTEGER))})"


def _body(rules: Rules, texts: set[str]) -> Iterator[str]:
    ordered = {declared.name for declared in rules.ruleset.inputs if declared.kind.ordered}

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
        constants = [_constant(fold(str(each)) if atom.input in texts else each) for each in atom.values]
        if len(constants) == 1:
            return f"{value} {'!=' if atom.negated else '=='} {constants[0]}"
        constants += ["MISSING"] * (atom.negated and atom.input in ordered)
        return f"{value} {'not ' * atom.negated}in {{{', '.join(constants)}}}"

    def expression(condition: Condition, gap: str = " ") -> str:
        if not isinstance(condition, And | Or):
            return test(condition)  # type: ignore[arg-type]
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
