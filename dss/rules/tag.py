"""The tag that ties evidence to the conditions and outcome it was counted for.

Stored rule files depend on every byte of the canonical form, so it can never change.
It shares no code with the printer, whose layout may.
"""

import hashlib
from datetime import UTC, date, datetime, timedelta
from json.encoder import encode_basestring_ascii as json_string

from dss.rules.conditions import And, Between, Compare, Condition, Member, Missing, Not, Or
from dss.rules.values import Value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def evidence_tag(condition: Condition, outcome: Value) -> str:
    return tag_of_terms(and_terms(condition), outcome)


def and_terms(condition: Condition) -> set[str]:
    """Those of an AND are the union of its operands', so rules that share operands can share this work."""
    return _terms("and", condition)


def tag_of_terms(terms: set[str], outcome: Value) -> str:
    return hashlib.sha256(_form(terms, outcome).encode("ascii")).hexdigest()[:6]


def canonical_form(condition: Condition, outcome: Value) -> str:
    return _form(and_terms(condition), outcome)


def _form(terms: set[str], outcome: Value) -> str:
    return f"{_join('and', terms)}=>{_constant(outcome)}"


def _constant(value: Value) -> str:
    if isinstance(value, str):
        return json_string(value)
    if isinstance(value, datetime):
        return f"t{(value - _EPOCH) // timedelta(microseconds=1)}"
    if isinstance(value, date):
        return f"d{(value - _EPOCH.date()).days}"
    # NumPy's floats have a repr of their own, and adding zero turns -0.0 into 0.0.
    return repr(float(value) + 0.0)


def _join(junction: str, terms: set[str]) -> str:
    return next(iter(terms)) if len(terms) == 1 else f"{junction}({','.join(sorted(terms))})"


def _terms(junction: str, condition: Condition) -> set[str]:
    """The operands that `condition` adds to an enclosing `and` or `or`, which absorbs its own kind."""
    match condition:
        case Compare():
            return {f"{condition.operator}({json_string(condition.input)},{_constant(condition.value)})"}
        case Between():
            name, above = json_string(condition.input), ">=" if condition.low_closed else ">"
            own, below = "and", "<=" if condition.high_closed else "<"
            terms = {f"{above}({name},{_constant(condition.low)})", f"{below}({name},{_constant(condition.high)})"}
        case And(operands) | Or(operands):
            own = "and" if isinstance(condition, And) else "or"
            terms = {term for operand in operands for term in _terms(own, operand)}
        case Member(name, values, negated):
            return {_test("!=" if negated else "=", name, *values)}
        case Not(operand):
            return {f"not({_join('and', _terms('and', operand))})"}
        case Missing(name, negated):
            return {_test("present" if negated else "missing", name)}
    return terms if own == junction else {_join(own, terms)}


def _test(operator: str, name: str, *values: Value) -> str:
    return f"{operator}({','.join([json_string(name), *sorted({_constant(value) for value in values})])})"
