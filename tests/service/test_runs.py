"""Learning runs give what Python gives, and can be watched and cancelled from any worker."""

import json
import os
import signal
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

import dss
from dss.service import create_app, limits
from dss.service.schemas import runs as schemas
from tests.service.learning import ENDLESS, install, learned, process_of, start_run, upload
from tests.service.support import ADMIN, ADMIN_TOKEN, InProcess, eventually, version


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    service = InProcess(create_app(tmp_path_factory.mktemp("rules"), admin_token=ADMIN_TOKEN, database=None))
    yield service
    service.stop()


@pytest.fixture
def endless(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", install(tmp_path / "site", endless=ENDLESS))


def fetch(service, run, path, schema=None):
    answer = service.get(f"/v1/runs/{run['id']}/{path}", ADMIN)
    assert schema is None or schema().validate(answer.json) == {}, answer.text
    return answer


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_run_gives_the_rules_and_the_figures_of_python(service, examples):
    run = learned(service, "penguins", "target=species&ignore=year&cost=Gentoo=3&set=confidence=0.1&folds=3")
    assert (run["state"], schemas.Run().validate(run)) == ("done", {})
    options = {"target": "species", "ignore": "year", "cost": {"Gentoo": 3}, "confidence": 0.1}
    assert fetch(service, run, "source").text == dss.learn(examples / "penguins.csv", **options).text
    expected = dss.evaluate(examples / "penguins.csv", folds=3, **options)
    assert fetch(service, run, "evaluation").json == json.loads(json.dumps(expected.to_dict()))
    assert run["result"]["accuracy"] == expected.accuracy
    assert len(fetch(service, run, "evaluation?format=tables").json["confusion"]["rows"]) == 3
    pruned, unpruned = (
        fetch(service, run, f"tree?pruned={each}", schemas.GrownTree).json["nodes"] for each in (True, False)
    )
    assert len(pruned) < len(unpruned)
    assert sum("outcome" in node for node in unpruned) == run["result"]["unpruned_leaves"]
    assert ElementTree.fromstring(fetch(service, run, "tree?format=svg").text).tag.endswith("svg")


def test_a_node_has_its_cases_and_the_textbooks_gains(service):
    run = learned(service, "play-tennis", "algorithm=id3")
    tree = fetch(service, run, "tree?pruned=false").json
    assert (run["result"]["unpruned_leaves"], sorted(tree["growth"])) == (None, list(range(8)))
    root = fetch(service, run, "nodes/0", schemas.NodeDetail).json
    assert [row[:2] for row in root["working"]["rows"][:2]] == [["Outlook", "0.247"], ["Humidity", "0.152"]]
    sunny = next(place for place, node in enumerate(tree["nodes"]) if node["branch"] == "Sunny")
    cases = fetch(service, run, f"nodes/{sunny}?offset=1&limit=3").json["cases"]
    assert (cases["total"], [row[1] for row in cases["rows"]]) == (5, ["Sunny"] * 3)
    assert [fetch(service, run, f"nodes/{node}").json["code"] for node in (8, "x")] == ["no-node"] * 2


def test_a_number_is_measured_by_its_errors(service):
    table = upload(service, "x,y\n" + "".join(f"{i},{(i > 15) * 10 + i / 7}\n" for i in range(30))).json["id"]
    assert learned(service, table)["error"]["code"] == "continuous-target"
    run = learned(service, table, "algorithm=cart&folds=2&set=folds=2")
    assert (run["result"]["accuracy"], 0 < run["result"]["rmse"] < 5) == (None, True)
    assert fetch(service, run, "nodes/1", schemas.NodeDetail).json["cases"]["total"] == 16
    service.request("DELETE", f"/v1/tables/{table}", None, ADMIN)
    assert service.get(f"/v1/runs?table={table}", ADMIN).json == {"runs": []}


def test_a_list_has_no_tree_and_a_failed_run_no_result(service):
    assert (
        fetch(service, learned(service, "play-tennis", "algorithm=c45rules&folds=2"), "tree").json["code"] == "no-tree"
    )
    run = learned(service, "play-tennis", "set=confidence=7")
    assert (run["state"], run["error"]["code"], schemas.Run().validate(run)) == ("failed", "bad-option", {})
    assert fetch(service, run, "source").json["code"] == "not-done"


def test_runs_take_turns_within_limits(start, endless, monkeypatch):
    for name, value in {"MAX_RUNNING_RUNS": 1, "MAX_WAITING_RUNS": 1, "MAX_RUNS": 3}.items():
        monkeypatch.setattr(limits, name, value)
    service, another = start(), "/v1/runs?table=play-tennis"
    first = start_run(service, "play-tennis", "algorithm=endless")
    process_of(service, first)
    second = start_run(service, "play-tennis", "algorithm=endless")
    assert service.get(f"/v1/runs/{second}", ADMIN).json["state"] == "waiting"
    assert service.post(another, None, ADMIN).json["code"] == "busy"
    assert service.post(f"/v1/runs/{second}/cancel", None, ADMIN).json["state"] == "cancelled"
    third = start_run(service, "play-tennis", "algorithm=endless")
    assert service.post(another, None, ADMIN).json["code"] == "full"
    service.request("DELETE", f"/v1/runs/{first}", None, ADMIN)
    pid = process_of(service, third)
    service.stop()
    assert is_gone(pid)


@pytest.mark.parametrize(("limit", "code"), [("MAX_RUN_SECONDS", "too-slow"), ("MAX_JOB_MEMORY_SHARE", "too-heavy")])
def test_a_run_past_its_time_or_memory_is_ended(start, endless, monkeypatch, limit, code):
    if code == "too-heavy" and not Path("/proc/self/statm").exists():
        pytest.skip("only Linux tells a process's memory")
    monkeypatch.setattr(limits, limit, 0)
    assert learned(start(), "play-tennis", "algorithm=endless")["error"]["code"] == code


def test_any_worker_cancels_a_run_and_decisions_go_on(serve, endless, folder):
    server = serve("--workers", 2)
    run = start_run(server, "play-tennis", "algorithm=endless")
    pid = process_of(server, run)
    assert os.getpriority(os.PRIO_PROCESS, pid) > os.getpriority(os.PRIO_PROCESS, server.process.pid)
    for _ in range(20):
        assert (server.live(), server.get(f"/v1/runs/{run}", ADMIN).json["state"]) == (version(0), "running")
    assert (server.post(f"/v1/runs/{run}/cancel", None, ADMIN).json["state"], is_gone(pid)) == ("cancelled", True)


def test_a_run_fails_with_its_worker_and_the_tables_stay(serve, endless, folder):
    server = serve("--workers", 1)
    (worker,) = server.workers(folder)
    table = upload(server, "x,y\n1,a\n2,b\n").json["id"]
    run = start_run(server, table, "algorithm=endless")
    process_of(server, run)
    os.kill(worker, signal.SIGKILL)

    def status():
        with suppress(ConnectionError):
            return server.get(f"/v1/runs/{run}", ADMIN).json

    assert eventually(status)["error"]["code"] == "job-failed"
    assert server.get("/v1/tables", ADMIN).json["tables"][0]["id"] == table
