import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import dss
from dss.data import source
from dss.errors import OptionError
from dss.scoring import score_csv
from tests.data.helpers import refusal

RULES = """
RULESET "parcels"
INPUT weight: NUMBER
INPUT sent: DATE DEFAULT 2024-06-01
INPUT zone: {"1", "2", ...} DEFAULT "1"
INPUT insured: {"Yes", "No"} DEFAULT "No"
DECIDE route: {"old", "air", "safe", "truck", "van"}
RULE old: IF sent < 2024-04-01 THEN route = "old"
RULE air: IF zone = "2" THEN route = "air"
RULE safe: IF insured = "Yes" THEN route = "safe"
RULE truck: IF weight > 100 THEN route = "truck"
ELSE route = "van"
END
"""


def scored(text, **keywords):
    out = io.BytesIO()
    summary = score_csv(dss.parse(RULES).engine, text.encode(), out, **keywords)
    return list(csv.DictReader(io.StringIO(out.getvalue().decode(), newline=""))), summary


def outcomes(text):
    return [row["decision"] or row["status"] for row in scored(text)[0]]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 32)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weight;k\n1.500,5 kg;a\n2,5 kg;a\nn/a;a\n9 lb;a\n", ["truck", "van", "undetermined", "invalid"]),
        ("k,WEIGHT \na,$500\na,heavy\na,007\na,inf\n", ["truck", "invalid", "van", "invalid"]),
        ("weight,zone\n1,2.0\n1,1.0\n1,NA\n", ["air", "van", "van"]),
        ("weight,insured\n1,YES\n1,TRUE\n1,false\n1,maybe\n", ["safe", "safe", "van", "invalid"]),
        (
            "weight,sent\n1,13/03/2024\n1,03/04/2024\n1,2024-03-31 23:00-05:00\n1,soon\n",
            ["old", "van", "old", "invalid"],
        ),
        ("weight\n500\n\n1\n", ["truck", "undetermined", "van"]),
    ],
)
def test_cells_are_read_as_learning_reads_them(text, expected):
    assert outcomes(text) == expected


def test_evidence_in_a_later_batch_settles_an_earlier_one(small_blocks):
    assert outcomes("weight;k\n" + "1.500;a\n" * 20 + "2,5;a\n") == ["truck"] * 20 + ["van"]
    assert outcomes("weight;k\n" + "1.500;a\n" * 20 + "2.5;a\n") == ["van"] * 21
    assert outcomes("weight,sent\n" + "1,03/04/2024\n" * 20 + "1,03/13/2024\n") == ["old"] * 21


def test_a_convention_never_flips(small_blocks):
    assert outcomes("weight;k\n2,5;a\n" + "1.500;a\n" * 20 + "2.5;a\n") == ["van"] + ["truck"] * 20 + ["invalid"]
    assert outcomes("weight,k\n" + "1,a\n" * 20 + "$500,a\n" * 20) == ["van"] * 20 + ["truck"] * 20


def test_doubt_is_refused_as_in_learning():
    assert refusal(scored, "weight;k\n1.500;a\n").code == "ambiguous-number"
    assert refusal(scored, "weight,sent\n1,03/04/2024\n").code == "ambiguous-date"


def test_a_tested_input_needs_one_column():
    assert 'Did you mean "wieght"?' in refusal(scored, "wieght,k\n1,a\n").hint
    assert refusal(scored, "weight,weight\n1,500\n").code == "repeated-column"


def test_cells_pass_through_unless_a_spreadsheet_would_run_them():
    kept = ["007", "1.50", " padded ", 'a "b", c', "two\nlines", "NA", "-5", "-1.5e3", "-$3", "+", "-", "<=50K", ""]
    live = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "-1+cmd|' /C calc'!A0"]
    text = io.StringIO()
    csv.writer(text).writerows([["=note", "weight"], *([cell, 1] for cell in kept + live)])
    assert [row["'=note"] for row in scored(text.getvalue())[0]] == kept + [f"'{cell}" for cell in live]


def test_a_tables_own_status_column_is_kept():
    (row,), summary = scored("weight,status\n500,open\n")
    assert (row["status"], row["dss_status"], row["decision"]) == ("open", "decided", "truck")
    assert "dss_status" in summary.notices[-1]


def test_a_skipped_row_is_reported():
    rows, summary = scored("k,weight,j\na,1,x\n,,\nb,2,y\nTotal,3,\n")
    assert (len(rows), sum("DEFAULT" not in notice for notice in summary.notices)) == (2, 2)


def test_python_callers_hear_of_a_skipped_row(caplog):
    assert len(dss.parse(RULES).score(b"k,weight\na,1\n,\n")) == 1
    assert "skipped 1 row" in caplog.text


def test_the_row_limit():
    assert scored("weight\n1\n2\n", max_rows=2)[1].rows == 2
    assert refusal(scored, "weight\n1\n2\n3\n", max_rows=2).code == "too-many-rows"


