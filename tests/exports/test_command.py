"""`dss export`, the route, and another package's exporter."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

import dss

PLUGIN = """
import dss
from marshmallow import Schema, fields
from dss.plugin.exporters import Exporter, option

class Options(Schema):
    times = option(fields.Integer, 1, "how often")

@dss.hookimpl
def register_exporters():
    return [Exporter("count", "Counts", lambda rules, options: {body}, {suffixes}, options=Options)]
"""


@pytest.fixture
def rules(examples, tmp_path):
    return dss.load(shutil.copy(examples / "loans.rules", tmp_path))


def test_it_prints_or_writes_what_python_returns(run_dss, rules, tmp_path):
    sql = rules.export("sql", dialect="mysql")
    assert run_dss("export", "loans.rules", "--to", "sql", "--dialect", "mysql").stdout == sql
    printed = json.loads(run_dss("export", "loans.rules", "--to", "sql", "--set", "dialect=mysql", "--json").stdout)
    assert printed == {"format": "sql", "version": rules.version, "output": None, "text": sql}
    assert run_dss("export", "loans.rules", "-o", "Table.XLSX").stdout == "Wrote xlsx to Table.XLSX\n"
    piped = run_dss("export", "loans.rules", "--to", "xlsx").stdout_bytes
    assert (tmp_path / "Table.XLSX").read_bytes() == piped == rules.export("xlsx")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "no format is named"),
        ("-o out.txt", "does not tell the format"),
        ("--to sqll", "Did you mean sql?"),
        ("--to sql --dialect oracle", "Must be one of: standard"),
        ("--to python --dialect sqlite", "python takes: no options"),
        ("--to xlsx --json", "is not text"),
        ("--to sql -o loans.rules", "not a rule file"),
        ("--to sql -o link.sql", "would replace the rule file"),
    ],
)
def test_a_wrong_request_is_refused_and_changes_nothing(run_dss, rules, tmp_path, arguments, words):
    (tmp_path / "link.sql").symlink_to("loans.rules")
    result = run_dss("export", "loans.rules", *arguments.split())
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert (tmp_path / "loans.rules").read_text() == rules.text


def test_a_workbook_never_goes_to_a_terminal(rules, tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "dss", "export", "loans.rules", "--to", "xlsx"]
    run = subprocess.run(command, cwd=tmp_path, stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.close(screen)
    os.close(terminal)
    assert (run.returncode, "-o rules.xlsx" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("body", "suffixes", "status", "words"),
    [
        ("'ab' * options['times']", "('.count',)", 0, "abab"),
        ("1 / 0", "('.count',)", 1, "count, from the plugin p.py, failed: ZeroDivisionError"),
        ("None", "('.count',)", 1, "must return text or bytes"),
        ("''", "'.count'", 2, 'there is no format "count"'),
    ],
)
def test_an_exporter_from_elsewhere(run_dss, rules, tmp_path, body, suffixes, status, words):
    (tmp_path / "p.py").write_text(PLUGIN.format(body=body, suffixes=suffixes))
    result = run_dss("export", "loans.rules", "--plugin", "p.py", "--to", "count", "--set", "times=2")
    assert (result.exit_code, words in result.output) == (status, True)
