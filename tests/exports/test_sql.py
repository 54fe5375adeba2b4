"""What is particular to databases: the types of columns, their names, and what a dialect cannot say."""

import sqlite3
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pytest

import dss
from dss.errors import RuleFileError
from dss.plugin.registry import installed
from dss_plugins.exporters.sql_dialects import DIALECTS
from tests.exports.conftest import SPARK
from tests.exports.runners import Database, check
from tests.exports.test_agreement import each, many_rules, ruled


def test_each_dialect_is_offered():
    assert set(installed().exporter("sql").options().fields["dialect"].validators[0].choices) == set(DIALECTS)


def test_other_numeric_columns_are_compared_as_doubles(database):
    rules = ruled("INPUT x: NUMBER", "x <= 0.1", "x < 1", "x <= 9007199254740992")
    assert check(database, [rules], each("x", [float(np.float32(0.1))])) == [[2]]
    if database.dialect != "spark":
        assert check(database, [rules], each("x", [0, 2**53 + 1, 2**54]), types={"x": "BIGINT"}) == [[1, 3, 0]]
    if database.dialect not in ("spark", "sqlite"):
        decimals = [Decimal("0.1"), Decimal("0.99999999999999999999")]
        assert check(database, [rules], each("x", decimals), types={"x": "DECIMAL(30, 20)"}) == [[1, 3]]


@pytest.mark.parametrize("name", ["duckdb", "postgresql", "mysql", SPARK])
def test_a_column_of_32_bit_floats_is_read_as_dss_score_reads_it(name, request):
    database, cuts = request.getfixturevalue(name), [0.1, 0.123456, 0.5, 0.7, 42.3]
    rules = ruled("INPUT x: NUMBER 0.1..42.3", *(f"x {sign} {cut}" for cut in cuts for sign in ("<", "<=")))
    types = {"x": "REAL" if database.dialect == "postgresql" else "FLOAT"}
    (answers,) = database.run([rules], each("x", cuts), types=types)
    assert answers == rules.score({"x": np.float32(cuts)})["decision"].to_pylist() == [2, 4, 6, 8, 10]


@pytest.mark.parametrize("name", ["duckdb", "standard", "postgresql"])
def test_booleans_and_whole_numbers_stand_for_labels(name, request):
    rules = ruled('INPUT b: {"yes", "no"} INPUT n: {"1", "2"}', 'b = "yes" AND n = "2"')
    cases = [{"b": True, "n": 2}, {"b": False, "n": 2}, {"b": True, "n": 3}]
    types = {"b": "BOOLEAN", "n": "INTEGER"}
    assert check(request.getfixturevalue(name), [rules], cases, types=types) == [[1, 0, None]]


@pytest.mark.parametrize("name", ["duckdb", "postgresql"])
def test_neither_the_time_zone_nor_the_kind_of_column_moves_an_instant(name, request):
    usual = request.getfixturevalue(name)
    usual.cursor.execute("SET TIME ZONE 'Asia/Kolkata'")
    zoned = Database(name, usual.cursor, usual.mark, adapt=lambda value: value and value.isoformat())
    rules = ruled("INPUT at: DATETIME", "at < 2024-01-01T01:00:00Z")
    cases = each("at", [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (0, 1)])
    assert check(zoned, [rules], cases, types={"at": "TIMESTAMPTZ"}) == check(usual, [rules], cases) == [[1, 0]]
    assert check(usual, [rules], each("at", [date(2024, 1, 1)]), types={"at": "DATE"}) == [[1]]


def test_a_time_of_day_is_no_date(database):
    rules = ruled("INPUT day: DATE", "day > 2024-01-01")
    cases = each("day", [datetime(2024, 1, 1), datetime(2024, 1, 1, 12), datetime(2024, 1, 2)])
    if database.dialect != "spark":
        column = "DATETIME" if database.dialect == "mysql" else "TIMESTAMP"
        assert check(database, [rules], cases, types={"day": column}) == [[0, None, 1]]
    else:
        dates = each("day", [date(2024, 1, 1), date(2024, 1, 2)])
        assert check(database, [rules], dates, types={"day": "timestamp_ntz"}) == [[0, 1]]


def test_sqlite_reads_times_from_text(sqlite):
    texts = ["2024-01-01", " 2024-01-02 ", "2024-01-01T10:00", "2024-01-01 10:00:00.5+01:00", "2024-01-02T00:00:00Z"]
    texts += ["2024-01-02T00:00+07:00", "2024-01-01t09:00:00.4999999z", "2024-01-01T24:00:00", "2024-02-30", "now"]
    texts += ["12:00", "2460000.5", "", "1/2/2024", "2023-12-31"]
    for kind, cut in (("DATE", "2024-01-01"), ("DATETIME", "2024-01-01T09:00:00.5Z")):
        rules = ruled(f"INPUT t: {kind}", "t IS MISSING", f"t = {cut}", f"t > {cut}")
        assert set(check(sqlite, [rules], each("t", texts))[0]) == {0, 1, 2, 3, None}


