"""Rules score a table as they learned it, though the options are not given again."""

import io
from datetime import time

import openpyxl
import pytest

import dss
from dss.data.source import Upload
from dss.errors import RuleFileError
from tests.data.helpers import one_column, read, refusal


def table(*cells, delimiter=","):
    return "".join(f'"{cell}"{delimiter}{label}\n' for cell, label in [("x", "y"), *cells]).encode()


def learned(low, high, *more, delimiter=",", **options):
    content = table(*[(low, "low"), (high, "high")] * 3, *((cell, "high") for cell in more), delimiter=delimiter)
    return dss.parse(dss.learn(content, **options).text)


def scored(rules, *cells, delimiter=",", **options):
    rows = rules.score(table(*((cell, "") for cell in cells), delimiter=delimiter), **options).to_pylist()
    return [row["decision"] if row["status"] == "decided" else row["status"] for row in rows]


def test_a_plain_table_leaves_no_comment():
    assert read("x,y\n1.5,a\n").habits.comments() == read("x;y\n1,5;a\n").habits.comments() == ()


def test_columns_that_disagree_leave_no_date_order():
    assert read("a,b,y\n25/01/2024,01/25/2024,p\n").habits.date_order is None


def test_marks_for_gaps_hold(caplog):
    rules = learned("1", "9", "-999", missing=[-999])
    assert scored(rules, "1", "-999", "7", missing=[7]) == ["low", "estimated", "estimated"]
    assert "read with --missing -999," in caplog.text
    assert rules.score([{"x": -999.0}])["status"].to_pylist() == ["estimated"]


def test_a_decimal_mark_settles_a_doubt_but_yields_to_proof():
    rules = learned("5", "1.500", delimiter=";", decimal="comma")
    assert scored(rules, "1.500", delimiter=";") == ["high"]
    assert scored(rules, "1.500", "2.5", delimiter=";") == ["low", "low"]


@pytest.mark.parametrize(("more", "options"), [((), {"decimal": "comma"}), (("1.500,5",), {})])
def test_a_formats_usual_mark_never_overrules_the_learned_one(more, options):
    rules = learned("5", "1.500", *more, **options)
    assert refusal(scored, rules, "1.500").code == "ambiguous-number"
    assert scored(rules, "1.500", decimal="comma") == ["high"]


def test_a_date_format_holds():
    rules = learned("21/03/25", "25/03/21", date_format="%y/%m/%d")
    assert scored(rules, "n/a", "soon", "21/03/25", "2025-03-21") == ["estimated", "invalid", "low", "high"]


@pytest.mark.parametrize(("more", "options"), [((), {"date_format": "%d/%m/%Y"}), (("25/05/2024",), {})])
def test_a_date_order_settles_a_doubt_but_yields_to_proof(more, options, caplog):
    rules = learned("05/01/2024", "01/05/2024", *more, **options)
    assert scored(rules, "01/05/2024", "01/05/2024 10:00") == ["high", "high"]
    assert "read with --date-format %d/%m/%Y," in caplog.text
    assert scored(rules, "01/05/2024", "01/25/2023") == ["low", "low"]
    assert refusal(rules.score, b"x,z\n01/05/2024,01/25/2024\n").code == "ambiguous-date"


@pytest.mark.parametrize(
    ("low", "high", "other"),
    [("1 kg", "9 kg", "9 lb"), ("$1", "$9", "9 €"), ("1%", "9%", "0.09"), ("0.1", "0.9", "9%")],
)
def test_another_scale_is_refused(low, high, other):
    rules = learned(low, high)
    assert scored(rules, low, high) == ["low", "high"]
    assert scored(rules, "9") == ["high"]
    assert refusal(scored, rules, other).code == "other-unit"


@pytest.mark.parametrize(
    "noted", ["{", '{"date_order": "day"}', '{"unit": {}}', '{"decimal": "dot"}', '{"units": 3}', '{"units": {"x": 3}}']
)
def test_a_damaged_comment_is_an_error(noted):
    with pytest.raises(RuleFileError, match="Table read with"):
        dss.parse(f"# Table read with {noted}\nIF x > 1 THEN y = high")


@pytest.mark.parametrize("value", [-999, -999.0, "-999", " -999.0", "n.k.", 99, 98, 100, -1000, 1, "1", True, "x"])
@pytest.mark.parametrize("cells", [("1", "9"), ("a", "b")])
def test_one_case_has_the_gaps_that_a_table_has(cells, value):
    rules = learned(*cells, missing=[-999, 99, "n.k."])
    (row,), decision = rules.score([{"x": value}]).to_pylist(), rules.decide({"x": value})
    assert (decision.status, decision.decision) == (row["status"], row["decision"])
    if value in (-999, "-999", "n.k.", 99):
        assert (decision.status, decision.warnings) == ("estimated", [])


TIMES = [time(hour, 20) for hour in range(0, 24, 2)]


def workbook(times):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "y"), *times]:
        book.active.append(row)
    book.save(content)
    return Upload("times.xlsx", content.getvalue())


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: table(*((f"{at:%H:%M}", y) for at, y in rows)),
        lambda rows: table(*((f"{at:%I:%M:%S %p}", y) for at, y in rows)),
        lambda rows: [{"x": at, "y": y} for at, y in rows],
        workbook,
    ],
    ids=["24 hours", "12 hours", "memory", "workbook"],
)
def test_times_of_day_are_hours(saved, caplog):
    content = saved([(at, "early" if at.hour < 9 else "late") for at in [time(0), *TIMES]])
    rules = dss.parse(dss.learn(content).text)
    assert "IF x <= 8.3333\n" in rules.text
    assert '"x": read as hours' in caplog.text
    assert rules.score(content)["decision"].to_pylist() == ["early"] * 6 + ["late"] * 7
    cells, outcomes = ["8:20", "08:21", "8:20 pm", "8", "9.5"], ["early", "late", "late", "early", "late"]
    assert scored(rules, *cells, "8:60") == [*outcomes, "invalid"]
    assert [rules.decide({"x": cell}).decision for cell in cells] == outcomes


def test_what_only_looks_like_times():
    assert one_column("06:00", "14:00", "22:00") == ["06:00", "14:00", "22:00"]
    assert one_column(*(f"5{n}:30" for n in range(9)), "1:02:10")[-1] == "1:02:10"
    assert 'but also "closed"' in refusal(one_column, *map(str, TIMES), "closed").message
    assert scored(learned("1", "9"), "8:20") == ["invalid"]
