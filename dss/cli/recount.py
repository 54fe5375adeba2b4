"""`dss recount`: fresh evidence for the learned rules."""

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.progress import reporting
from dss.cli.reading import file_options
from dss.data.options import ReadOptions


@click.command()
@click.argument("rules")
@click.argument("data")
@click.option("--adopt", multiple=True, metavar="RULE", help="Make this policy a learned rule. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Report, and leave the file as it is.")
@click.option("--force", is_flag=True, help="Write the file even if the new evidence makes a TEST fail.")
@click.option("-t", "--target", metavar="COLUMN", help="The column of outcomes.  [default: the one that is decided]")
@file_options
@json_option
def recount(
    rules: str, data: str, adopt: tuple[str, ...], dry_run: bool, force: bool, reading: ReadOptions, as_json: bool
) -> None:
    """Count the learned rules' evidence again, on a newer table.

    Only the EVIDENCE clauses in the file RULES change. Policies are measured on DATA, and left as they are.
    """
    from dss.api import parse
    from dss.engine.testing import failed_tests, not_replaced
    from dss.provenance import Opened

    file = Opened(rules)
    old = parse(file.typed, source=rules)
    with reporting():
        new, report = old.recount(data, adopt, **vars(reading))
    written = new.text != old.text and not dry_run
    if written:
        if not force and not failed_tests(old.engine) and (failures := failed_tests(new.engine)):
            raise not_replaced(rules, failures)
        file.rewrite(new.text)
    for line in report.notices:
        notice(line)
    if as_json:
        show_json(report.to_dict() | {"written": written})
    else:
        show(report.text() + (f"\nWrote {rules}." if written else ""))
