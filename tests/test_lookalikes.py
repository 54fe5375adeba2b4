"""Input that looks right to a person must not slip past a rule."""

from datetime import datetime

import pytest

import dss

WATCHLIST = """RULESET "w" INPUT country: TEXT INPUT flagged: {yes, no} DEFAULT no DECIDE o: {stop, go}
IF country = "North Korea" OR flagged = yes THEN o = stop ELSE o = go END"""


@pytest.mark.parametrize("country", ["North\u00a0Korea", "north korea\u200b", "\ufeffNorth Ko\u00adrea"])
def test_invisible_marks_do_not_hide_a_text(country):
    rules = dss.parse(WATCHLIST)
    assert rules.decide({"country": country}).decision == "stop"
    assert rules.score([{"country": country}])["decision"].to_pylist() == ["stop"]


def test_a_default_never_stands_in_for_a_misspelt_column(caplog):
    rules = dss.parse(WATCHLIST)
    with pytest.raises(dss.DssError, match='Did you mean "flaged"'):
        rules.score([{"country": "Peru", "flaged": "yes"}])
    assert rules.score([{"country": "Peru", "note": "yes"}])["decision"].to_pylist() == ["go"]
    assert "DEFAULT stands in for every row" in caplog.text


@pytest.mark.parametrize("written", [str, lambda instant: instant])
def test_the_last_instant_that_a_database_holds_is_still_a_date(written):
    rows = [{"ends": written(datetime(2024, 1, n)), "open": "no"} for n in range(1, 6)]
    rows += [{"ends": written(datetime.max), "open": "yes"}] * 5
    assert dss.learn(rows).score(rows)["decision"].to_pylist() == [row["open"] for row in rows]


def test_a_day_is_the_one_that_the_caller_names():
    rules = dss.parse("IF due >= 2024-01-01 THEN year = new ELSE year = old")
    assert rules.decide({"due": "2024-01-01T00:00:00+07:00"}).decision == "new"
    assert rules.decide({"due": "2023-12-31T19:00:00-05:00"}).status == "invalid"


def test_yes_is_true():
    assert dss.parse("IF flagged = TRUE THEN o = stop ELSE o = go").decide({"flagged": "Yes"}).decision == "stop"
