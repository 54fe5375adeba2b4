"""Scoring a DataFrame gives what `dss score` does."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dss
from benchmarks import agrawal
from dss.errors import DataError, DssError

RULES = """
INPUT `pay.net`: NUMBER
INPUT ratio: NUMBER
INPUT member: {"yes", "no"}
INPUT day: DATE
INPUT seen: DATETIME
INPUT size: NUMBER
DECIDE fate: {"keep", "drop"}
RULE paid: IF `pay.net` >= 1.25 AND member = "yes" THEN fate = "keep"
RULE thin: IF ratio <= 0.1 AND size < 100 THEN fate = "drop"
RULE late: IF day >= 2024-01-02 AND seen < 2024-01-02T03:00:00 THEN fate = "keep"
ELSE fate = "drop"
"""


def assert_same(scored, expected):
    results = scored.toDF(*map(str, range(len(scored.columns)))).toArrow().rename_columns(scored.columns)
    assert scored.columns == expected.column_names
    assert repr(results.select(scored.columns[-6:]).to_pylist()) == repr(
        expected.select(scored.columns[-6:]).to_pylist()
    )


def test_learned_rules_on_a_table_with_gaps(spark):
    rules, table = dss.learn(agrawal.table(1_000)), agrawal.table(3_000, seed=2, missing=0.1)
    assert_same(rules.score(spark.createDataFrame(table), probability="a"), rules.score(table, probability="a"))


def test_a_numeric_target(spark):
    table = agrawal.table(200).select(["salary", "commission"])
    rules = dss.learn(table, algorithm="cart")
    assert rules.score(spark.createDataFrame(table)).toArrow().to_pylist() == rules.score(table).to_pylist()


def test_awkward_names_and_types_in_any_time_zone(spark, request, tmp_path):
    request.addfinalizer(lambda: spark.conf.unset("spark.sql.session.timeZone"))
    spark.conf.set("spark.sql.session.timeZone", "Asia/Ho_Chi_Minh")
    instants = [datetime(2024, 1, 1, 18, tzinfo=UTC) + timedelta(hours=n % 13) for n in range(120)]
    table = pa.table(
        {
            "a `b`": [[n] for n in range(120)],
            "decision": range(120),
            "pay.net": [Decimal("1.250"), Decimal("1.249"), None] * 40,
            "RATIO": pa.array([0.1, 0.2, float("nan"), float("inf"), 0.3] * 24, pa.float32()),
            "member": [True, False, None, False] * 30,
            "day": instants,
            "seen": [instant.replace(tzinfo=None) for instant in instants],
            # Only the first partition shows that the point marks thousands.
            "size": ["1.234,5", *["1.500", "7"] * 59, "8"],
        }
    )
    rules = dss.parse(RULES)
    for name, part in (("first", table[:60]), ("second", table[60:])):
        pq.write_table(part, tmp_path / name)
    frame = spark.read.parquet(str(tmp_path / "first")).union(spark.read.parquet(str(tmp_path / "second")))
    expected = rules.score(table, probability="keep")
    assert {"paid", "thin", "late"} <= set(expected["rule"].to_pylist())
    assert_same(rules.score(frame, probability="keep"), expected)


def test_the_schema_alone_shows_these_faults(spark, caplog):
    from dss.spark import score

    rules = dss.parse('INPUT age: NUMBER\nDECIDE fate: {"keep"}\nIF age > 1 THEN fate = "keep"')
    rows = spark.range(1)
    with pytest.raises(DataError, match='test "age", but it has no column'):
        score(rules, rows)
    with pytest.raises(DataError, match='could each be the input "age"'):
        score(rules, rows.selectExpr("id as age", "id as age"))
    with pytest.raises(DssError, match="type that Arrow lacks"):
        score(rules, rows.selectExpr("id as age", "interval 1 year"))
    assert score(rules, rows.selectExpr("id as age", "id as Status")).columns[1:4] == [
        "Status",
        "decision",
        "dss_status",
    ]
    assert "Spark ignores case" in caplog.text
