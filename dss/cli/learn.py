"""`dss learn`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dss.cli.learning_options import learning_options
from dss.cli.output import json_option, notice, show, show_json
from dss.cli.progress import reporting
from dss.cli.reading import read_options
from dss.text import counted

if TYPE_CHECKING:
    from dss.data.reading import ReadOptions
    from dss.learning import Learned

_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command()
@click.argument("data")
@click.option("-o", "--output", type=_FILE, help="The rule file to write.  [default: standard output]")
@click.option("-a", "--algorithm", default="c45", show_default=True, help="`dss plugins` lists them and their options.")
@learning_options
@click.option("--steps", is_flag=True, help="Show the working at the first 100 nodes; --set steps=N changes that.")
@click.option("--steps-to", type=_FILE, help="Write the working instead, as F.txt, F.md or F.json.")
@click.option("--tree", "trees", multiple=True, type=_FILE, help="Also write the tree, as F.txt or F.json.")
@click.option("--force", is_flag=True, help="Replace the rule file even if a person has edited it.")
@read_options
@json_option
def learn(
    data: str,
    output: Path | None,
    algorithm: str,
    options: dict[str, Any],
    steps: bool,
    steps_to: Path | None,
    trees: tuple[Path, ...],
    force: bool,
    reading: "ReadOptions",
    as_json: bool,
) -> None:
    """Learn rules from a table.

    DATA is a file, or - for standard input.
    """
    from dss.files import write_text
    from dss.learner import Learner
    from dss.learning import learn_from
    from dss.provenance import protect_edits
    from dss.trees.formats import FORMATS
    from dss.trees.working import STEP_FORMATS, steps_text

    output = None if str(output) == "-" else output
    tree_files = {path: _format(path, FORMATS, "--tree") for path in trees}
    step_files = {steps_to: _format(steps_to, STEP_FORMATS, "--steps-to")} if steps_to else {}
    _check_apart(Path(data), *trees, *step_files, *([output] if output else []))
    learner = Learner.named(algorithm, ({"steps": 100} if steps or steps_to else {}) | options)
    if trees and not learner.algorithm.trees:
        raise click.UsageError(f"{algorithm} makes no tree. Leave out --tree.")
    if output and not force:
        protect_edits(output)

    with reporting() as notices:
        learned = learn_from(data, reading, learner)
        started, working = time.perf_counter(), learned.tree.steps if learned.tree else ()
        if output:
            learned.rules.save(output, force=force)
        for path, write in tree_files.items() if learned.tree else ():
            write_text(path, write(learned.tree))
        for path, write in step_files.items():
            write_text(path, write(working))
        learned.seconds["write"] += time.perf_counter() - started

    if as_json:
        extras: dict[str, Any] = {"output": str(output)} if output else {"text": learned.rules.text}
        if working and not steps_to:
            extras["steps"] = [asdict(step) for step in working]
        show_json({"algorithm": algorithm, **_figures(learned), "notices": notices, **extras})
        return
    if working and not steps_to:
        show(steps_text(working))
    if output:
        show(f"{_summary(learned, algorithm)}\nWrote {output}.")
    else:
        show(learned.rules.text.rstrip("\n"))
        notice(_summary(learned, algorithm))


def _format(path: Path, formats: Mapping[str, Callable[[Any], str]], option: str) -> Callable[[Any], str]:
    if path.suffix.lower() not in formats:
        raise click.BadParameter(f"{path} must end in one of {', '.join(formats)}.", param_hint=option)
    return formats[path.suffix.lower()]


def _check_apart(*paths: Path) -> None:
    for index, path in enumerate(paths):
        for earlier in paths[:index]:
            if path.resolve() == earlier.resolve() or (path.exists() and earlier.exists() and path.samefile(earlier)):
                raise click.UsageError(
                    f"{path} is named twice, so one file would replace the other. Choose another name."
                )


def _figures(learned: "Learned") -> dict[str, Any]:
    ruleset = learned.rules.ruleset
    return {
        "target": ruleset.target.name,
        "rows": learned.rows,
        "rows_learned": len(learned.data),
        "rules": len(ruleset.rules),
        "conditions": ruleset.condition_count(),
        "version": learned.rules.version,
        "seconds": {step: round(seconds, 4) for step, seconds in learned.seconds.items()},
    }


def _summary(learned: "Learned", algorithm: str) -> str:
    ruleset = learned.rules.ruleset
    counts = [(rule.outcome, rule.evidence) for rule in ruleset.rules if isinstance(rule.evidence, dict)]
    right = sum(evidence.get(outcome, 0) for outcome, evidence in counts)
    total = sum(sum(evidence.values()) for _, evidence in counts)
    size = f"{counted(len(ruleset.rules), 'rule')} with {counted(ruleset.condition_count(), 'condition')}"
    summary = f"{algorithm} learned {size} for {ruleset.target.name}, from {counted(len(learned.data), 'row')}."
    return summary + (f"\nThey fit {right / total:.1%} of those rows; expect less on new cases." if total else "")
