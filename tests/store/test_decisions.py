from contextlib import closing
from datetime import UTC, datetime

import pytest

from dss.store.database import Database
from dss.store.decisions import DecisionLog, Selection
from tests.store.databases import postgres_database


@pytest.fixture
def log(database):
    return DecisionLog(database)


def row(log, case=None, **fields):
    answer = {"ruleset": "loans", "version": "v1", "status": "decided", "rule": "r1", "decision": "yes"}
    made = log.row(answer | fields, case or {}, ["name"])
    while datetime.now(UTC) == made["time"]:
        pass
    return made


def ids(log, name="loans", limit=100, **selection):
    return [entry["id"] for entry in log.read(name, Selection(**selection), limit)]


def test_a_case_comes_back_as_it_went_in(log):
    case = {"age": 41, "income": 0.1, "city": "Huế \0 '; --", "flag": True, "gap": None}
    written = row(log, case, decision=2.5)
    log.write([written])
    assert log.read("loans", Selection(id=written["id"]), 1) == [
        written | {"input": case, "decision": 2.5, "masked": ["name"]}
    ]


def test_filters_and_paging(log):
    rows = [
        row(log),
        row(log, version="v2", decision="5"),
        row(log, rule="r2", decision=5.0),
        row(log, status="undetermined", rule=None, decision=None),
        row(log, status="invalid", rule=None, decision=None),
    ]
    log.write([*rows, row(log, ruleset="other")])
    a, b, c, d, e = (each["id"] for each in rows)
    assert ids(log) == [e, d, c, b, a]
    assert ids(log, limit=2, before=d) == [c, b]
    assert ids(log, version="v2") == [b]
    assert ids(log, rule="r2") == [c]
    assert ids(log, rule="\0") == []
    assert ids(log, status="undetermined") == [d]
    assert ids(log, decision="5") == [c, b]
    assert ids(log, since=rows[1]["time"], until=rows[3]["time"]) == [c, b]
    assert ids(log, since=datetime.min.replace(tzinfo=UTC), until=datetime.max.replace(tzinfo=UTC)) == ids(log)
    assert log.firings("loans", Selection(version="v1")) == {"r1": 1, "r2": 1, None: 1}


def test_purging_takes_only_old_decisions_in_scope(log):
    old, other, new = row(log), row(log, ruleset="other"), row(log)
    log.write([old, other, new])
    assert log.purge(new["time"], only="loans") == 1
    assert (ids(log), ids(log, "other")) == ([new["id"]], [other["id"]])
    assert log.purge(new["time"]) == 1


def test_ids_keep_their_order_in_any_locale():
    danish = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da'"
    with postgres_database(danish) as url, closing(Database(url)) as database:
        log, newest_first = DecisionLog(database), [start * 16 for start in ("ab", "aa", "a9")]
        log.write([row(log) | {"id": each} for each in newest_first])
        assert ids(log) == newest_first