def test_bytes_never_name_a_file(tmp_path):
    (tmp_path / "t.csv").write_text("weight\n1\n")
    assert refusal(scored, str(tmp_path / "t.csv")).code == "missing-column"


@pytest.mark.parametrize("make", [list, pd.DataFrame, pl.DataFrame])
def test_a_table_in_memory_keeps_its_types_and_rows(make):
    rows = [{"weight": 1.5, "zone": 2.0, "insured": False}, {"weight": 1.5, "zone": 1.0, "insured": True}]
    result = dss.parse(RULES).score(make([*rows, dict.fromkeys(rows[0])]))
    assert result["decision"].to_pylist() == ["air", "safe", None]
    assert result["weight"].to_pylist() == [1.5, 1.5, None]


def test_no_rows_give_no_decisions():
    assert scored("weight,k\n")[0] == []
    assert dss.parse(RULES).score([]).column_names == ["decision", "status", "rule", "confidence", "warnings"]


@pytest.fixture
def files(run_dss):
    Path("r.rules").write_text(RULES)
    Path("t.csv").write_text("k,weight\n" + "a,500\n" * 20)


def test_the_output_may_be_the_input(run_dss, files, small_blocks):
    expected = run_dss("score", "r.rules", "-", stdin=Path("t.csv").read_text()).stdout
    assert expected.splitlines()[:2] == [
        "k,weight,decision,status,rule,confidence,warnings",
        "a,500,truck,decided,truck,,",
    ]
    assert run_dss("score", "r.rules", "t.csv", "-o", "t.csv").stdout == "Scored 20 rows into t.csv: 20 decided\n"
    assert Path("t.csv").read_text() == expected


@pytest.mark.parametrize("output", [[], ["-o", "t.csv"], ["-o", "new.csv"]])
def test_a_failure_leaves_no_partial_output(run_dss, files, small_blocks, output):
    text = "k,weight\n" + "a,500\n" * 200 + "a,1,2\n"
    Path("t.csv").write_text(text)
    result = run_dss("score", "r.rules", "t.csv", *output)
    assert (result.exit_code, result.stdout, Path("t.csv").read_text()) == (1, "", text)
    assert sorted(path.name for path in Path().iterdir()) == ["r.rules", "t.csv"]


@pytest.mark.parametrize("output", ["r.rules", "book.xlsx"])
def test_csv_is_not_written_under_another_formats_name(run_dss, files, output):
    assert run_dss("score", "r.rules", "t.csv", "-o", output).exit_code == 2


def test_json(run_dss, files, small_blocks):
    report = json.loads(run_dss("score", "r.rules", "t.csv", "--json").stdout)
    assert (report["statuses"], len(report["decisions"]), report["decisions"][0]["rule"]) == (
        {"decided": 20},
        20,
        "truck",
    )
    assert json.loads(run_dss("score", "r.rules", "t.csv", "--json", "-o", "o.csv").stdout)["rows"] == 20


def test_the_probability_of_a_class(run_dss):
    Path("t.csv").write_text("plan,left\n" + "basic,Yes\n" * 3 + "basic,No\n" + "gold,No\n" * 3 + ",\n,No\n")
    rules = dss.learn("t.csv")
    rules.save("r.rules")
    rows = rules.score("t.csv", probability="yes").to_pylist()
    expected = [rules.decide({"plan": row["plan"]}).to_dict()["probabilities"].get("Yes", 0) for row in rows]
    assert [row["probability"] for row in rows] == pytest.approx(expected, abs=1e-3)
    command = ["score", "r.rules", "t.csv", "--probability", "Yes"]
    printed = csv.DictReader(io.StringIO(run_dss(*command).stdout))
    for found in (printed, json.loads(run_dss(*command, "--json").stdout)["decisions"]):
        assert [float(row["probability"]) for row in found] == [row["probability"] for row in rows]
    assert rules.score([], probability="No").column_names[-1] == "probability"
    assert rules.score([{"plan": "gold", "probability": 1}], probability="No").column_names[-1] == "dss_probability"


@pytest.mark.parametrize(
    ("rules", "hint"), [(RULES, 'Did you mean "truck"?'), ("IF weight > 1 THEN fee = 5", "It is a number")]
)
def test_a_probability_needs_a_class(rules, hint):
    with pytest.raises(OptionError) as caught:
        dss.parse(rules).score([{"weight": 1}], probability="truk")
    assert hint in caught.value.problems[0].hint


def test_a_clean_file_imports_nothing_that_it_does_not_need(files, examples):
    script = f"""
import sys
from dss.cli.main import main
for arguments in ["score", "r.rules", "t.csv"], ["inspect", {str(examples / "penguins.csv")!r}]:
    main(arguments, standalone_mode=False)
assert not {{"pandas", "polars", "numba", "clevercsv", "charset_normalizer", "fastexcel"}} & set(sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
