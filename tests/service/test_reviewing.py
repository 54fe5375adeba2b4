"""Checking, comparing, drawing, recounting and learning give over HTTP what they give in Python."""

import io

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

import dss
from dss.service import create_app
from dss.service.replies import DRAWING_TYPES
from dss.service.schemas import deciding, plugins, reviewing
from tests.service.learning import install
from tests.service.support import ADMIN, ADMIN_TOKEN, InProcess, broken, edit, version

GAPPY = edit(1).replace("age >= 30", "age >= 40")
LATER = edit(0).replace("30", "35")
TABLE = "age,name,band\n10,a,young 0\n32,b,young 0\n33,c,young 0\n70,d,old 0\n"
POLICY = 'RULE storm: IF Wind = "Strong" AND Temp = "Hot" THEN {} = "No"\n'


@pytest.fixture(scope="module")
def service(tmp_path_factory, request):
    """One for all, so that its other process starts once. No test here changes `bands` or `tennis`."""
    folder = tmp_path_factory.mktemp("rules")
    (folder / "bands.rules").write_text(edit(0))
    learned = dss.learn(request.config.rootpath / "examples/play-tennis.txt")
    policy = POLICY.format(learned.ruleset.target.name)
    (folder / "tennis.rules").write_text(learned.text.replace("RULE r", policy + "RULE r", 1))
    service = InProcess(create_app(folder, admin_token=ADMIN_TOKEN, database=None, log=True, mask=["name"]))
    yield service
    service.stop()


@pytest.fixture
def tennis(service, examples):
    return dss.parse(service.get("/v1/rulesets/tennis/source").text), (examples / "play-tennis.txt").read_bytes()


