"""Results go to standard output, as text or JSON; notices and errors go to standard error."""

import json
from collections.abc import Iterable
from typing import Any

import click

from dss.errors import Problem
from dss.text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(document: Any) -> None:
    # The escapes that `printable` writes are JSON's own.
    show(json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False))


def notice(text: str) -> None:
    click.echo(printable(f"note: {text}"), err=True)


def show_errors(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(printable(f"error: {problem}"), err=True)
