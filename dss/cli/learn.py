"""`dss learn`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from dss.cli.learning_options import learning_options
from dss.cli.output import json_option, notice, show, show_errors, show_json
from dss.cli.progress import reporting
from dss.cli.reading import read_options
from dss.data.options import ReadOptions
from dss.text import printable

_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command()
@click.argument("data")
@click.option("-o", "--output", type=_FILE, help="The rule file to write.  [default: standard output]")
@click.option(
    "-a", "--algorithm", help="`dss plugins` lists them and their options.  [default: c45, or that of --keep's file]"
)
@learning_options
@click.option("--steps", is_flag=True, help="Show the working at the first 100 nodes; --set steps=N changes that.")
@click.option("--steps-to", type=_FILE, help="Write the working instead, as F.txt, F.md or F.json.")
@click.option(
    "--tree", "trees", multiple=True, type=_FILE, help="Also write the tree, as F.txt, F.svg, F.dot or F.json."
)
@click.option("--keep", type=_FILE, metavar="OLD.rules", help="Carry over what a person wrote in this rule file.")
@click.option(
    "--force", is_flag=True, help="Replace the rule file even if a person has edited it, or a kept TEST fails."
)
@read_options
@json_option
def learn(
    data: str,
    output: Path | None,
    algorithm: str | None,
    options: dict[str, Any],
    steps: bool,
    steps_to: Path | None,
    trees: tuple[Path, ...],
    keep: Path | None,
    force: bool,
    reading: ReadOptions,
    as_json: bool,
) -> None:
    """Learn rules from a table.

    DATA is a file, or - for standard input. For sprint on Spark, it may also be a folder or a URL of Parquet.
    """
    from dss.api import parse
    from dss.cli.learn_summary import figures, kept_policies, summary
    from dss.engine.testing import failed_tests, not_replaced
    from dss.files import write_text
    from dss.learning import learn_from, learner_for
    from dss.provenance import Opened, protect_edits
    from dss.trees.formats import FORMATS
    from dss.trees.working import STEP_FORMATS, steps_text

    output = None if str(output) == "-" else output
    tree_files = {path: _format(path, FORMATS, "--tree") for path in trees}
    step_files = {steps_to: _format(steps_to, STEP_FORMATS, "--steps-to")} if steps_to else {}
    _check_apart(Path(data), *trees, *step_files, *([output] if output else []))
    kept = Opened(keep) if keep else None
    old = parse(kept.typed, name=keep.stem, source=str(keep)) if keep and kept else None
    learner = learner_for(algorithm, ({"steps": 100} if steps or steps_to else {}) | options, old)
    algorithm = learner.algorithm.name
    if trees and not learner.algorithm.trees:
        raise click.UsageError(f"{algorithm} makes no tree. Leave out --tree.")
    in_place = bool(keep and output and _same(keep, output))
    if keep:
        _check_apart(keep, *trees, *step_files)
    if output and not force and not in_place:
        protect_edits(output)

    with reporting() as notices:
        learned = learn_from(data, reading, learner, old)
        failures = failed_tests(learned.rules.engine) if old else []
        if failures and output and output.is_file() and not force:
            raise not_replaced(str(output), failures)
        failures = [replace(each, source=str(output or "-")) for each in failures]
        started, working = time.perf_counter(), learned.tree.steps if learned.tree else ()
        if kept and in_place:
            kept.rewrite(kept.in_its_style(learned.rules.text))
        elif output:
            if not force:
                protect_edits(output)
            write_text(output, learned.rules.text)
        for path, write in tree_files.items() if learned.tree else ():
            write_text(path, write(learned.tree))
        for path, write in step_files.items():
            write_text(path, write(working))
        learned.seconds["write"] += time.perf_counter() - started

    difference = old.diff(learned.rules) if old else None
    if as_json:
        extras: dict[str, Any] = {"output": str(output)} if output else {"text": learned.rules.text}
        if working and not steps_to:
            extras["steps"] = [asdict(step) for step in working]
        if difference:
            extras |= {"kept": kept_policies(learned), "diff": difference.to_dict()}
            extras["failed_tests"] = [failure.to_dict() for failure in failures]
        show_json({"algorithm": algorithm, **figures(learned), "notices": notices, **extras})
    else:
        if working and not steps_to:
            click.echo(printable(steps_text(working)), err=not output)
        report = summary(learned, algorithm) + (f"\nWrote {output}." if output else "")
        report += f"\n\nCompared with the old rules:\n{difference.text()}" if difference else ""
        if not output:
            show(learned.rules.text.rstrip("\n"))
        (show if output else notice)(report)
        show_errors(failures)
    if failures:
        click.get_current_context().exit(1)


def _format(path: Path, formats: Mapping[str, Callable[[Any], str]], option: str) -> Callable[[Any], str]:
    if path.suffix.lower() not in formats:
        raise click.BadParameter(f"{path} must end in one of {', '.join(formats)}.", param_hint=option)
    return formats[path.suffix.lower()]


def _check_apart(*paths: Path) -> None:
    for index, path in enumerate(paths):
        for earlier in paths[:index]:
            if _same(path, earlier):
                raise click.UsageError(
                    f"{path} is named twice, so one file would replace the other. Choose another name."
                )


def _same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))