def send_form(service, path, headers=ADMIN, **parts):
    boundary, body = encode_multipart(parts)
    return service.post(
        f"/v1/rulesets/{path}", body, headers | {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    )


def documented(schema, answer):
    """The answer, which must hold just what the OpenAPI document says."""
    assert answer.status == 200, answer.text
    assert schema().validate(answer.json) == {}
    return answer.json


def test_the_full_explanation(service):
    answer = documented(deciding.Decision, service.decide({"age": 50}, query="?explain=full"))
    expected = dss.parse(edit(0), name="bands").decide({"age": 50}, full=True).to_dict()
    assert answer == expected | {"id": answer["id"]}
    assert (answer["passed"][0]["rule"], answer["what_if"][0]["case"]) == ("young_0", {"age": 29})
    assert "what_if" not in service.decide().json
    assert service.decide({"age": "x"}, query="?explain=full").status == 422


def test_checking_the_live_version_and_unsaved_texts(service):
    def check(text, name="bands"):
        return documented(reviewing.Check, service.post(f"/v1/rulesets/{name}/check", text))

    assert check(None) == service.get("/v1/rulesets/bands/check").json
    assert (check(None)["version"], check(None)["ok"]) == (version(0), True)
    assert check(GAPPY, "unborn")["findings"] == dss.parse(GAPPY).check().to_dict()["findings"]
    assert check(GAPPY)["findings"][0]["code"] == "gap"
    for text, line in [(broken(1), 5), ("IF age < 3 THEN band = young", 1), ("\nÉ".encode("latin-1"), 2)]:
        assert (check(text)["ok"], check(text)["findings"][0]["line"]) == (False, line)
    assert service.history() == [version(0)]
    assert service.post("/v1/rulesets/unborn/check").status == 404
    assert service.post("/v1/rulesets/bands/check", {"text": GAPPY}, {"Content-Type": "application/json"}).status == 415


def test_a_table_ranks_gaps_and_needs_the_admin_token(service):
    report = documented(reviewing.Check, send_form(service, "bands/check", text=GAPPY, data=TABLE))
    assert report["findings"][0]["rows"] == 2
    assert send_form(service, "bands/check", {}, data=TABLE).status == 401
    assert send_form(service, "bands/check", text="").json["ok"] is False
    assert send_form(service, "bands/check", table=TABLE).json["code"] == "bad-body"
    cut_off = ADMIN | {"Content-Type": "multipart/form-data; boundary=b"}
    body = '--b\r\nContent-Disposition: form-data; name="data"\r\n\r\nage\n1'
    assert service.post("/v1/rulesets/bands/check", body, cut_off).status == 400


def test_previewing_a_text_on_a_table(service):
    answer = documented(reviewing.Comparison, send_form(service, "bands/diff?logged=0", text=LATER, data=TABLE))
    assert answer.items() >= dss.parse(edit(0)).diff(dss.parse(LATER), TABLE.encode()).to_dict().items()
    assert (answer["old"], answer["changes"][0]["new"], answer["data"]["flipped"]) == (version(0), "young 0", 2)
    assert service.post("/v1/rulesets/bands/diff", broken(1)).json["errors"][0]["line"] == 5
    assert service.post("/v1/rulesets/bands/diff").json["code"] == "bad-body"


def test_comparing_two_versions(service):
    later = service.put(LATER, service.put(edit(0), name="two").json["version"], name="two").json["version"]
    forward = service.post(f"/v1/rulesets/two/diff?old={version(0)}").json
    back = service.post(f"/v1/rulesets/two/diff?old={later}&new={version(0)}").json
    assert (forward["new"], forward["changes"][0]["new"], back["changes"][0]["new"]) == (later, "young 0", "old 0")
    assert service.post(f"/v1/rulesets/two/diff?new={later}", LATER).status == 422
    assert service.post("/v1/rulesets/two/diff?old=abc").json["code"] == "no-version"


def test_past_decisions_that_would_flip_are_for_the_admin_alone(service):
    def replay(text, query="", headers=ADMIN):
        return documented(reviewing.Comparison, service.post(f"/v1/rulesets/past/diff{query}", text, headers))["log"]

    service.put(edit(0), name="past")
    flipping = service.decide({"age": 32, "name": "Ada"}, "past").json["id"]
    for case in ({"age": 5}, {"age": 33, "agee": 1}):
        service.decide(case, "past")
    assert replay(LATER)["flips"] == [{"id": flipping, "old": "old 0", "new": "young 0"}]
    assert (replay(LATER)["decisions"], replay(LATER, "?logged=2")["flipped"]) == (2, 0)
    on_a_masked_input = replay(LATER.replace("age >= 35", 'name = "Ada"'))
    assert (on_a_masked_input["masked"], on_a_masked_input["flipped"]) == (2, 0)
    assert replay(LATER, headers={}) is None
    assert service.post("/v1/rulesets/past/diff?logged=5", LATER).status == 401


def test_the_tree_in_each_format(service):
    nodes = documented(reviewing.Tree, service.get("/v1/rulesets/bands/tree"))["nodes"]
    assert (nodes[0]["input"], [nodes[i]["outcome"] for i in nodes[0]["children"]]) == ("age", ["young 0", "old 0"])
    for form, media_type in DRAWING_TYPES.items():
        drawing = service.post(f"/v1/rulesets/bands/tree?format={form}", GAPPY)
        assert (drawing.headers["content-type"].startswith(media_type), "no rule" in drawing.text) == (True, True)
        assert "default-src 'none'" in drawing.headers["content-security-policy"]


def test_a_recount_is_returned_and_not_put_live(service, tennis):
    rules, table = tennis
    half = b"".join(table.splitlines(keepends=True)[:9])
    answer = documented(reviewing.Recounted, service.post("/v1/rulesets/tennis/recount?adopt=storm", half, ADMIN))
    expected, report = rules.recount(half, ["storm"])
    assert (answer["text"], answer["report"]) == (expected.text, report.to_dict())
    assert service.history("tennis") == [answer["base"]] != [answer["version"]]
    assert service.post("/v1/rulesets/tennis/recount", None, ADMIN).json["code"] == "bad-body"


def test_relearning_keeps_policies_and_is_not_put_live(service, tennis):
    rules, table = tennis
    upload = FileStorage(io.BytesIO(table), "tennis.txt")
    query = "algorithm=id3&ignore=Outlook&set=max_depth=1&cost=No=2"
    answer = documented(reviewing.Learned, send_form(service, f"tennis/learn?{query}", data=upload))
    expected = dss.learn(table, keep=rules, algorithm="id3", ignore="Outlook", max_depth=1, cost={"No": 2})
    assert (answer["text"], expected.ruleset.rules[0].name) == (expected.text, "storm")
    assert answer["report"]["diff"] == rules.diff(expected).to_dict()
    assert service.history("tennis") == [answer["base"]]
    service.put(dss.learn(table, algorithm="cls", max_depth=1).text, name="shallow")
    again = service.post("/v1/rulesets/shallow/learn", table, ADMIN).json
    assert (again["report"]["algorithm"], again["version"]) == ("cls", again["base"])


def test_learning_afresh_tells_the_caller_and_not_the_servers_log(start, examples, capfd):
    service, table = start(), (examples / "choi-tennis.csv").read_bytes()
    assert service.post("/v1/rulesets/new/learn", table, ADMIN).status == 404
    answer = documented(reviewing.Learned, service.post("/v1/rulesets/new/learn?keep=false", table, ADMIN))
    assert (answer["base"], "ID" in answer["report"]["notices"][0], capfd.readouterr().err) == (None, True, "")
    assert service.put(answer["text"], name="new").json["version"] == answer["version"]


def test_no_request_names_a_file_or_a_plugin(service, examples, tmp_path):
    path, plugin = examples / "play-tennis.txt", tmp_path / "plugin.py"
    plugin.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    learn, table = "/v1/rulesets/tennis/learn", path.read_bytes()
    assert service.post(learn, str(path), ADMIN).status == 422
    assert send_form(service, "tennis/learn", data=FileStorage(io.BytesIO(b""), str(path))).status == 422
    for query in ("data", "keep", "plugin", "algorithm", "format", "set=keep", "set=plugin", "prune"):
        assert service.post(f"{learn}?{query}={plugin}", table, ADMIN).status == 422, query
    assert not (tmp_path / "ran").exists()


PLUGIN = """
import enum, dss
from marshmallow import fields, validate
from dss.plugin.algorithms import *

Pace = enum.Enum("Pace", "slow fast")

class Mine(TreeOptions):
    cache = option(fields.String, __file__, "")
    prune = option(fields.String, "none", "")
    pace = fields.Enum(Pace, load_default=Pace.slow)
    reach = option(fields.Float, 1, "", validate.Range(0, float("inf")))

@dss.hookimpl
def register_algorithms():
    mine = Algorithm("mine", "", lambda data, options: learn_tree(data, options, Growth()), Mine)
    return [mine, Algorithm("crashing", "", lambda data, options: 1 / 0)]
"""


def test_another_packages_options_are_listed_and_set_unless_they_are_free_text(start, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PYTHONPATH", install(tmp_path / "site", mine=PLUGIN, broken="import no_such_module"))
    service, learn = start(), "/v1/rulesets/new/learn?keep=false&algorithm=mine"

    answer = service.get("/v1/algorithms", ADMIN)
    listed = {each["name"]: each for each in documented(plugins.Algorithms, answer)["algorithms"]}
    options = {option["name"]: option for option in listed["mine"]["options"]}
    assert (options["pace"]["default"], options["pace"]["choices"]) == ("slow", ["slow", "fast"])
    assert (options["reach"]["maximum"], listed["mine"]["package"]) == (None, "other")
    assert "order" in [option["name"] for option in listed["cls"]["options"]]
    assert str(tmp_path) not in answer.text
    assert "/v1/algorithms" in service.get("/openapi.json", ADMIN).json["paths"]

    learned = service.post(f"{learn}&set=max_depth=0&set=raising=false&set=pace=fast", TABLE, ADMIN)
    assert documented(reviewing.Learned, learned)["report"]["rules"] == 1
    assert "master" not in [option["name"] for option in listed["sprint"]["options"]]
    sprint = service.post(f"{learn.replace('mine', 'sprint')}&set=master=local", TABLE, ADMIN)
    assert "cannot be set over HTTP" in sprint.json["detail"]
    for query in ("set=cache=x", "prune=x"):
        assert "cannot be set over HTTP" in service.post(f"{learn}&{query}", TABLE, ADMIN).json["detail"]

    crashed = service.post(learn.replace("mine", "crashing"), TABLE, ADMIN)
    assert (crashed.json["code"], "from the plugin other" in crashed.json["detail"]) == ("broken-plugin", True)
    assert ("mine.py" in crashed.text, "mine.py:" in capfd.readouterr().err) == (False, True)
