"""Tables as particular programs save them, and what an upload may unpack to."""

import io
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest

from dss.data import source
from tests.data.helpers import cells, read, refusal

CLEAN = {"x": [1, 2, 4], "g": ["a", "b", "a"], "y": ["p", "q", "p"]}
IMPORT_IDS = ",".join(['"{""ImportId"":""QID1""}"'] * 3)


def workbook(*rows, **far):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in far.items():
        book.active[place] = value
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        " x | g | y \n---+---+---\n 1 | a | p\n 2 | b | q\n 4 | a | p\n(3 rows)\n",
        "x,g,y\n-,-,-\n1,a,p\n2,b,q\n4,a,p\n\n(3 rows affected)\n",
        "| x | g | y |\n|---:|:---|---|\n| 1 | a | p |\n| 2 | b | q |\n| 4 | a | p |\n",
        f"x,g,y\nHow many?,Which one?,Why?\n{IMPORT_IDS}\n1,a,p\n2,b,q\n4,a,p\n",
        "x,g,y\n1,a,p\n2,b,q\n4,a,p\n7,Total,\n,,\nSource: sales ledger,,\n",
    ],
    ids=["psql", "sqlcmd", "markdown", "qualtrics", "report"],
)
def test_what_surrounds_a_table_is_skipped_with_a_notice(text):
    assert cells(text) == CLEAN
    assert "skipped" in read(text).notices[0]


def test_text_under_a_workbooks_name():
    assert cells("x\tg\ty\n1\ta\tp\n2\tb\tq\n4\ta\tp\n", "export.xls") == CLEAN


@pytest.mark.parametrize("orient", ["columns", "split", "index"])
def test_a_table_inside_one_json_object_is_not_taken_for_one_row(orient):
    assert "records" in refusal(read, pd.DataFrame(CLEAN).to_json(orient=orient), "t.json").hint


def test_a_workbooks_number_is_never_taken_for_thousands():
    assert cells(workbook(["n", "x", "y"], ["1,5", 1.234, "p"], ["2,5", 2.345, "q"]))["x"] == [1.234, 2.345]
    mixed = workbook(["x", "y"], [1.234, "p"], ["2,5", "q"], [3, "p"], ["4.000", "q"])
    assert refusal(read, mixed).code == "stray-value"
    assert cells(mixed, decimal="comma")["x"] == [1.234, 2.5, 3, 4000]


def test_a_duration_is_in_seconds_whatever_its_library_counts():
    days = pd.to_timedelta([1, None], "D")
    for table in (pd.DataFrame({"x": days.as_unit("ns"), "y": "p"}), pl.DataFrame({"x": days.as_unit("ms"), "y": "p"})):
        assert cells(table)["x"] == [86_400, None]


def test_periods_and_long_integers_are_read_as_in_their_csv():
    table = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "n": [2**60, 2**60 + 1], "y": "p"})
    assert cells(table) == cells(table.to_csv(index=False))


def test_a_stray_cell_in_a_far_corner_is_refused_and_exhausts_no_memory(tmp_path):
    content = workbook(["x", "y"], [1, "p"], XFD1048576="oops")
    (tmp_path / "far.xlsx").write_bytes(content)
    assert "XFD1048576" in refusal(read, tmp_path / "far.xlsx").message
    assert refusal(read, content).code == "too-large"


def test_a_damaged_workbook_is_refused():
    content = workbook(["x", "y"], [1, "p"])
    start = zipfile.ZipFile(io.BytesIO(content)).getinfo("xl/worksheets/sheet1.xml").header_offset + 80
    assert refusal(read, content[:start] + bytes(20) + content[start + 20 :]).code == "bad-workbook"


@pytest.mark.parametrize(("limit", "size"), [("MAX_UNPACKED_UPLOAD", 100), ("MAX_UPLOAD_CELLS", 8)])
@pytest.mark.parametrize("writer", ["to_excel", "to_parquet"])
def test_only_uploads_are_limited(monkeypatch, tmp_path, limit, size, writer):
    path = tmp_path / ("t.xlsx" if writer == "to_excel" else "t.parquet")
    getattr(pd.DataFrame(CLEAN), writer)(path, index=False)
    monkeypatch.setattr(source, limit, size)
    assert cells(path) == CLEAN
    assert refusal(read, path.read_bytes()).code == "too-large"


def test_sparse_rows_count_as_the_cells_that_they_fill(monkeypatch):
    monkeypatch.setattr(source, "MAX_UPLOAD_CELLS", 8)
    assert refusal(read, "@relation r\n@attribute x real\n@attribute y {p}\n@data\n" + "{}\n" * 5).code == "too-large"


def test_a_row_with_one_currency_sign_holds_units():
    assert cells("x,y\n$,\n1,p\n2,q\n4,p\n")["x"] == CLEAN["x"]


def test_a_remark_that_mentions_a_column_is_not_the_header():
    assert cells("# sorted by x, g, y\nx,g,y\n1,a,p\n2,b,q\n4,a,p\n", target="y") == CLEAN
