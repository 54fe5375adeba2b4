"""Finds the class that a user names in an option."""

from collections.abc import Sequence

from dss.errors import OptionError, Problem
from dss.text import NameIndex, nearest


def class_named(name: str, target: str, classes: Sequence[str]) -> str:
    if (label := NameIndex(classes).find(name)) is not None:
        return label
    close = nearest(name, classes)
    hint = f'Did you mean "{close}"?' if close else f"Its classes are: {', '.join(classes[:20])}."
    message = f'the target "{target}" has no class "{name}"'
    raise OptionError(
        Problem("unknown-class", message, hint if classes else "It is a number, so leave this option out.")
    )
