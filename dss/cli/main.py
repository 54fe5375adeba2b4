"""The `dss` command: finds a subcommand, and turns errors into messages and exit statuses."""

import gc
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import click

from dss.cli.output import show_errors, show_json
from dss.errors import OUT_OF_MEMORY, DssError, OptionError, Problem

_JSON = "dss.json"
COMMANDS = (
    "demo",
    "inspect",
    "learn",
    "decide",
    "score",
    "evaluate",
    "check",
    "fmt",
    "diff",
    "recount",
    "tree",
    "export",
    "serve",
    "plugins",
)


def _add_plugins(ctx: click.Context, _: click.Parameter, paths: tuple[str, ...]) -> None:
    if paths:
        from dss.plugin.registry import installed

        ctx.call_on_close(installed.cache_clear)
        for path in paths:
            installed().add_file(path)


# The commands that read tables, learn or export. The service is not among them: it uses installed plugins only.
_WITH_PLUGINS = ("inspect", "learn", "score", "evaluate", "check", "diff", "recount", "export", "plugins")
_PLUGIN_OPTION = click.Option(
    ["--plugin"],
    metavar="FILE.py",
    multiple=True,
    expose_value=False,
    callback=_add_plugins,
    help="Run this Python file, and use the plugin in it.",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"dss.cli.{cmd_name}"), cmd_name)
        if cmd_name in _WITH_PLUGINS and _PLUGIN_OPTION not in command.params:
            command.params.append(_PLUGIN_OPTION)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Noted before the arguments are parsed, since that may be what fails.
        ctx.meta[_JSON] = "--json" in args
        name, command, rest = super().resolve_command(ctx, args)
        if command and name in ("learn", "evaluate") and set(rest).intersection(ctx.help_option_names):
            from dss.cli.plugins import with_algorithm_help

            command = with_algorithm_help(command, rest, ctx)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            hint = f"Try '{(error.ctx or ctx).command_path} --help' for help."
            _errors_as_json(ctx, [Problem("bad-usage", error.format_message(), hint)])
            raise
        except DssError as error:
            problems, status = error.problems, 2 if isinstance(error, OptionError) else 1
        except (MemoryError, RuntimeError) as error:
            # That is how Python reports no room for a thread's stack.
            if isinstance(error, RuntimeError) and error.args != ("can't start new thread",):
                raise
            # The traceback holds on to whatever filled the memory.
            error.__traceback__ = None
            problems, status = (OUT_OF_MEMORY,), 1
        show_errors(problems)
        _errors_as_json(ctx, problems)
        raise click.exceptions.Exit(status)


def _errors_as_json(ctx: click.Context, problems: Iterable[Problem]) -> None:
    if ctx.meta.get(_JSON):
        show_json({"errors": [problem.to_dict() for problem in problems]})


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dss-rules", prog_name="dss")
def main() -> None:
    """Learn IF-THEN rules from a table, edit them as text, and serve explained decisions.

    New here? Run `dss demo`.
    """


def run() -> None:
    """`main` as a process of its own, which would spend a fifth of a short life looking for garbage."""
    gc.set_threshold(100_000)
    try:
        main(prog_name="dss")
    finally:
        gc.freeze()
