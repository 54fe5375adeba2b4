"""Reformatting a rule file, with a check that its meaning survived."""

from contextlib import suppress
from dataclasses import replace

from dss.errors import Problem, RuleFileError
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset


def reformat(text: str, source: str | None = None, title: str | None = None) -> str:
    """`text` in the standard layout. A sketch is completed, and called `title` or else after what it decides."""
    ruleset = parse_ruleset(text, source)
    if ruleset.title is None:
        ruleset = replace(ruleset, title=title or ruleset.target.name)
    formatted = format_ruleset(ruleset)
    if formatted == text:
        return text
    with suppress(RuleFileError):
        if parse_ruleset(formatted) == ruleset:
            return formatted
    message = "the formatted text would not read back as the same rules, so nothing was changed"
    hint = "Unless the file is close to the limit on size, this is a fault in dss: please report it."
    raise RuleFileError(Problem("format-failed", message, hint, source))
