import gzip
import json
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

from dss.data import source
from tests.data.helpers import cells, read, refusal

RECORDS = [
    {"dose": 1.25e-12, "code": "007", "on": date(2024, 3, 4), "ok": True, "y": 1},
    {"dose": None, "code": "7", "on": None, "ok": False, "y": 0},
    {"dose": 1.234, "code": None, "on": date(2024, 4, 3), "ok": True, "y": 1},
]
EXPECTED = {
    "dose": [1.25e-12, None, 1.234],
    "code": ["007", "7", None],
    "on": ["2024-03-04", None, "2024-04-03"],
    "ok": ["true", "false", "true"],
    "y": ["1", "0", "1"],
}


@pytest.mark.parametrize(
    "make", [list, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, lambda rows: pd.DataFrame(rows).convert_dtypes()]
)
def test_tables_in_memory(make):
    assert cells(make(RECORDS)) == EXPECTED


def test_mixed_objects_categories_and_an_index():
    frame = pd.DataFrame({"n": [1, "2.5", None], "y": pd.Categorical(["hi", "lo", None], ["lo", "mid", "hi"])})
    frame.index = pd.Index(["p", "q", "p"], name="shop")
    assert cells(frame) == {"shop": ["p", "q", "p"], "n": [1, 2.5, None], "y": ["hi", "lo", None]}
    assert read(frame).dataset.target.labels == ("lo", "mid", "hi")


def test_a_blank_category_is_a_gap():
    assert cells(pl.DataFrame({"y": ["a", "", "b"]}, {"y": pl.Categorical})) == {"y": ["a", None, "b"]}


def test_narrow_floats_keep_their_spelling():
    assert cells(pa.table({"x": pa.array([0.1], pa.float32()), "y": ["a"]}))["x"] == [0.1]


@pytest.mark.parametrize("given", [42, [1, 2], {"a": 1}, {"a": [1], "b": [1, 2]}, []])
def test_what_is_no_table_is_refused(given):
    assert refusal(read, given).hint


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == cells((tmp_path / "t.parquet").read_bytes(), "stdin") == EXPECTED


@pytest.mark.parametrize("block", [30, source.BLOCK_BYTES])
def test_json_lines(block, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    text = "\n".join(json.dumps(record, default=str) for record in RECORDS)
    assert cells(text, "t.jsonl") == cells(gzip.compress(text.encode()), "t.jsonl.gz") == EXPECTED
    assert cells(json.dumps(RECORDS, default=str, indent=1), "t.json") == EXPECTED
    mixed = '{"n": 1}\n{"n": "2.5"}\n\n{"n": "n/a", "y": ["a"]}\n'
    assert cells(mixed, "t.jsonl") == {"n": [1, 2.5, None], "y": [None, None, '["a"]']}


@pytest.mark.parametrize("line", ['{"n": ', "3", '{"n": ' * 100_000], ids=len)
def test_bad_json_names_its_line(line):
    assert refusal(read, f'{{"n": 1}}\n{line}\n', "t.jsonl").line == 2


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Trial")
    for row in [
        [],
        ["Doses"],
        [],
        list(RECORDS[0]),
        *(record.values() for record in RECORDS),
        [None, "Total", None, None, 2],
    ]:
        sheet.append([None, *row])
    sheet["B6"] = "#DIV/0!"
    other = book.create_sheet("Other")
    for row in [["n", "y"], [1, "a"], [2, "b"], [3, "a"], ["four", "b"]]:
        other.append(row)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


def test_a_workbook_gives_its_first_table(workbook):
    assert cells(workbook) == EXPECTED
    assert "--sheet" in read(workbook).notices[0]


def test_a_sheet_is_picked_by_name_or_number(workbook):
    assert refusal(read, workbook, sheet="other").line == refusal(read, workbook, sheet=3).line == 5
    assert "Trial" in refusal(read, workbook, sheet="Trail").hint


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff", "t.jsonl", "t.names"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short"])
def test_a_damaged_file_is_refused(name, content):
    assert refusal(read, content, name).source == name


def test_names_with_escapes_long_lists_and_no_periods(tmp_path):
    (tmp_path / "t.names").write_text(
        "good,\n  bad | classes\n\nid: ignore\nsize\\: cm: continuous\nshop: Jo's, a\\,b.\nk: discrete 9"
    )
    (tmp_path / "t.data").write_text("1, 2.5, a\\,b, x, bad.\r\n\r\n2,?,Jo's,y,good | remark\r\n")
    assert cells(tmp_path / "t.data") == {
        "size: cm": [2.5, None],
        "shop": ["a,b", "Jo's"],
        "k": ["x", "y"],
        "class": ["bad", "good"],
    }
    for row in "1,2,Jo's,x", "1,2,Al's,x,bad":
        (tmp_path / "t.test").write_text(f"| remark\n{row}\n")
        assert refusal(read, tmp_path / "t.test").line == 2


def test_data_beside_names_that_are_prose(tmp_path):
    (tmp_path / "t.names").write_text("1. Title: Plants\n\nThe columns are as follows\n")
    (tmp_path / "t.data").write_text("5.1,a\n4.9,a\n")
    assert cells(tmp_path / "t.data") == {"column1": [5.1, 4.9], "column2": ["a", "a"]}
