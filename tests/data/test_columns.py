import math
from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dss
from dss.data.cells import Distinct
from dss.data.numbers import Numerals, plain_numbers
from tests.data.helpers import cells, one_column, read, refusal


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,234.5", "1,000", "7"], [1234.5, 1000, 7]),
        (["1.234,5", "1.000", "7"], [1234.5, 1000, 7]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "0.567"], [1.234, 0.567]),
        (["1 234,5", "12\u202f000", "1'500"], [1234.5, 12000, 1500]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$1,200", "-$3", "($4)", "$-5", "6"], [1200, -3, -4, -5, 6]),
        (["3,50 €", "12 €"], [3.5, 12]),
        (["12 kg", "1.5kg", "0"], [12, 1.5, 0]),
        (["1 year", "2 years"], [1, 2]),
        (["15%", "2.5 %"], [15, 2.5]),
        (["−1", "2-", "+3", "1E3", "４"], [-1, -2, 3, 1000, 4]),
        ([" $1,200.00 ", " $-   ", " $(5.00)"], [1200, 0, -5]),
        (["(5,50) €", "-   €"], [-5.5, 0]),
        (["٣٠", "١٢٫٥", "४५"], [30, 12.5, 45]),
        (["３００"], [300]),
        (["\u200e-5", "\u200f3"], [-5, 3]),
        (["1", "n/a", "#N/A", "NaN", "-", "#DIV/0!", "NULL"], [1, *[None] * 6]),
    ],
)
def test_numbers(texts, expected):
    assert one_column(*texts) == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["3G", "4G"],
        ["1st", "2nd"],
        ["1-5", "6-10"],
        ["1.2.10", "1.2.11"],
        ["12345678901234567891", "12345678901234567892"],
    ],
)
def test_labels_that_look_like_numbers(texts):
    assert one_column(*texts) == texts


@pytest.mark.parametrize("text", ["1,234", "1.234"])
def test_a_mark_that_could_be_either_is_refused_until_something_settles_it(text):
    problem = refusal(one_column, "5", text)
    assert (problem.code, problem.line) == ("ambiguous-number", 3)
    assert '"x"' in problem.message
    assert "--decimal" in problem.hint
    point, comma = (1234, 1.234) if "," in text else (1.234, 1234)
    assert one_column(text, decimal="point") == [point]
    assert one_column(text, decimal="comma") == [comma]
    assert cells(f"x;z;y\n{text};0.5;a\n")["x"] == [point]
    assert cells(f"x;z;y\n{text};0,5;a\n")["x"] == [comma]


def test_a_file_with_commas_between_cells_has_decimal_points():
    assert one_column("1.234", delimiter=",") == [1.234]
    assert one_column("1,234", "950", delimiter=",") == [1234, 950]
    assert refusal(cells, 'x,z,y\n1.234,"0,5",a\n').code == "ambiguous-number"


@pytest.mark.parametrize("stray", ["twelve", "inf", "1,5", "3 lb", "1e999"])
def test_a_stray_cell_among_numbers_is_refused(stray):
    texts = ["1.5", "2.5", stray, "4"]
    problem = refusal(one_column, *texts)
    assert (problem.code, problem.line) == ("stray-value", 4)
    assert one_column(*texts, missing=stray) == [1.5, 2.5, None, 4]
    assert one_column(*texts, types={"x": "label"}) == texts


def test_a_few_numbers_and_a_common_word_are_labels_with_a_notice():
    reading = read("doors,y\n" + "2,a\n4,b\n5more,a\n" * 3)
    assert reading.columns[0].labels == ("2", "4", "5more")
    assert "5more" in reading.notices[0]


@pytest.mark.parametrize("pattern", ["{}.5", "2024-03-{}"])
def test_a_word_in_most_rows_is_still_a_stray(pattern):
    texts = [pattern.format(n) for n in range(10, 25)] + ["never"] * 40
    assert "--missing never" in refusal(one_column, *texts).hint


def test_one_leading_zero_makes_labels_only_with_a_notice():
    assert "--type x=number" in read("x,y\n1,a\n2,b\n05,a\n").notices[0]


def test_a_numeric_gap_marker():
    assert one_column("1.5", "-999", "-999.0", missing=[-999]) == [1.5, None, None]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False).map(repr) | st.sampled_from(["", "NA", " 7 ", "-.5"])))
