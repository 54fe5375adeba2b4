"""Values, tests and evidence in plain words."""

from collections.abc import Sequence
from datetime import date

from dss.rules.conditions import OPPOSITE, Atom, Between, Compare, Missing
from dss.rules.model import Evidence, Outcome, Spread
from dss.rules.values import Value, format_ordered
from dss.text import printable

# Where a phrase shows the case's value. Sentences are filled in with `%`, the quickest way that Python has.
SLOT = "%s"

_OF_NUMBERS = {"<": "under", "<=": "at most", ">": "above", ">=": "at least"}
_OF_DATES = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_LONGEST_LIST = 6


def literal(text: str) -> str:
    """`text` as part of a sentence that has slots."""
    return text.replace("%", "%%")


def quoted(text: str) -> str:
    return f'"{printable(text[:60])}{"..." if len(text) > 60 else ""}"'.replace("\n", "\\n")


def listed(items: Sequence[str], conjunction: str = "and", most: int | None = None) -> str:
    if most is not None and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def plain_number(number: float) -> int | float:
    """A whole number as an int, which JSON writes with no fraction."""
    return int(number) if abs(number) < 2**53 and number == int(number) else number


def number_text(number: float) -> str:
    return format_ordered(float(number))


def value_text(value: Value) -> str:
    return value if isinstance(value, str) else format_ordered(value)


def rounded(number: float) -> str:
    return number_text(round(number) if abs(number) >= 1e4 else float(f"{number:.4g}"))


def percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    whole = round(100 * share)
    return "over 99%" if whole == 100 and share < 1 else "under 1%" if whole == 0 and share > 0 else f"{whole}%"


def cases(weight: float, kind: str) -> str:
    count = f"{weight:,.0f}" if weight >= 10 else f"{weight:.2g}"
    return f"{count} {kind} case{'' if count == '1' else 's'}"


def phrase(atom: Atom, negated: bool) -> str:
    """That the atom holds, or with `negated` that it does not. There is at most one SLOT."""
    words, shows_value = _predicate(atom, negated)
    return f"{literal(atom.input)}{f' ({SLOT})' if shows_value else ''} is {literal(words)}"


def supposed(atom: Atom) -> str:
    return f"{atom.input} were {_predicate(atom, False)[0]}"


def _predicate(atom: Atom, negated: bool) -> tuple[str, bool]:
    """What the input is, and whether that leaves its value open."""
    if isinstance(atom, Missing):
        return "given" if atom.negated != negated else "missing", False
    if isinstance(atom, Between):
        return _range(atom, negated), True
    if isinstance(atom, Compare):
        operator = OPPOSITE[atom.operator] if negated else atom.operator
        if operator not in ("=", "!="):
            return _bound(operator, atom.value), True
        values, excluded = [atom.value], operator == "!="
    else:
        values, excluded = list(atom.values), atom.negated != negated
    words = [value_text(value) for value in values]
    if len(words) == 1 and not excluded:
        return words[0], False
    if len(words) > _LONGEST_LIST:
        return f"{'not ' if excluded else ''}among the {len(words):,} values listed", True
    if excluded and len(words) == 2:
        return f"neither {words[0]} nor {words[1]}", True
    return f"{'not ' if excluded else ''}{listed(words, 'or')}", True


def _bound(operator: str, value: Value) -> str:
    return f"{(_OF_DATES if isinstance(value, date) else _OF_NUMBERS)[operator]} {value_text(value)}"


def _range(atom: Between, negated: bool) -> str:
    low, high = ">=" if atom.low_closed else ">", "<=" if atom.high_closed else "<"
    if negated:
        return f"{_bound(OPPOSITE[low], atom.low)} or {_bound(OPPOSITE[high], atom.high)}"
    if atom.low_closed:
        end = value_text(atom.high) if atom.high_closed else _bound(high, atom.high)
        return f"from {value_text(atom.low)} to {end}"
    return f"{_bound(low, atom.low)} but {_bound(high, atom.high)}"


def record(evidence: Evidence, outcome: Outcome) -> str:
    """How the past cases of one rule turned out."""
    if isinstance(evidence, Spread):
        return f"{cases(evidence.count, 'such')} averaged {rounded(evidence.mean)}, give or take {rounded(evidence.sd)}"
    total = sum(evidence.values())
    if not total:
        return "no past case was like this one"
    weight = evidence.get(str(outcome), 0.0)
    if total == 1 == weight:
        return f"the one such case was {outcome}"
    share = "all" if weight == total else f"{percent(weight / total)} of"
    return f"{'both such cases' if total == 2 == weight else share + ' ' + cases(total, 'such')} were {outcome}"
