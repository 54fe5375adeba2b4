"""`dss learn`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.progress import reporting
from dss.cli.reading import read_options
from dss.text import counted

if TYPE_CHECKING:
    from dss.data.reading import ReadOptions
    from dss.learning import Learned

_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


def _settings(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} has no value; write KEY=VALUE.")
    return {key.strip().replace("-", "_"): value for key, _, value in (pair.partition("=") for pair in pairs)}


@click.command()
@click.argument("data")
@click.option("-o", "--output", type=_FILE, help="The rule file to write.  [default: standard output]")
@click.option("-a", "--algorithm", default="c45", show_default=True, help="`dss plugins` lists them and their options.")
@click.option("--prune", metavar="METHOD", help="none or pessimistic.  [default: the algorithm's own]")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_settings, help="An algorithm option.")
@click.option("--fill", metavar="commonest", help="Fill each missing value with its column's commonest.")
@click.option("--bins", type=int, metavar="N", help="Bin each numeric column into at most N ranges.")
@click.option("--tree", "trees", multiple=True, type=_FILE, help="Also write the tree, as F.txt or F.json.")
@click.option("--force", is_flag=True, help="Replace the rule file even if a person has edited it.")
@read_options
@json_option
def learn(
    data: str,
    output: Path | None,
    algorithm: str,
    settings: dict[str, str],
    trees: tuple[Path, ...],
    force: bool,
    reading: "ReadOptions",
    as_json: bool,
    **shorthands: Any,
) -> None:
    """Learn rules from a table.

    DATA is a file, or - for standard input.
    """
    from dss.files import write_text
    from dss.learning import Learner, learn_from
    from dss.provenance import protect_edits
    from dss.trees.formats import FORMATS

    output = None if str(output) == "-" else output
    for path in trees:
        if path.suffix.lower() not in FORMATS:
            raise click.BadParameter(f"{path} must end in {' or '.join(FORMATS)}.", param_hint="--tree")
    _check_apart(Path(data), *trees, *([output] if output else []))
    learner = Learner.named(
        algorithm, settings | {key: value for key, value in shorthands.items() if value is not None}
    )
    if output and not force:
        protect_edits(output)

    with reporting() as notices:
        learned = learn_from(data, reading, learner)
        started = time.perf_counter()
        if output:
            learned.rules.save(output, force=force)
        for path in trees:
            write_text(path, FORMATS[path.suffix.lower()](learned.tree))
        learned.seconds["write"] += time.perf_counter() - started

    if as_json:
        where = {"output": str(output)} if output else {"text": learned.rules.text}
        show_json({"algorithm": algorithm, **_figures(learned), "notices": notices, **where})
    elif output:
        show(f"{_summary(learned, algorithm)}\nWrote {output}.")
    else:
        show(learned.rules.text.rstrip("\n"))
        notice(_summary(learned, algorithm))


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
