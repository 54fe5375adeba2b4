"""`dss score`: a decision for every row of a table."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.reading import file_options
from dss.data.options import ReadOptions
from dss.errors import OptionError, Problem
from dss.files import replacing
from dss.text import counted, printable

if TYPE_CHECKING:
    from dss.engine.engine import Engine
    from dss.scoring import Summary


@click.command()
@click.argument("rules")
@click.argument("data")
@click.option("-o", "--output", metavar="FILE", help="The CSV file to write.  [default: standard output]")
@click.option("--probability", metavar="CLASS", help="Add a column with the chance of this class, to rank by.")
@file_options
@json_option
def score(
    rules: str, data: str, output: str | None, probability: str | None, reading: ReadOptions, as_json: bool
) -> None:
    """Decide every row of a table.

    Writes CSV: each row of DATA (a file, or - for standard input), then its decision, status, rule, confidence and
    warnings. With --json, prints the counts and, unless they go to a file, the decisions.
    """
    from dss.api import load
    from dss.scoring import score_csv

    engine = load(rules).engine
    if output is None or output == "-":
        summary = _print(engine, data, reading, probability, as_json)
    else:
        _check_output(output)
        delimiter = "\t" if output.lower().endswith(".tsv") else ","
        with replacing(output) as out:
            summary = score_csv(engine, data, out, reading, delimiter=delimiter, probability=probability)
        if as_json:
            show_json({**summary.to_dict(), "output": output})
        else:
            counts = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.most_common())
            show(f"Scored {counted(summary.rows, 'row')} into {output}" + (f": {counts}" if counts else ""))
    for text in summary.notices:
        notice(text)
    if invalid := summary.statuses["invalid"]:
        notice(f"no decision for {counted(invalid, 'invalid row')}; the warnings column says why")


def _check_output(output: str) -> None:
    """CSV under another format's name would destroy a workbook or a rule file, and open as neither."""
    from dss.plugin.registry import installed

    others = [offer.item for name, offer in installed().loaders.items() if name != "csv"]
    if (suffix := Path(output).suffix.lower()) in {".rules", ".gz"}.union(*(loader.extensions for loader in others)):
        hint = f"Use -o {Path(output).with_suffix('.csv')}."
        raise OptionError(Problem("bad-output", f"the output is CSV, so its name cannot end in {suffix}", hint))


def _print(engine: Engine, data: str, reading: ReadOptions, probability: str | None, as_json: bool) -> Summary:
    from dss.scoring import score_csv

    # Held back until the end, so that a failure prints no partial table.
    with tempfile.TemporaryFile() as file:
        draft = cast(BinaryIO, file)
        summary = (_write_json if as_json else score_csv)(engine, data, draft, reading, probability=probability)
        draft.seek(0)
        if sys.stdout.isatty():
            sys.stdout.writelines(printable(line.decode()) for line in draft)
        else:
            shutil.copyfileobj(draft, sys.stdout.buffer)
        sys.stdout.flush()
    return summary


def _write_json(engine: Engine, data: str, out: BinaryIO, reading: ReadOptions, *, probability: str | None) -> Summary:
    from dss.scoring import scoring

    out.write(b'{"decisions": [')
    with scoring(engine, data, reading, probability=probability) as scorer:
        for number, batch in enumerate(scorer.decisions()):
            out.write((", " * bool(number) + json.dumps(batch.to_pylist(), ensure_ascii=False)[1:-1]).encode())
    out.write(f"], {json.dumps(scorer.summary.to_dict(), ensure_ascii=False)[1:]}\n".encode())
    return scorer.summary
