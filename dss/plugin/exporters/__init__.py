"""What an exporter plugin builds on."""

from collections.abc import Callable
from dataclasses import dataclass

from marshmallow import Schema

from dss.api import Rules
from dss.drawing.formats import DRAWINGS
from dss.engine.wording import record, value_text
from dss.errors import Problem, RuleFileError
from dss.plugin.exporters.planning import BLANK, Step, steps
from dss.plugin.exporters.spellings import (
    Lower,
    Spellings,
    capitals,
    gap_marks,
    known_words,
    lower_ascii,
    lower_letters,
    unseen,
)
from dss.plugin.schemas import Options, option, require_schema
from dss.rules.conditions import (
    ALWAYS,
    And,
    Between,
    Compare,
    Condition,
    Member,
    Missing,
    Not,
    Or,
    atoms,
    tested_inputs,
)
from dss.rules.model import Input, Rule, Spread, Statement
from dss.rules.printer import format_condition
from dss.rules.values import Kind, Value
from dss.text import fold, printable

__all__ = [
    "ALWAYS",
    "BLANK",
    "DRAWINGS",
    "And",
    "Between",
    "Compare",
    "Condition",
    "Exporter",
    "Input",
    "Kind",
    "Lower",
    "Member",
    "Missing",
    "Not",
    "Options",
    "Or",
    "Rule",
    "Rules",
    "Spellings",
    "Spread",
    "Statement",
    "Step",
    "Value",
    "atoms",
    "cannot_express",
    "capitals",
    "comment",
    "fold",
    "format_condition",
    "gap_marks",
    "known_words",
    "lower_ascii",
    "lower_letters",
    "option",
    "printable",
    "record",
    "steps",
    "tested_inputs",
    "unseen",
    "value_text",
]


@dataclass(frozen=True)
class Exporter:
    """`export` takes the rules and the options, as loaded by the schema `options`. A saved file gets `suffixes[0]`."""

    name: str
    description: str
    export: Callable[[Rules, Options], str | bytes]
    suffixes: tuple[str, ...]
    media_type: str = "text/plain"
    options: type[Schema] = Schema

    def __post_init__(self) -> None:
        require_schema(self.name, self.options)


def comment(text: str) -> str:
    """A user's text as one line that cannot end a comment, continue it with a backslash, or name a variable."""
    line = printable(" ".join(text.split())).replace("${", "$ {").replace("*/", "* /")
    return f"{line}." if line.endswith("\\") else line


def cannot_express(rules: Rules, statement: Statement | None, message: str, hint: str) -> RuleFileError:
    """The error to raise for a rule or a declaration that the format has no way to hold."""
    if isinstance(statement, Input) and statement.line is None:
        # A sketch declares nothing, so the first rule that tests the input stands in.
        name = statement.name
        statement = next((rule for rule in rules.ruleset.rules if name in tested_inputs(rule.condition)), None)
    line = statement.line if statement else None
    return RuleFileError(Problem("cannot-export", message, hint, rules.ruleset.source, line))
