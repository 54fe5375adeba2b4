"""A table's miniature is read as the table is. No JVM."""

import pickle
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from dss.data.reading import ReadOptions, read_dataset
from dss.errors import DataError
from tests.spark.support import surveyed

pytest.importorskip("pyspark")

from dss.spark.miniature import Variety, may_be_id
from dss.spark.reading import plan_coding

ROWS = 3_000


@pytest.fixture(autouse=True)
def _small_sample(monkeypatch):
    monkeypatch.setattr("dss.spark.survey.SAMPLE_ROWS", 900)


def drawn(*cells, p=None):
    return [cells[index] for index in np.random.default_rng(len(cells)).choice(len(cells), ROWS, p=p)]


def described(reading):
    columns = (*reading.dataset.inputs, reading.dataset.target)
    return [(column.name, column.kind, column.labels) for column in columns], reading.left_out, reading.habits


def variety(cells):
    known = [cell for cell in cells if cell is not None]
    whole = all(str(cell).isdigit() for cell in known)
    return Variety(len(known), len(set(known)), max(map(int, known)) - min(map(int, known)) if whole else None)


COLUMNS = {
    "spellings": drawn("yes", "Yes", " no", "?", None, p=[0.1, 0.4, 0.3, 0.1, 0.1]),
    "rare": [None] * (ROWS - 41) + [f"r{n % 10}" for n in range(40)] + ["once"],
    "flag": drawn(True, False, None),
    "ratio": pa.array(drawn(0.1, 0.0, -0.0, float("nan"), None), pa.float32()),
    "price": drawn(Decimal("1.250"), Decimal("20.000"), None),
    "length": [f"{n % 900},5 cm" for n in range(ROWS)],
    "day": [date(2020, 1, 1) + timedelta(n) for n in range(ROWS)],
    "written": [f"{date(2020, 1, 1) + timedelta(n):%d/%m/%Y}" for n in range(ROWS)],
    "midnight": drawn(datetime(2024, 1, 1), datetime(2024, 2, 1)),
    "half": np.array(drawn(0.5, 2.0), np.float16),
    "wait": drawn(timedelta(1), timedelta(2), None),
    "list": drawn([1], [1, 2], None),
    "nothing": [None] * ROWS,
    "key": [f"k{n}" for n in range(ROWS)],
    "row_no": list(range(ROWS)),
    "index": [str(n) for n in range(ROWS)],
    "order_no": list(range(0, 3 * ROWS, 3)),
    "order_id": list(range(0, 3 * ROWS, 3)),
    "shop_id": [n // 2 for n in range(ROWS)],
    "y": drawn(2, 1, 0, None),
}


@pytest.mark.parametrize(
    "options", [{}, {"target": "FLAG", "ignore": ["day"], "types": {"ratio": "label"}, "missing": ["once", "0"]}]
)
def test_kinds_labels_left_out_columns_and_codes_are_the_readers(options):
    table = pa.table(COLUMNS)
    surveys = surveyed(table, 100).surveys
    varieties = {i: variety(COLUMNS[name]) for i, name in enumerate(COLUMNS) if may_be_id(name, surveys[name])}
    ours, whole = surveyed(table, 100, varieties, **options), read_dataset(table, ReadOptions(**options))
    assert described(ours.reading) == described(whole)
    assert {"key", "row_no", "index", "order_id", "nothing"} <= set(whole.left_out)

    coding = plan_coding(ours, ReadOptions(**options), 100, 10)
    assert {*ours.reading.notices, *coding.notices[:-1]} == set(whole.notices)
    assert coding.class_rows.tolist() == np.bincount(whole.dataset.target.values).tolist()
    for coder, place in zip(coding.inputs, coding.places, strict=False):
        values = whole.columns[place].values
        if hasattr(coder, "cuts"):
            values = np.where(np.isnan(values), np.nan, (values[:, None] > coder.cuts).sum(axis=1))
        assert np.array_equal(coder.legend.values[coder.encode(table.column(place))], values, equal_nan=True)


def test_the_driver_is_sent_little_of_a_wide_table_or_of_long_texts(monkeypatch):
    monkeypatch.setattr("dss.spark.survey.SAMPLE_CELLS", 6_000)
    monkeypatch.setattr("dss.spark.survey._CASES", 50)
    numbers = {f"x{n}": np.arange(ROWS) / (n + 7) if n % 2 else drawn(1, 2) for n in range(30)}
    wide = pa.table({**numbers, "y": drawn("a", "b")})
    prose = pa.table({"note": [f"{n} words " * 300 for n in range(ROWS)], "y": drawn("a", "b")})
    for table in (wide, prose):
        assert len(pickle.dumps(surveyed(table, 20).surveys)) * 10 < table.nbytes


def test_a_leak_is_told_from_real_rows():
    table = surveyed(pa.table({"after": drawn("p", "q"), "y": drawn("a", "b")}))
    assert "alone predicts" in plan_coding(table, ReadOptions(), 100, 10).notices[0]


def test_a_stray_value_is_refused_with_no_false_row_number():
    with pytest.raises(DataError, match=r'^column "x" holds numbers, but also "oops"\n'):
        surveyed(pa.table({"x": [str(n % 50) for n in range(ROWS - 2)] + ["oops"] * 2, "y": drawn("a", "b")}))


def test_a_stray_value_that_the_sample_missed_is_refused_when_coded():
    table = surveyed(pa.table({"x": [f"{n}.5" for n in range(ROWS)], "y": drawn("a", "b")}), 100)
    with pytest.raises(DataError, match='holds numbers, but also "oops"'):
        plan_coding(table, ReadOptions(), 100, 10).inputs[0].encode(pa.chunked_array([["1.5", "oops"]]))


def test_too_many_labels_are_refused():
    towns = [f"town {chr(0x4E00 + n % 500)}" for n in range(ROWS)]
    table = surveyed(pa.table({"town": towns, "y": drawn("a", "b")}), 100, {0: variety(towns)})
    with pytest.raises(DataError, match='"town" has more than 100 different labels'):
        plan_coding(table, ReadOptions(), 100, 10)


def test_a_table_that_changes_between_passes_is_refused():
    coding = plan_coding(surveyed(pa.table({"x": drawn(1, 2), "y": drawn("a", "b")})), ReadOptions(), 100, 10)
    with pytest.raises(DataError, match="changed between two passes"):
        coding.inputs[0].encode(pa.chunked_array([[3]]))