def test_quick_numbers_agree_with_the_full_reading_and_with_python(texts):
    column = pa.chunked_array([["0.5"], texts], pa.string())
    distinct = Distinct.of(column)
    expected = [0.5, *(None if text in ("", "NA") else float(text) for text in texts)]
    for found in (
        plain_numbers(column, codes=True).values,
        distinct.spread(Numerals.of(distinct).values(".", ""), math.nan),
    ):
        assert [None if math.isnan(value) else value for value in found] == expected


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25",
        "2024/3/25",
        "25/03/2024",
        "3/25/24",
        "25.03.2024",
        "25-Mar-24",
        "25th March 2024",
        "Mar 25, 2024",
        "Monday, March 25, 2024",
        "2024-03-25 00:00:00",
        "2024/03/25 7:00:00 AM GMT+7",
        "2024-03-25 05:30+0530",
        "2024年3月25日",
        "2024. 3. 25.",
    ],
)
def test_dates(text):
    assert one_column(text, "n/a") == ["2024-03-25", None]


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%fZ", "%d %b %Y %I:%M:%S.%f %p"]),
)
def test_instants_agree_with_python(moment, pattern):
    assert one_column(moment.strftime(pattern), types={"x": "datetime"}) == [moment.isoformat() + "Z"]


def test_an_offset_is_taken_off():
    assert one_column("2024-03-25T01:30:00+02:00", "2024-03-25 01:30-0030") == [
        "2024-03-24T23:30:00Z",
        "2024-03-25T02:00:00Z",
    ]


def test_a_date_that_could_be_either_is_refused_until_something_settles_it():
    problem = refusal(one_column, "03/04/2024")
    assert problem.code == "ambiguous-date"
    assert "--date-format %d/%m/%Y" in problem.hint
    assert one_column("03/04/2024", date_format="%m/%d/%Y") == ["2024-03-04"]
    assert one_column("03/04/2024 10:00", date_format="%d/%m/%Y") == ["2024-04-03T10:00:00Z"]
    assert one_column("03/04/2024", "13/04/2024")[0] == "2024-04-03"
    assert cells("x,z,y\n03/04/2024,04/13/2024,a\n")["x"] == ["2024-03-04"]


@pytest.mark.parametrize("stray", ["31/02/2024", "04/13/2024", "soon"])
def test_a_stray_cell_among_dates_is_refused(stray):
    assert refusal(one_column, "13/04/2024", "14/04/2024", stray).line == 4


def test_a_date_format_makes_dates_of_digits():
    assert one_column("20240325") == [20240325]
    assert one_column("20240325", date_format="%Y%m%d") == ["2024-03-25"]


def test_a_declared_date_may_be_excels_count_of_days():
    assert one_column("45376", "20240326", types={"x": "date"}) == ["2024-03-25", "2024-03-26"]


def test_labels_that_differ_in_case_take_the_commonest_spelling():
    reading = read("x,y\n" + "".join(f"{text},a\n" for text in ["YES", "Yes", "Yes", "no", "No", "No", "yes"]))
    assert reading.columns[0].labels == ("Yes", "No")
    assert "YES" in reading.notices[0]


def test_a_column_typed_as_labels_keeps_words_that_differ_in_case():
    content = ("x,y\n" + "Polish,people\npolish,wax\n" * 2).encode()
    assert "--type x=label" in read(content).notices[0]
    rules = dss.learn(content, types={"x": "label"})
    assert rules.score(content)["decision"].to_pylist() == ["people", "wax"] * 2


@pytest.mark.parametrize(
    "codes", [["AA", "Aa", "aa"], ["AaBb", "aabb"], ["a", "A", "b"], ["hid", "hId"], ["AAA", "Aaa"]]
)
def test_short_codes_stay_apart(codes):
    assert one_column(*codes) == codes


def test_na_among_labels_is_a_gap_only_where_the_file_marks_all_gaps_so(examples):
    assert cells(examples / "penguins.csv")["sex"].count(None) == 11
    assert "NA" in cells(examples / "penguins.csv", types={"sex": "label"})["sex"]
    assert cells("region,n,y\nNA,NA,a\nEU,1,b\n")["region"] == ["NA", "EU"]
    reading = read("sex,n,y\nNA,NA,a\nmale,1,b\nmale,,b\n")
    assert reading.columns[0].labels == ("NA", "male")
    assert "--missing NA" in reading.notices[0]
