"""Stored tables: keeping them, reading them, and using them in place of a body."""

import gzip
import os
import signal
import stat

import pytest

from dss.service import create_app, limits
from dss.service.schemas import tables as schemas
from dss.service.schemas.reviewing import TreePath
from tests.service.learning import upload
from tests.service.support import ADMIN, ADMIN_TOKEN, DECIDER, InProcess, edit, eventually

TABLE = "age,name,band\n10,a,young 0\n32,b,young 0\n33,b,young 0\n70,,old 0\n"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "bands.rules").write_text(edit(0))
    service = InProcess(create_app(folder, admin_token=ADMIN_TOKEN, database=None))
    yield service
    service.stop()


def profile(service, table, query=""):
    answer = service.get(f"/v1/tables/{table}?{query}", ADMIN)
    assert schemas.Profile().validate(answer.json) == {}, answer.text
    return answer.json


def uploads(service):
    listing = service.get("/v1/tables", ADMIN).json
    assert schemas.StoredTables().validate(listing) == {}
    return [each["id"] for each in listing["tables"] if not each["example"]]


def test_a_table_is_kept_once_until_it_is_deleted(service):
    first = upload(service, TABLE, "../khách <b>.csv")
    assert (first.status, first.json["name"], first.json["bytes"]) == (201, "khách <b>.csv", len(TABLE))
    table = first.json["id"]
    assert service.post("/v1/tables?name=kh%C3%A1ch%20<b>.csv", TABLE, ADMIN).json["id"] == table
    assert uploads(service).count(table) == 1
    assert service.request("DELETE", f"/v1/tables/{table}", None, ADMIN).status == 200
    for gone in (table, "..", "lock"):
        assert service.get(f"/v1/tables/{gone}", ADMIN).json["code"] == "no-table"
    assert service.request("DELETE", "/v1/tables/penguins", None, ADMIN).json["code"] == "example"
    assert upload(service, "").json["code"] == "bad-body"


def test_each_column_is_counted_by_class_as_the_options_say(service):
    read = profile(service, "play-tennis")
    outlook = {bar["label"]: bar["counts"] for bar in read["columns"][0]["distribution"]["bars"]}
    assert (read["legend"], outlook) == (["No", "Yes"], {"Sunny": [3, 2], "Overcast": [0, 4], "Rain": [2, 3]})
    age, name, _ = profile(service, upload(service, TABLE).json["id"], "type=age=label&target=band")["columns"]
    assert (age["type"], age["distinct"], sum(name["distribution"]["gaps"])) == ("label", 4, 1)
    assert "ID" in profile(service, "choi-tennis")["notices"][0]


def test_a_c45_table_comes_with_its_names(service):
    table = upload(service, "1,yes\n2,no\n", "small.data", names="yes, no.\nsize: continuous.\n").json["id"]
    assert profile(service, table)["first_rows"] == {"columns": ["size", "class"], "rows": [["1", "yes"], ["2", "no"]]}


def test_an_ambiguous_table_is_kept_and_an_option_settles_it(service):
    table = upload(service, "day,y\n01/02/2024,a\n03/04/2024,b\n", "days.csv").json["id"]
    refusal = service.get(f"/v1/tables/{table}", ADMIN)
    assert (refusal.status, "--date-format" in refusal.json["hint"]) == (422, True)
    assert profile(service, table, "date_format=%25d/%25m/%25Y")["columns"][0]["min"] == "2024-02-01"


def test_a_stored_table_stands_in_for_a_body(service):
    table, bands = upload(service, TABLE).json["id"], "/v1/rulesets/bands"
    for route in ("score?", "recount?", "learn?keep=false&"):
        stored, sent = (
            service.post(f"{bands}/{route}table={table}", None, ADMIN),
            service.post(f"{bands}/{route}", TABLE, ADMIN),
        )
        assert (stored.status, stored.text.count("young 0")) == (200, sent.text.count("young 0")), stored.text
        assert service.post(f"{bands}/{route}table={table}", TABLE, ADMIN).json["code"] == "bad-body"
    assert service.post(f"{bands}/diff?table={table}", edit(0).replace("30", "35"), ADMIN).json["data"]["flipped"] == 2
    gappy = service.post(f"{bands}/check?table={table}", edit(0).replace(">= 30", ">= 40"), ADMIN).json
    assert 2 in [finding["rows"] for finding in gappy["findings"]]
    for route in ("score", "check", "diff"):
        assert service.post(f"{bands}/{route}?table={table}", None, DECIDER).status == 401
    packed = upload(service, gzip.compress(TABLE.encode())).json["id"]
    assert service.post(f"{bands}/score?table={packed}", None, ADMIN).text == service.post(f"{bands}/score", TABLE).text


def test_a_cases_path_runs_through_the_rule_sets_tree(service):
    nodes = service.get("/v1/rulesets/bands/tree").json["nodes"]

    def rules(case):
        answer = service.post("/v1/rulesets/bands/tree/path", {"input": case}).json
        assert TreePath().validate(answer) == {}
        return [nodes[place].get("rule") for place in answer["nodes"]]

    assert (rules({"age": 30}), rules({})) == ([None, "old_0"], [None, "young_0", "old_0"])
    assert service.post("/v1/rulesets/bands/tree/path", {"input": {"age": "x"}}).json["code"] == "invalid"


@pytest.mark.parametrize(("limit", "value"), [("MAX_TABLES", 1), ("MAX_STORED_BYTES", 15)])
def test_past_a_limit_nothing_is_kept_and_nothing_is_lost(start, monkeypatch, folder, limit, value):
    monkeypatch.setattr(limits, limit, value)
    tables = start().app.service.tables
    kept = tables.add("a.csv", b"x" * 10, b"")
    with pytest.raises(Exception, match="keeps up to"):
        tables.add("b.csv", b"y" * 10, b"")
    assert tables.add("a.csv", b"x" * 10, b"") == kept
    assert [path.read_bytes() for path in folder.rglob("data")] == [b"x" * 10]


def test_workers_share_private_tables_that_go_with_the_service(serve, folder):
    server = serve("--workers", 2)
    table = upload(server, TABLE).json["id"]
    assert all(uploads(server) == [table] for _ in range(20))
    (shelf,) = folder.rglob("tables")
    assert stat.S_IMODE(shelf.stat().st_mode) == 0o700
    os.kill(server.process.pid, signal.SIGTERM)
    eventually(server.has_ended)
    assert not list(folder.rglob("scratch"))
