"""`dss export`: a rule file in another format."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dss.cli.learning_options import key_values
from dss.cli.output import json_option, show, show_json
from dss.errors import OptionError, Problem
from dss.files import replacing

if TYPE_CHECKING:
    from dss.plugin.exporters import Exporter


@click.command()
@click.argument("rules")
@click.option("--to", metavar="FORMAT", help="sql, python, pmml, xlsx, html, svg or dot.  [default: by the end of -o]")
@click.option("-o", "--output", metavar="FILE", help="Write it to this file.")
@click.option("--dialect", metavar="NAME", help="For sql: standard, postgresql, sqlite, duckdb, spark or mysql.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", callback=key_values, help="A format's option.")
@json_option
def export(
    rules: str, to: str | None, output: str | None, dialect: str | None, settings: dict[str, str], as_json: bool
) -> None:
    """Write rules as SQL, Python, PMML, a workbook, a page or a tree."""
    from dss.api import load
    from dss.exporting import export_rules

    output = None if output == "-" else output
    exporter, loaded = _exporter(to, output), load(rules)
    if output and Path(output).exists() and Path(output).samefile(rules):
        raise OptionError(Problem("bad-output", "the export would replace the rule file", "Give -o another name."))
    options = {key.replace("-", "_"): value for key, value in settings.items()}
    content = export_rules(loaded, exporter, options | ({} if dialect is None else {"dialect": dialect}))
    data = content.encode() if isinstance(content, str) else content
    if output:
        with replacing(output) as stream:
            stream.write(data)
    elif isinstance(content, bytes) and (as_json or sys.stdout.isatty()):
        hint = f"Name a file, as in -o rules{exporter.suffixes[0]}."
        raise OptionError(Problem("bad-output", f"{exporter.name} is not text, so it cannot be shown", hint))
    if as_json:
        text = None if output else content
        show_json({"format": exporter.name, "version": loaded.version, "output": output, "text": text})
    elif output:
        show(f"Wrote {exporter.name} to {output}")
    elif isinstance(content, str) and sys.stdout.isatty():
        show(content.removesuffix("\n"))
    else:
        click.echo(data, nl=False)


def _exporter(name: str | None, output: str | None) -> Exporter:
    from dss.exporting import formats_for
    from dss.plugin.registry import installed

    registry = installed()
    if output and output.lower().endswith(".rules"):
        raise OptionError(Problem("bad-output", "an export is not a rule file", "Give -o another ending."))
    fitting = [name] if name else formats_for(output or "", registry)
    if len(fitting) != 1:
        message = f"the name {output} does not tell the format" if output else "no format is named"
        raise OptionError(Problem("no-format", message, f"Add --to with: {', '.join(fitting or registry.exporters)}."))
    return registry.exporter(fitting[0])
