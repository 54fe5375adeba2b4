"""`dss plugins`."""

from typing import Any

import click

from dss.cli.output import json_option, notice, show, show_json


@click.command()
@json_option
def plugins(as_json: bool) -> None:
    """List the installed algorithms and loaders."""
    from dss.plugin.registry import installed

    registry = installed()
    algorithms: list[dict[str, Any]] = [
        {"name": name, "package": offer.package, "description": offer.item.description, "options": _options(offer.item)}
        for name, offer in registry.algorithms.items()
    ]
    loaders: list[dict[str, Any]] = [
        {"name": name, "package": o.package, "description": o.item.description, "extensions": list(o.item.extensions)}
        for name, o in registry.loaders.items()
    ]
    for problem in registry.problems:
        notice(str(problem))
    if as_json:
        show_json({"algorithms": algorithms, "loaders": loaders, "problems": [p.to_dict() for p in registry.problems]})
        return
    show("Algorithms (choose with --algorithm, and set an option with --set KEY=VALUE)")
    for algorithm in algorithms:
        show(f"\n  {algorithm['name']} (from {algorithm['package']}): {algorithm['description']}")
        for option in algorithm["options"]:
            default = "" if option["default"] is None else f"={option['default']}"
            show(f"    {option['name'] + default:<20} {option['description']}")
    show("\nLoaders\n")
    for loader in loaders:
        show(
            f"  {loader['name']} (from {loader['package']}; {' '.join(loader['extensions'])}): {loader['description']}"
        )


def _options(algorithm: Any) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "default": field.load_default if isinstance(field.load_default, str | int | float | list) else None,
            "description": field.metadata.get("description", ""),
        }
        for name, field in algorithm.options().fields.items()
    ]
