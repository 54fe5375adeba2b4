"""`dss tree`: a rule file as an equivalent decision tree."""

from pathlib import Path

import click

from dss.cli.output import json_option, show, show_json
from dss.errors import OptionError, Problem
from dss.files import write_text


@click.command()
@click.argument("rules")
@click.option("-o", "--output", metavar="FILE", help="Write it to a .txt, .svg or .dot file.")
@json_option
def tree(rules: str, output: str | None, as_json: bool) -> None:
    """Show any rule file as a decision tree that gives the same outcomes."""
    from dss.analysis.as_tree import as_tree, tree_nodes
    from dss.api import load
    from dss.drawing.formats import DRAWINGS

    draw = DRAWINGS.get(Path(output).suffix.lower() if output else ".txt")
    if draw is None:
        hint = f"End its name in one of {', '.join(DRAWINGS)}."
        raise OptionError(Problem("bad-output", f"a tree cannot be written to {output}", hint))
    if output and Path(output).resolve() == Path(rules).resolve():
        raise OptionError(Problem("bad-output", "the tree would replace the rule file", "Give -o another name."))
    root = as_tree(load(rules).engine)
    leaves = sum(not node.children for node in root.by_level())
    if output:
        write_text(output, draw(root))
    if as_json:
        show_json({"leaves": leaves, "output": output, "nodes": tree_nodes(root)})
    elif output:
        show(f"Wrote a tree with {leaves:,} {'leaf' if leaves == 1 else 'leaves'} to {output}")
    else:
        show(draw(root).removesuffix("\n"))
