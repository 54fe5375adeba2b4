"""Whether a column that is scored is on the scale that the rules were written for. Nothing is ever converted."""

import numpy as np
from numpy.typing import NDArray

from dss.data.clock import CLOCK
from dss.rules.conditions import Between, Compare, atoms
from dss.rules.model import RuleSet


def unit_notice(name: str, unit: str) -> str:
    how = "hours, so that 8:30 is 8.5" if unit == CLOCK else f'numbers, without the "{unit}"'
    return f'"{name}": read as {how}'


def unit_clash(ruleset: RuleSet, name: str, learned: str | None, unit: str | None, values: NDArray[np.float64]) -> str:
    """The end of a sentence about the column, or blank if it fits. A plain number is taken to be in the rules' unit."""
    if learned and unit and learned.casefold() != unit.casefold():
        return f"is in {unit}, but the rules were learned in {learned}"
    # A workbook stores 15% as 0.15, and saves it to CSV as 15%.
    if learned == "%" and not unit and _are_fractions(values):
        return "holds fractions, but the rules were learned from percentages, such as 15% for 0.15"
    if not learned and unit == "%" and (np.abs(values) > 1).any() and _are_fractions(_bounds(ruleset, name)):
        return "holds percentages, but the rules compare it with fractions, such as 0.15 for 15%"
    return ""


def _are_fractions(values: NDArray[np.float64]) -> bool:
    return bool((values % 1 > 0).any() and not (np.abs(values) > 1).any())


def _bounds(ruleset: RuleSet, name: str) -> NDArray[np.float64]:
    tests = [atom for rule in ruleset.rules for atom in atoms(rule.condition) if atom.input == name]
    ends = [end for test in tests if isinstance(test, Between) for end in (test.low, test.high)]
    return np.array([*ends, *(test.value for test in tests if isinstance(test, Compare))], np.float64)
