"""`dss check`: a rule file's errors, its tests, and what else its author should know."""

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.reading import file_options
from dss.data.options import ReadOptions
from dss.errors import RuleFileError


@click.command()
@click.argument("rules")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--data", metavar="FILE", help="Real cases, to rank gaps by and to find inputs that they lack.")
@file_options
@json_option
def check(rules: str, strict: bool, data: str | None, reading: ReadOptions, as_json: bool) -> None:
    """Find errors, gaps and rules that do nothing, and run the file's tests.

    The exit status is 1 if RULES has an error or one of its tests fails.
    """
    from dss.analysis.check import Finding, Report, check_text
    from dss.rules.source import read_source

    try:
        report = check_text(read_source(rules), rules, data, reading)
    except RuleFileError as error:
        report = Report([Finding.of(problem) for problem in error.problems], rules)
    if as_json:
        show_json(report.to_dict() | {"ok": report.ok(strict)})
    else:
        show(report.text())
    for text in report.notices:
        notice(text)
    if not report.ok(strict):
        click.get_current_context().exit(1)
