"""The options that steer an algorithm, for every command that learns."""

import functools
from typing import Any

import click

from dss.cli.reading import Command, with_options


def key_values(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} has no value; write {parameter.metavar}.")
    # A class may hold `=`, as in `<=50K`, and so may an option's value.
    parts = (pair.rpartition("=") if parameter.name == "cost" else pair.partition("=") for pair in pairs)
    return {key.strip(): value for key, _, value in parts}


_PRUNERS = "none, pessimistic, reduced-error, cost-complexity, mdl or laplace"
_OPTIONS = (
    click.option("--prune", metavar="METHOD", help=f"{_PRUNERS}.  [default: the algorithm's own]"),
    click.option(
        "--cost", multiple=True, metavar="CLASS=N", callback=key_values, help="Missing this class costs N errors."
    ),
    click.option("--max-rules", type=int, metavar="N", help="The most rules, for an algorithm that can keep to it."),
    click.option("--fill", metavar="commonest", help="Fill each missing value with its column's commonest."),
    click.option("--bins", type=int, metavar="N", help="Bin each numeric column into at most N ranges."),
    click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=key_values, help="An algorithm option."
    ),
)


def learning_options(command: Command) -> Command:
    """Adds the options, and hands the command one keyword argument, `options`, for `Learner.named`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, settings: dict[str, str], **keywords: Any) -> Any:
        options = {key.replace("-", "_"): value for key, value in settings.items()}
        for name in ("prune", "cost", "max_rules", "fill", "bins"):
            if (value := keywords.pop(name)) not in (None, {}):
                options[name] = value
        return command(*arguments, options=options, **keywords)

    return with_options(gathered, _OPTIONS)
