import csv
import io

import dss
from tests.service.support import ADMIN, edit, eventually, version


def test_it_is_off_by_default(start, folder):
    service = start()
    assert "id" not in service.decide({"age": 5, "name": "Lovelace"}).json
    assert service.logged() == {"logging": False, "decisions": [], "next": None}
    assert not any(b"Lovelace" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_decision_is_found_by_id_filtered_and_paged(database, start):
    service = start(database=database, log=True)
    first = service.decide({"age": 5, "name": "Ada"}).json
    service.put(edit(1), version(0))
    batch = service.post("/v1/rulesets/bands/score", {"inputs": [{"age": 6}, {"age": 60}, {"age": "x"}]}).json
    ids = [first["id"], *(each["id"] for each in batch["decisions"])]

    entry = service.get(f"/v1/rulesets/bands/decisions/{first['id']}", ADMIN).json
    assert entry["input"] == {"age": 5, "name": "Ada"}
    assert all(entry[key] == first[key] for key in ("decision", "status", "rule", "ruleset", "version"))
    assert service.get("/v1/rulesets/bands/decisions/%00", ADMIN).status == 404

    def found(query):
        return [each["id"] for each in service.logged(query)["decisions"]]

    assert found(f"?version={version(0)}") == ids[:1]
    assert found("?rule=young_1") == ids[1:2]
    assert found("?decision=old%201") == ids[2:3]
    assert found("?status=invalid") == ids[3:]
    assert found(f"?until={entry['time']}") == found("?until=2020-01-01T10:00:00+01:00") == []
    assert sorted(found(f"?since={entry['time']}")) == sorted(ids)
    page = service.logged("?limit=3")
    assert sorted(found("?limit=3") + found(f"?limit=3&before={page['next']}")) == sorted(ids)


def test_a_masked_input_is_stored_nowhere(start, folder, loans):
    service = start(log=True, mask=["Housing"])
    for case in ({"housing": "hideout"}, {" HOUSING": "hideout"}, {"housng": "hideout"}, {"housing": ["hideout"]}):
        service.decide({"age": 40, "monthly income": 3000} | case, "loans")
    service.decide({"age": 40, "monthly income": 3000, "note": "hideout"}, "loans", "?extra=ignore")
    service.post("/v1/rulesets/loans/score", "age,monthly income,housing,note\n40,3000,hideout,hideout\n")
    entries = service.logged(name="loans")["decisions"]
    assert [(each["input"], each["masked"]) for each in entries] == [
        ({"age": 40, "monthly income": 3000}, ["housing"])
    ] * 6
    assert not any(b"hideout" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_rows_of_a_table_are_logged_as_cases_that_decide_the_same_again(start, folder):
    text = """RULESET "t" INPUT pay: NUMBER INPUT day: DATE INPUT kind: {"a", "b"} INPUT who: TEXT DECIDE d: {"x", "y"}
        IF pay > 1200.25 AND day > 2024-03-01 AND kind = "a" THEN d = x ELSE d = y END"""
    (folder / "t.rules").write_text(text)
    service = start(log=True)
    table = "Who;pay;day;kind\nAda;1.200,50;25.03.2024;A\nBo;7,5;26.03.2024;b\nCy;lots;27.03.2024;a\nDi;;28.03.2024;\n"
    rows = list(csv.DictReader(io.StringIO(service.post("/v1/rulesets/t/score", table).text)))
    assert [row["status"] for row in rows] == ["decided", "decided", "invalid", "undetermined"]
    for row in rows:
        entry = service.get(f"/v1/rulesets/t/decisions/{row['decision_id']}", ADMIN).json
        again = dss.parse(text).decide(entry["input"]).to_dict()
        assert (again["status"], again["decision"]) == (entry["status"], entry["decision"])
        assert (entry["status"], entry["input"]["who"]) == (row["status"], row["Who"])


def test_old_decisions_are_wiped_even_once_the_log_is_off(start, folder):
    service = start(log=True)
    assert service.post("/v1/rulesets/bands/score", {"inputs": [{"name": "Lovelace"}] * 200}).status == 200
    service.stop()
    service = start(retain_days=1e-6)
    eventually(lambda: service.logged()["decisions"] == [])
    service.stop()
    assert not any(b"Lovelace" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_masked_input_stays_masked_under_another_name(start, folder, loans):
    def logged(service, key, query=""):
        service.decide({"age": 5, key: "Lovelace"}, query=query)
        entry = service.logged()["decisions"][0]
        return entry["input"], entry["masked"]

    service = start(log=True, mask=["name"])
    service.put(edit(1).replace("INPUT name", "INPUT surname"), version(0))
    assert logged(service, "surname") == ({"age": 5}, ["surname"])
    service.decide({"age": 40}, "loans")
    assert service.logged(name="loans")["decisions"][0]["masked"] == []
    service.stop()
    service = start(log=True, mask=["surname"])
    assert logged(service, "name", f"?version={version(0)}") == ({"age": 5}, ["name"])
    assert not any(b"Lovelace" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_mask_that_an_edit_leaves_idle_raises_an_alarm(start, caplog):
    service = start(log=True, mask=["name"])
    service.put(edit(1).replace("INPUT name", "INPUT surname"), version(0))
    ready = service.get("/readyz").json
    assert (ready["status"], ready["errors"][0]["code"]) == ("degraded", "idle-mask")
    eventually(lambda: "'name' to mask" in caplog.text)


def test_drift_sets_live_shares_beside_training_shares(start, folder, examples):
    dss.learn(examples / "play-tennis.txt").save(folder / "tennis.rules")
    service = start(log=True)
    overcast = [service.decide({"Outlook": "Overcast"}, "tennis").json["rule"] for _ in range(3)]
    sunny = service.decide({"Outlook": "Sunny", "Humidity": "High"}, "tennis").json["rule"]
    service.decide({"Outlook": "Sunny"}, "tennis")
    drift = service.get("/v1/rulesets/tennis/drift", ADMIN).json
    shares = {each["rule"]: (each["live_share"], each["training_share"]) for each in drift["rules"]}
    assert (shares[overcast[0]], shares[sunny]) == ((0.75, 4 / 14), (0.25, 3 / 14))
    assert (drift["decisions"], drift["without_rule"]) == (5, 1)
    assert service.get("/v1/rulesets/bands/drift", ADMIN).json["rules"][0]["training_share"] is None
