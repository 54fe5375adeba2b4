"""Results go to standard output, as text or JSON; notices and errors go to standard error."""

import json
from typing import Any

import click

from dss.errors import DssError
from dss.text import printable

_JSON = "dss.json"


def _remember(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta[_JSON] = value
    return value


json_option = click.option("--json", "as_json", is_flag=True, callback=_remember, help="Print the result as JSON.")


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(document: Any) -> None:
    # The escapes that `printable` writes are JSON's own.
    show(json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False))


def notice(text: str) -> None:
    click.echo(printable(f"note: {text}"), err=True)


def report_error(error: DssError) -> None:
    for problem in error.problems:
        click.echo(printable(f"error: {problem}"), err=True)
    if click.get_current_context().meta.get(_JSON):
        show_json({"errors": [problem.to_dict() for problem in error.problems]})
