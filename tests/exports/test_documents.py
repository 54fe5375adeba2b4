"""The exports that people read, and the Python module as a program."""

import io
import math
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import pytest

import dss
from dss.plugin.registry import installed
from dss.rules.printer import format_name, format_value
from dss.testing import ExporterConformance
from tests.exports.test_agreement import ruled

FORMATS = ["sql", "python", "pmml", "xlsx", "html", "svg", "dot"]
HOSTILE = ["=1+1", "{=A1}", "@SUM(1)", "https://example.invalid", "<r><t>x</t></r>", "<script>x</script>", "007"]


class TestBuiltInExporters(ExporterConformance):
    @pytest.fixture(autouse=True, params=FORMATS)
    def _each(self, request):
        self.exporter = installed().exporter(request.param)


@pytest.fixture
def hostile():
    lines = [
        f"RULE {name}: IF {name} = {text} THEN y = {text} BECAUSE {text}"
        for name, text in ((format_name(each), format_value(each)) for each in HOSTILE)
    ]
    inputs = " ".join(f"INPUT {format_name(each)}: TEXT" for each in HOSTILE)
    labels = ", ".join(map(format_value, HOSTILE))
    return dss.parse(f'RULESET "=1</title><script>" {inputs} DECIDE y: {{{labels}}} {" ".join(lines)} END')


def sheet_of(rules):
    return pytest.importorskip("openpyxl").load_workbook(io.BytesIO(rules.export("xlsx")))["Rules"]


def test_the_workbook_has_a_column_for_each_input(examples):
    sheet = sheet_of(dss.load(examples / "loans.rules"))
    header, minors, _, steady, *_ = sheet.iter_rows(min_row=4, values_only=True)
    assert header == ("Rule", "age", "monthly income", "housing", "flagged", "offer", "Because", "Evidence")
    assert minors == ("minors", "< 18", None, None, None, "decline", "Applicants must be adults", "policy")
    assert steady[1:4] == ("≥ 18 and < 65", "> 2500", "own or rent")
    assert sheet.freeze_panes == "B5"


def test_the_workbook_shows_evidence_and_conditions_across_inputs(examples):
    first, *_ = sheet_of(dss.learn(examples / "play-tennis.txt")).iter_rows(min_row=5, values_only=True)
    assert first[-2:] == (1, f"all {first[-3]} such cases were {first[-4]}")
    rules = ruled("INPUT a: NUMBER INPUT w: TEXT", 'a != 3 AND (a > 1 OR NOT w IN ("x or y", "z"))')
    assert [cell.value for cell in sheet_of(rules)[5]][1:3] == ["not 3", "a is > 1 or not (w is “x or y” or z)"]


def test_a_row_is_tall_enough_for_a_long_cell():
    sheet = sheet_of(ruled("INPUT w: TEXT", f"w IN ({', '.join(f'town{n}' for n in range(30))})"))
    assert sheet.row_dimensions[5].height > 3 * sheet.row_dimensions[6].height


def test_no_cell_is_a_formula_or_a_link(hostile):
    cells = [cell for row in sheet_of(hostile).iter_rows() for cell in row if cell.value is not None]
    assert {(cell.data_type, cell.hyperlink, cell.quotePrefix) for cell in cells} == {("s", None, True)}
    assert all(sum(cell.value == text for cell in cells) >= 4 for text in HOSTILE)
    with zipfile.ZipFile(io.BytesIO(hostile.export("xlsx"))) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_the_page_stands_alone_and_keeps_text_as_text(hostile):
    page = pytest.importorskip("lxml.html").fromstring(hostile.export("html"))
    assert page.xpath("//script | //a | //*[@src or @href]") == []
    assert [cell.text for cell in page.xpath("//td[@class='then']")] == HOSTILE


def test_the_drawings_are_those_of_the_tree(hostile, run_dss, tmp_path):
    hostile.save(tmp_path / "h.rules")
    for to in ("svg", "dot"):
        run_dss("tree", "h.rules", "-o", f"tree.{to}")
        assert (tmp_path / f"tree.{to}").read_text() == hostile.export(to)


def test_another_process_writes_the_same_bytes(hostile, tmp_path):
    hostile.save(tmp_path / "rules.rules")
    code = f"import dss; print(ascii([dss.load('rules.rules').export(to) for to in {FORMATS}]))"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.strip() == ascii([hostile.export(to) for to in FORMATS])


def test_the_module_reads_values_and_names_as_the_engine_does():
    inputs = 'INPUT n: INTEGER 0..9 INPUT d: DATE INPUT t: DATETIME INPUT w: {"yes", "1.0", "2"} INPUT id: TEXT'
    tests = ["n > 1", "d > 2024-01-01", "t > 2024-01-01T05:00:00Z", "w = yes", 'w = "2"', 'id IN ("007", "true")']
    rules, module = ruled(inputs, *tests), {}
    exec(rules.export("python"), module)
    base = {"n": 0, "d": "2024-01-01", "t": "2024-01-01", "w": "1.0", "id": "x"}
    values = [True, False, 1, 2, 2.0, 2.5, 7, 10**400, math.inf, "2", " 2e0 ", "1_0", "YES", "true", [2], b"2", 2j]
    values += [Decimal(2), np.float32(2), np.bool_(True), np.datetime64("2024-01-02"), "2024-01-02T00:00+09:00"]
    cases = [base | {name: value} for name in base for value in [*values, "2024-01-02T03:00", "2024-13-01"]]
    cases += [base | {key: 3} for key in ("N", "y", "Y", "other", 5)] + [{" N ": 3}, {"n": 3, "w": None}]
    assert [case for case in cases if module["decide"](case) != rules.decide(case).decision] == []
    with pytest.raises(ValueError, match="n cannot be 12"):
        module["read"]({"n": 12})


def test_the_module_takes_the_deepest_condition(python):
    rules = ruled("INPUT x: NUMBER", "x > 1 AND (x > 9 OR (" * 49 + "x = 3" + "))" * 49)
    assert python.run([rules], [{"x": 3}, {"x": 4}]) == [[1, 0]]
