import csv
import gzip
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss.data import source
from dss.data.opening import open_table
from dss.data.options import ReadOptions
from tests.data.helpers import cells, read, refusal

CLEAN = "café,price,sold\ncrème,3.5,yes\nthé,2,no\nmaïs,4,yes\nthé,1.25,no\n"
HEADER, BODY = CLEAN.split("\n", 1)
SAVINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "padded": CLEAN.replace(",", " ,  "),
    "padded quotes": CLEAN.replace(",yes", ', "yes"'),
    "single quotes": CLEAN.replace("yes", "'yes'").replace("no", "'no'"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a bom": CLEAN.encode("utf-16-le"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "nul padding": CLEAN.replace("crème", "crème\0"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Sales, by product\n\n" + CLEAN,
    "padded title": "Sales,,\nMarch,,\n,,\n" + CLEAN,
    "remark": "# exported today\n" + CLEAN,
    "remark with commas": "# by Ann, Monday, noon\n" + CLEAN,
    "units": f"{HEADER}\n,(EUR),\n{BODY}",
    "rule": f"{HEADER}\n---,---,---\n{BODY}",
    "empty rows": CLEAN.replace("no\n", "no\n,,\n\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "closing separators": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "closing separator in the header": f"{HEADER},\n{BODY}",
    "totals": CLEAN + "Total,10.75,\n",
    "header again": CLEAN.replace("maïs", f"{HEADER}\nmaïs"),
    "case": CLEAN.replace("4,yes", "4,YES").replace("1.25,no", "1.25,No"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("block", [16, source.BLOCK_BYTES])
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_another_way_reads_the_same(saving, block, monkeypatch):
    expected = cells(CLEAN)
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    assert cells(SAVINGS[saving], "table.txt") == expected


def raw_rows(content, **options):
    with open_table(content, ReadOptions(**options)) as table:
        return [
            list(row) for batch in table.batches() for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
        ]


@given(
    st.lists(st.lists(st.text('a1,"\n\r;é', max_size=5), min_size=2, max_size=2), min_size=1),
    st.sampled_from([8, 50, 10_000]),
)
def test_blocks_of_any_size_give_the_cells_that_were_written(rows, block):
    rows = [["k", *row] for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows([["x", "y", "z"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK_BYTES", block)
        assert raw_rows(text.getvalue().encode(), delimiter=",", header=True) == rows


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("", "empty-table", None),
        ("a,b\n", "empty-table", None),
        ("a,b,c\n1,2,x\n\n3,y\n4,5,z\n", "ragged-row", 4),
        ('a,b\n1,"x\ny"\n2,y,z\n3,x\n', "ragged-row", 4),
        ('a,b\n1,x\n2,"y\n3,x\n4,y\n', "open-quote", 3),
        ('a,b\n1,"x\n2,y\n3,"x\n4,y\n', "open-quote", 2),
        ("a,b\n" + "1,x\n" * 500 + '2,"y\n3,x\n', "open-quote", 502),
        ("Title\n\na,b\n1,x\n,\n2,y\n3,x\n\nfour,y\n", "stray-value", 9),
        (bytes(range(256)) * 9, "not-text", None),
        (gzip.compress(CLEAN.encode())[:-9], "bad-gzip", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_with_its_line(text, code, line):
    problem = refusal(read, text)
    assert (problem.code, problem.line) == (code, line)
    assert problem.hint


@pytest.mark.parametrize("text", ["5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n", "a,x,no\na,y,no\nb,x,yes\n"])
def test_a_file_without_a_header_keeps_its_first_row(text):
    reading = read(text)
    assert (reading.rows, reading.dataset.target.name) == (3, "column3")
    assert "--header" in reading.notices[0]
    assert read(text, header=True).rows == 2


@pytest.mark.parametrize("header", ["land,2019,2020,kind", "0,1,2,3", ",a,b,c"])
def test_a_header_may_hold_numbers_or_a_blank(header):
    assert read(f"{header}\nfr,1,2,x\nde,3,4,y\nes,5,6,x\n").rows == 3


def test_a_first_row_that_could_be_either_is_refused():
    text = "word,spam\ncash,spam\nhello,ham\n"
    assert refusal(read, text).code == "ambiguous-header"
    assert read(text, target="spam").rows == 2
    assert read(text, header=False).rows == 3


def test_a_first_row_with_rare_labels_is_not_taken_for_a_header():
    assert refusal(read, "7,rare,odd\n" + "1,a,x\n2,a,x\n" * 3).code == "ambiguous-header"


def test_a_case_called_total_is_kept():
    assert read("brand,litres,pumps\nShell,40,3\nEsso,35,4\nTotal,38,2\n").rows == 3
    assert read("loss,paid,fraud\npart,40,no\npart,35,no\ntotal,75,yes\n").rows == 3


def test_one_column_keeps_its_gaps_spaces_and_decimal_commas():
    assert cells("van type\nsmall van\n\nbig van\n\n") == {"van type": ["small van", None, "big van"]}
    assert cells("weight\n1,5\n2,25\n") == {"weight": [1.5, 2.25]}


def test_aligned_columns_may_hold_spaces():
    assert cells("sky         play\nlight rain  yes\nsun         no\n", "t.txt")["sky"] == ["light rain", "sun"]
    assert cells("a b c\n1 2 x\n3 4 y\n")["b"] == [2, 4]


def test_names_are_unique_and_never_blank():
    assert list(cells('x,,x, x_2 ,"two\nlines"\n1,2,3,4,a\n')) == ["x", "column2", "x_3", "x_2", "two lines"]


def test_an_accent_far_down_the_file_sets_the_encoding():
    assert cells(("a,b\n" + "tea,1\n" * 200_000 + "thé,2\n").encode("cp1252"))["a"][-1] == "thé"


def test_the_encoding_can_be_named():
    content = "город,да\nОмск,x\n".encode("koi8-r")
    assert cells(content, encoding="koi8-r")["город"] == ["Омск"]
    assert refusal(read, content, encoding="utf-8").code == "bad-encoding"


def test_an_upload_cannot_unzip_without_end(monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_UPLOAD", 1000)
    assert refusal(read, gzip.compress(b"a,b\n" * 1000)).code == "too-large"


def test_ten_thousand_columns():
    rows = [[f"c{i}" for i in range(10_000)], *([f"{row}.5", "ab"[row % 2]] * 5000 for row in range(3))]
    assert len(read("\n".join(map(",".join, rows))).dataset.inputs) == 9999


def test_a_hundred_thousand_labels():
    dataset = read("x,y\n" + "".join(f"v{i % 100_000},{'ab'[i % 2]}\n" for i in range(300_000))).dataset
    assert len(dataset.inputs[0].labels) == 100_000
