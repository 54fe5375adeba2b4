"""`dss fmt`: one layout for rule files."""

import sys
from pathlib import Path

import click

from dss.cli.output import json_option, show, show_errors, show_json
from dss.errors import DssError, Problem


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
@json_option
@click.pass_context
def fmt(ctx: click.Context, files: tuple[str, ...], check: bool, as_json: bool) -> None:
    """Rewrite rule files in the standard layout.

    Comments, the order of conditions and all evidence stay. A sketch gets its RULESET, declarations and END.
    A file with errors is left as it is. Give - to read standard input and write standard output.
    """
    results = []
    problems: list[Problem] = []
    for file in files:
        try:
            changed, text = _format(file, check)
        except DssError as error:
            problems += error.problems
            continue
        piped = file == "-" and not check
        results.append({"file": file, "changed": changed} | ({"text": text} if piped else {}))
        if as_json:
            continue
        if piped:
            # As bytes, since a rule file is UTF-8 whatever the terminal's encoding.
            click.echo(text.encode(), nl=False)
        elif changed:
            show(f"{'would reformat' if check else 'reformatted'} {file}")
    if as_json:
        show_json({"files": results, "errors": [problem.to_dict() for problem in problems]})
    show_errors(problems)
    if problems or (check and any(result["changed"] for result in results)):
        ctx.exit(1)


def _format(file: str, check: bool) -> tuple[bool, str]:
    from dss.provenance import Opened
    from dss.rules.formatting import reformat
    from dss.rules.limits import MAX_BYTES
    from dss.rules.source import decode_source

    if file == "-":
        before = decode_source(sys.stdin.buffer.read(MAX_BYTES + 1), "<stdin>")
        after = reformat(before, "<stdin>")
    else:
        opened = Opened(file)
        before = opened.text
        after = reformat(before, file, title=Path(file).stem)
        if after != before and not check:
            opened.rewrite(after, "utf-8")
    return after != before, after
