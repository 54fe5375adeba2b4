"""The tag that ties evidence to the conditions and outcome it was counted for.

Stored rule files depend on every byte of the canonical form, so it can never change.
It shares no code with the printer, whose layout may.
"""

import hashlib
import json
from datetime import UTC, date, datetime, timedelta

from dss.rules.conditions import And, Between, Compare, Condition, Member, Missing, Not, Or
from dss.rules.values import Value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def evidence_tag(condition: Condition, outcome: Value) -> str:
    return hashlib.sha256(canonical_form(condition, outcome).encode("ascii")).hexdigest()[:6]


def canonical_form(condition: Condition, outcome: Value) -> str:
    return f"{_join('and', _terms('and', condition))}=>{_constant(outcome)}"


def _constant(value: Value) -> str:
    if isinstance(value, str):
        return json.dumps(value)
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
        case Not(operand):
            return {f"not({_join('and', _terms('and', operand))})"}
        case And(operands) | Or(operands):
            own = "and" if isinstance(condition, And) else "or"
            terms = {term for operand in operands for term in _terms(own, operand)}
        case Between(name, low, high, low_closed, high_closed):
            own = "and"
            terms = {_test(">=" if low_closed else ">", name, low), _test("<=" if high_closed else "<", name, high)}
        case Compare(name, operator, value):
            return {_test(operator, name, value)}
        case Member(name, values, negated):
            return {_test("!=" if negated else "=", name, *values)}
        case Missing(name, negated):
            return {_test("present" if negated else "missing", name)}
    return terms if own == junction else {_join(own, terms)}


def _test(operator: str, name: str, *values: Value) -> str:
    return f"{operator}({','.join([json.dumps(name), *sorted({_constant(value) for value in values})])})"
