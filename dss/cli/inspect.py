"""`dss inspect`: how a table was read."""

from typing import Any

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.reading import read_options
from dss.data.options import ReadOptions
from dss.rules.values import format_ordered
from dss.text import counted

_LABELS_SHOWN, _CLASSES_SHOWN, _BAR = 5, 12, 30


@click.command()
@click.argument("data")
@read_options
@json_option
def inspect(data: str, reading: ReadOptions, as_json: bool) -> None:
    """Show how a table is read: types, gaps, labels and classes.

    DATA is a file, or - for standard input.
    """
    from dss.data.profile import describe
    from dss.data.reading import read_dataset
    from dss.drawing.columns import aligned

    report = describe(read_dataset(data, reading, any_target=True))
    for text in report["notices"]:
        notice(text)
    if as_json:
        show_json(report)
        return
    detected = ", ".join(f"{key} {value}" for key, value in report["file"].items())
    show(f"{counted(report['rows'], 'row')}, {counted(len(report['columns']), 'column')} ({detected})\n")
    rows = [_row(column, report["target"]) for column in report["columns"]]
    show("\n".join(aligned([["column", "type", "role", "gaps", "values"], *rows])))
    if report["classes"] and report["cases"]:
        show(f"\n{report['target']}, in {counted(report['cases'], 'case')}:")
        show("\n".join(aligned(_balance(report["classes"]), right=[1])))
        if (others := len(report["classes"]) - _CLASSES_SHOWN) > 0:
            show(f"  and {others:,} more")


def _row(column: dict[str, Any], target: str) -> list[str]:
    role = "target" if column["name"] == target else "input" if column["used"] else "left out"
    if column["reason"]:
        values = f"({column['reason']})"
    elif "min" in column:
        values = " to ".join(
            end if isinstance(end, str) else format_ordered(end) for end in (column["min"], column["max"])
        )
    else:
        labels = column["labels"]
        values = ", ".join(map(_short, labels[:_LABELS_SHOWN]))
        values += f", ... ({len(labels):,} labels)" if len(labels) > _LABELS_SHOWN else ""
    return [_short(column["name"]), column["type"], role, f"{column['missing']:,}", values]


def _balance(classes: dict[str, int]) -> list[list[str]]:
    total, most = sum(classes.values()), max(classes.values())
    commonest = sorted(classes.items(), key=lambda pair: -pair[1])[:_CLASSES_SHOWN]
    return [
        [f"  {_short(label)}", f"{count:,}", f"{count / total:6.1%}", "#" * round(_BAR * count / most)]
        for label, count in commonest
    ]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 32 else f"{text[:29]}..."
