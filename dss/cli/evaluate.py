"""`dss evaluate`."""

from pathlib import Path
from typing import Any

import click

from dss.cli.learning_options import learning_options
from dss.cli.output import json_option, show, show_json
from dss.cli.progress import reporting
from dss.cli.reading import read_options
from dss.data.options import ReadOptions


def _share(ctx: click.Context, parameter: click.Parameter, text: str | None) -> float | bool:
    if text is None:
        return False
    top, _, bottom = text.replace("%", "/100").partition("/")
    try:
        return float(top) / float(bottom or 1)
    except ValueError, ZeroDivisionError:
        raise click.BadParameter(f"{text} is not a share, such as 0.8 or 80%. Put DATA before --holdout.") from None


def _page(ctx: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    # Checked before the work starts. The ending also keeps the page from replacing the data or the rules.
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{path} must end in .html.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


@click.command()
@click.argument("data")
@click.option("--rules", metavar="FILE", help="Measure this rule file on every row, and learn nothing.")
@click.option(
    "-a", "--algorithm", "algorithms", multiple=True, help="Repeatable, to compare on the same rows.  [default: c45]"
)
@click.option("--folds", type=int, metavar="N", help="Cross-validate on N stratified folds.  [default: 10]")
@click.option("--fold-file", metavar="FILE", help="Your own folds: one digit a row, or one number a line.")
@click.option(
    "--holdout",
    is_flag=False,
    flag_value="2/3",
    metavar="[SHARE]",
    callback=_share,
    help="Learn from this share of the rows, or two thirds, and test on the rest.",
)
@click.option("--seed", default=1, metavar="N", show_default=True, help="Chooses the folds or the holdout.")
@click.option("--repeats", default=1, metavar="N", help="Average over N seeds.")
@click.option("--curve", is_flag=True, help="Also learn from fewer rows, to show whether more would help.")
@click.option("--threads", type=int, metavar="N", help="The most folds to run at once.  [default: one a core]")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="F.html",
    callback=_page,
    help="Also write one printable page, with the rules and plots.",
)
@learning_options
@read_options
@json_option
def evaluate(
    data: str,
    rules: str | None,
    algorithms: tuple[str, ...],
    threads: int | None,
    report: Path | None,
    options: dict[str, Any],
    reading: ReadOptions,
    as_json: bool,
    **method: Any,
) -> None:
    """Measure a rule file, or algorithms, on a table.

    DATA is a file, or - for standard input. An algorithm is tested only on rows that it did not learn from.
    A row that gets no decision counts as wrong.
    """
    from dss.evaluation.api import evaluate_with
    from dss.evaluation.plans import Method

    with reporting() as notices:
        evaluation = evaluate_with(data, reading, rules, algorithms, options, Method(**method), threads)
    if report:
        evaluation.save_report(report)
    if as_json:
        show_json({**evaluation.to_dict(), "notices": notices, **({"report": str(report)} if report else {})})
    else:
        show(f"{evaluation}" + (f"\n\nWrote {report}." if report else ""))
