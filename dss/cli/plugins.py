"""`dss plugins`."""

import shlex
from copy import copy
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from dss.cli.output import json_option, show, show_json
from dss.text import printable


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def plugins(ctx: click.Context, as_json: bool) -> None:
    """List the algorithms, loaders and exporters, or start a plugin."""
    if ctx.invoked_subcommand:
        return
    from dss.plugin.catalog import catalog
    from dss.plugin.registry import installed

    found = catalog(installed())
    if as_json:
        show_json(found)
        return
    # An option that several algorithms have is described once.
    described: set[tuple[str, str]] = set()
    show("Algorithms (choose with --algorithm, and set an option with --set KEY=VALUE)")
    for algorithm in found["algorithms"]:
        show(f"\n  {algorithm['name']} (from {algorithm['package']}): {algorithm['description']}")
        repeated = [option for option in algorithm["options"] if (option["name"], option["description"]) in described]
        for option in algorithm["options"]:
            if option not in repeated:
                show(f"  {_line(option)}")
                described.add((option["name"], option["description"]))
        if repeated:
            show(click.wrap_text(f"as above: {', '.join(map(_setting, repeated))}", 110, "    ", "      "))
    show("\nLoaders\n")
    for loader in found["loaders"]:
        show(
            f"  {loader['name']} (from {loader['package']}; {' '.join(loader['extensions'])}): {loader['description']}"
        )
    show("\nExporters (choose with dss export --to)\n")
    for each in found["exporters"]:
        show(f"  {each['name']} (from {each['package']}; {' '.join(each['suffixes'])}): {each['description']}")
        for option in each["options"]:
            show(f"  {_line(option)}")


def with_algorithm_help(command: click.Command, arguments: list[str], parent: click.Context) -> click.Command:
    """A copy whose help ends with the options of each algorithm that `arguments` name."""
    with command.make_context(command.name, list(arguments), parent, resilient_parsing=True) as ctx:
        key = "algorithm" if "algorithm" in ctx.params else "algorithms"
        if ctx.get_parameter_source(key) is not ParameterSource.COMMANDLINE:
            return command
        from dss.plugin.catalog import options_of
        from dss.plugin.registry import installed

        names = [ctx.params[key]] if key == "algorithm" else ctx.params[key]
        algorithms = [installed().algorithm(name) for name in names]
    listings = ([f"Options of {each.name}, for --set KEY=VALUE:", *map(_line, options_of(each))] for each in algorithms)
    command = copy(command)
    # Click leaves a paragraph that starts with a backspace as it is.
    command.epilog = "\n\n".join("\b\n" + printable("\n".join(lines)) for lines in listings)
    return command


def _line(option: dict[str, Any]) -> str:
    unsaid = not all(str(choice) in option["description"] for choice in option.get("choices", ()))
    choices = f" ({', '.join(map(str, option['choices']))})" if unsaid else ""
    return f"  {_setting(option):<22} {option['description']}{choices}"


def _setting(option: dict[str, Any]) -> str:
    default = str(option["default"]).lower() if option["type"] == "boolean" else option["default"]
    return str(option["name"]) if option["default"] is None else f"{option['name']}={default}"


@plugins.command()
@click.argument("name")
@json_option
def new(name: str, as_json: bool) -> None:
    """Write a working algorithm plugin, with tests, into the folder dss-NAME."""
    from dss.plugin.registry import installed
    from dss.plugin.scaffold import scaffold

    folder = scaffold(name, Path(), installed())
    files = sorted(path.name for path in folder.iterdir())
    if as_json:
        show_json({"folder": str(folder), "files": files})
    else:
        show(
            f"Wrote {folder}: {', '.join(files)}\nInstall it with: pip install --editable ./{shlex.quote(str(folder))}"
        )