@pytest.mark.parametrize("name", ["sqlite", "mysql"])
def test_text_is_never_compared_as_a_number_by_accident(name, request):
    rules, cases = ruled("INPUT x: NUMBER", "x > 2500"), each("x", ["900", "n/a", ""])
    assert request.getfixturevalue(name).run([rules], cases, types={"x": "TEXT"}) == [[None] * 3]


def test_a_lenient_collation_is_overruled(duckdb):
    rules, types = ruled("INPUT w: TEXT", 'w = "hue"'), {"w": "TEXT COLLATE NOACCENT"}
    assert check(duckdb, [rules], each("w", ["Hue", "Huế"]), types=types) == [[1, 0]]


def test_an_absent_column_is_an_error_in_sqlite(sqlite):
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        sqlite.select(f"SELECT {ruled('INPUT w: TEXT', 'w = a').export('sql', dialect='sqlite')}")


def test_a_text_that_no_rule_tests_needs_no_column(sqlite):
    expression = ruled("INPUT id: TEXT INPUT x: NUMBER", "x > 1").export("sql", dialect="sqlite")
    assert sqlite.select(f"SELECT {expression} FROM (SELECT 2 AS x)") == [(1,)]


def test_sqlite_takes_a_long_list_of_accented_texts_deep_in_a_rule(sqlite):
    listed = ", ".join(f'"İßé{n}"' for n in range(1200))
    rules = ruled("INPUT x: NUMBER INPUT w: TEXT", "x > 1 AND (x > 9 OR (" * 10 + f"w IN ({listed})" + "))" * 10)
    assert check(sqlite, [rules], [{"x": 2, "w": "İSSÉ1199"}, {"x": 2, "w": "é"}]) == [[1, 0]]


def test_columns_can_be_qualified(database):
    assert check(database, [ruled("INPUT x: NUMBER", "x > 1")], each("x", [2.0]), table="cases") == [[1]]


def test_nul_in_a_label_where_a_database_can_hold_it(sqlite, duckdb, python):
    rules = dss.parse('IF x > 1 THEN y = "a\\u0000b"')
    assert [check(runner, [rules], each("x", [2])) for runner in (sqlite, duckdb, python)] == [[["a\0b"]]] * 3


def test_a_tree_needs_no_guards():
    assert many_rules().export("sql").count("THEN NULL") == 2 * len(many_rules().ruleset.inputs)


@pytest.mark.parametrize(
    ("to", "options", "declarations", "condition", "line", "words"),
    [
        ("sql", {"dialect": "sqlite"}, "INPUT a: NUMBER INPUT A: NUMBER", "a > 1", 2, "same column"),
        ("sql", {"dialect": "postgresql"}, f"INPUT {'a' * 63}: DATE INPUT {'a' * 64}: DATE", "TRUE", 2, "same column"),
        ("sql", {"dialect": "spark"}, "INPUT `${x}`: NUMBER", "TRUE", 2, "cannot hold '${'"),
        ("sql", {}, "INPUT `a\\u0000`: NUMBER", "TRUE", 2, "cannot hold"),
        ("sql", {"dialect": "postgresql"}, 'INPUT w: {"a\\u0000", ...}', 'w = "a\\u0000"', 4, "cannot hold"),
        (
            "sql",
            {"dialect": "sqlite"},
            "INPUT x: NUMBER",
            "x > 1 AND (x > 2 OR (" * 15 + "x = 0" + "))" * 15,
            4,
            "nest",
        ),
        ("sql", {"dialect": "mysql"}, "INPUT w: TEXT", 'w = "\\ud800"', 2, "cannot hold"),
        ("pmml", {}, 'INPUT w: {"a\\u0001", ...}', 'w = "a\\u0001"', 4, "XML cannot hold"),
        ("xlsx", {}, "INPUT w: TEXT", f'w = "{"😀" * 16_384}"', 4, "32,767 characters"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_a_format_cannot_express_is_an_error_with_its_line(to, options, declarations, condition, line, words):
    with pytest.raises(RuleFileError) as caught:
        ruled(declarations, condition).export(to, **options)
    (problem,) = caught.value.problems
    assert (problem.code, problem.line, words in problem.message) == ("cannot-export", line, True)


def test_in_a_sketch_the_error_has_the_line_of_a_rule():
    with pytest.raises(RuleFileError, match="line 2: a name in spark"):
        dss.parse("IF a > 1 THEN y = p\nIF `${b}` > 1 THEN y = q").export("sql", dialect="spark")
