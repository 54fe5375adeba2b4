"""Every kind of case that a random rule set can meet, and what its rules make of each, with no boxes involved."""

from datetime import date, datetime
from itertools import product

from dss.rules.conditions import Missing, atoms
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset
from dss.rules.values import Kind
from tests.engine.brute_force import holds
from tests.engine.generators import FILLINGS, NEW_LABEL


def all_cases(ruleset, new_labels=False):
    """Pairs of values and the inputs among them that were not sent."""
    flagged = {atom.input for rule in ruleset.rules for atom in atoms(rule.condition) if isinstance(atom, Missing)}
    choices = []
    for declared in ruleset.inputs:
        values = FILLINGS[declared.name] + [NEW_LABEL] * (new_labels and declared.open)
        unsent = [] if declared.name not in flagged else values if declared.default is None else [declared.default]
        choices.append([(value, False) for value in values] + [(value, True) for value in unsent])
    names = [declared.name for declared in ruleset.inputs]
    return [
        (
            {name: value for name, (value, _) in zip(names, picks, strict=True)},
            {name for name, (_, unsent) in zip(names, picks, strict=True) if unsent},
        )
        for picks in product(*choices)
    ]


def holding(ruleset, case):
    return [i for i, rule in enumerate(ruleset.rules) if holds(rule.condition, *case)]


def read_condition(ruleset, text):
    """What the parser makes of a condition under the rule set's declarations."""
    header = format_ruleset(type(ruleset)(None, ruleset.inputs, ruleset.target, ()))
    outcome = f'"{ruleset.target.labels[0]}"' if ruleset.target.labels else "1"
    return parse_ruleset(f"{header}\nIF {text} THEN {ruleset.target.name} = {outcome}").rules[0].condition


def completions(ruleset, example):
    """The cases that agree with an example."""
    readers = {Kind.DATE: date.fromisoformat, Kind.DATETIME: datetime.fromisoformat}
    kinds = {declared.name: declared.kind for declared in ruleset.inputs}
    given = {name: readers.get(kinds[name], lambda x: x)(raw) for name, raw in example.items() if raw is not None}
    absent = example.keys() - given.keys()
    return [(values | given, missing) for values, missing in all_cases(ruleset) if missing & example.keys() == absent]
