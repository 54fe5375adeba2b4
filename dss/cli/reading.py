"""The options that say how a table is read, for every command that reads one."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from dss.data.options import TYPES, ReadOptions

Command = Callable[..., Any]


def _types(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter(f"write COLUMN=TYPE, where TYPE is one of {', '.join(TYPES)}")
    return {name: kind.strip().lower() for name, _, kind in (pair.rpartition("=") for pair in pairs)}


_COLUMN_OPTIONS = (
    click.option("-t", "--target", metavar="COLUMN", help="The column to decide.  [default: the last]"),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out. Repeatable."),
    click.option("--use", metavar="COLUMN", multiple=True, help="Keep a column that looks like an ID. Repeatable."),
    click.option(
        "--type",
        "types",
        metavar="COLUMN=TYPE",
        multiple=True,
        callback=_types,
        help=f"Read a column as {', '.join(TYPES)}. Repeatable.",
    ),
    click.option("--drop-duplicates", is_flag=True, help="Keep only the first of rows that are the same."),
)
_FILE_OPTIONS = (
    click.option("--missing", metavar="TEXT", multiple=True, help="A cell that marks a gap. Repeatable."),
    click.option("--delimiter", metavar="MARK", help="The separator: a character, tab or space."),
    click.option("--decimal", metavar="point|comma", help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1252."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds the column names."),
    click.option("--date-format", metavar="PATTERN", help="How dates are written, such as %d/%m/%Y."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number from 1."),
    click.option("--format", metavar="NAME", help="The file's format, if its name and content do not tell."),
)


def read_options(command: Command) -> Command:
    """Adds every reading option, and hands the command one keyword argument, `reading`."""
    return _gathering(command, _COLUMN_OPTIONS + _FILE_OPTIONS)


def file_options(command: Command) -> Command:
    """The same for a command whose rule file already says which columns matter, and their types."""
    return _gathering(command, _FILE_OPTIONS)


def _gathering(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    @functools.wraps(command)
    def gathered(*arguments: Any, **keywords: Any) -> Any:
        given = {field.name: keywords.pop(field.name) for field in fields(ReadOptions) if field.name in keywords}
        return command(*arguments, reading=ReadOptions(**given), **keywords)

    return with_options(gathered, options)


def with_options(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)
