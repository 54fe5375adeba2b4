import json

import pytest

from tests.data.helpers import FAULTS


def test_json(run_dss):
    report = json.loads(run_dss("inspect", FAULTS / "14-id-column.csv", "--json").stdout)
    assert (report["rows"], report["target"], report["classes"]) == (12, "stays", {"yes": 6, "no": 6})
    assert [[column[key] for key in ("name", "type", "missing", "labels", "used")] for column in report["columns"]] == [
        ["ticket", "text", 0, [], False],
        ["plan", "label", 0, ["gold", "basic"], True],
        ["stays", "label", 0, ["yes", "no"], True],
    ]


def test_every_option_reaches_the_reader(run_dss):
    options = (
        "--no-header --delimiter : --decimal comma --encoding cp1252 --date-format %d/%m/%Y --missing x --format csv"
    )
    options += " --target column1 --type column4=label --ignore column5 --use column3 --drop-duplicates --json"
    report = json.loads(
        run_dss("inspect", "-", *options.split(), stdin="a:1,234:03/04/2024:1:k\n" * 2 + "b:x:x:2:k\n").stdout
    )
    assert [column.get("min", column["type"]) for column in report["columns"]] == [
        "label",
        1.234,
        "2024-04-03",
        "label",
        "text",
    ]
    assert (report["rows"], report["cases"], report["target"]) == (3, 2, "column1")


def test_text_is_safe_for_a_terminal(run_dss):
    assert "\x1b" not in run_dss("inspect", "-", stdin="x,y\n1,\x1b[2Ja\n2,b\n").stdout


def test_a_table_with_no_usable_target_can_still_be_seen(run_dss):
    result = run_dss("inspect", "-", stdin="x,y\n1,\n2,\n")
    assert result.exit_code == 0
    assert "--target" in result.stderr


@pytest.mark.parametrize("arguments", ["", "t.csv --typo", "t.csv --type x"])
def test_wrong_usage_is_json_too(run_dss, arguments):
    result = run_dss("inspect", *arguments.split(), "--json")
    (error,) = json.loads(result.stdout)["errors"]
    assert (result.exit_code, error["code"]) == (2, "bad-usage")
    assert error["message"] in result.stderr


def test_a_missing_file_is_an_error(run_dss):
    assert run_dss("inspect", "absent.csv").exit_code == run_dss("inspect", ".").exit_code == 1
