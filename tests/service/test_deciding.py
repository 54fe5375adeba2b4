import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dss
from dss.service import limits
from dss.service.bodies import parse_carefully, parse_json
from dss.service.replies import Refusal
from dss.service.schemas.generated import schemas_for
from tests.service.support import version

DECIDE, SCORE = "/v1/rulesets/bands/decide", "/v1/rulesets/bands/score"


def problem(answer):
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json["status"] == answer.status
    assert answer.json["title"]
    assert answer.json["detail"]
    return answer.status, answer.json["code"]


def test_the_answer_is_the_engines(loans, start):
    service = start()
    for case in ({"age": 41, "monthly income": 3000, "housing": "own"}, {"age": 41, "housing": "owm"}):
        assert service.decide(case, "loans").json == dss.load(loans).decide(case).to_dict()


def test_an_invalid_case_names_its_inputs_and_the_version(start):
    service = start()
    answer = service.decide({"age": "abc", "nane": "x"})
    assert problem(answer) == (422, "invalid")
    assert {error["input"] for error in answer.json["errors"]} == {"age", "nane"}
    assert answer.json["version"] == version(0)
    assert service.decide({"age": 3, "nane": "x"}, query="?extra=ignore").json["decision"] == "young 0"


BODIES = {
    "empty": (b"", 400, "bad-json"),
    "form": (b"age=20", 400, "bad-json"),
    "latin-1": (b'{"input": {"name": "Andr\xe9"}}', 400, "bad-json"),
    "lone surrogate": (b'{"input": {"name": "\\ud800"}}', 400, "bad-json"),
    "lone surrogate key twice": (b'{"input": {"\\ud800": 1, "\\ud800": 1}}', 422, "duplicate-key"),
    "raw nul": (b'{"input": {"name": "\x00"}}', 400, "bad-json"),
    "duplicate": (b'{"input": {"age": 5, "age": 50}}', 422, "duplicate-key"),
    "escaped duplicate": (b'{"input": {"age": 5, "\\u0061ge": 50}}', 422, "duplicate-key"),
    "duplicate envelope": (b'{"input": {}, "input": {"age": 50}}', 422, "duplicate-key"),
    "nan": (b'{"input": {"age": NaN}}', 422, "invalid"),
    "overflow": (b'{"input": {"age": 1e999}}', 422, "invalid"),
    "many digits": (b'{"input": {"age": ' + b"9" * 5000 + b"}}", 422, "invalid"),
    "nested": (b'{"input": {"age": ' + b"[" * 500 + b"]" * 500 + b"}}", 422, "too-deep"),
    "very nested": (b'{"input":' * 90_000 + b"1" + b"}" * 90_000, 422, "too-deep"),
    "no envelope": (b'{"age": 20}', 422, "bad-body"),
    "more in the envelope": (b'{"input": {"age": 20}, "version": "abc"}', 422, "bad-body"),
    "list": (b"[]", 422, "bad-body"),
    "null": (b"null", 422, "bad-body"),
    "null case": (b'{"input": null}', 422, "bad-body"),
    "too large": (b" " * (limits.MAX_CASE_BYTES + 1), 413, "too-large"),
}


def test_bad_bodies_get_problem_documents(start):
    service = start(log=True)
    assert {name: problem(service.post(DECIDE, body)) for name, (body, *_) in BODIES.items()} == {
        name: (status, code) for name, (_, status, code) in BODIES.items()
    }


def test_odd_but_clear_bodies_are_decided(start):
    service = start(log=True)
    for body in (b'\xef\xbb\xbf{"input": {"age": 20}}', b'{"input": {"age": 2e1, "name": "a:b \\u0000 [["}}'):
        assert service.post(DECIDE, body, {"Content-Type": "application/x-www-form-urlencoded"}).status == 200


def test_a_long_integer_keeps_its_digits(folder, start):
    text = 'RULESET "t" INPUT id: TEXT DECIDE d: {"a", "b"} IF id = "123456789012345678901" THEN d = a ELSE d = b END'
    (folder / "ids.rules").write_text(text)
    service = start()
    assert [service.decide({"id": 123456789012345678901 + i}, "ids").json["decision"] for i in (0, 1)] == ["a", "b"]


json_texts = st.recursive(
    st.sampled_from(["1", "-0.5", "null", "true", '"a"', '":"', '"["', "12345678901234567890123"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.lists(st.tuples(st.sampled_from("ab:"), inner), max_size=3).map(
            lambda pairs: "{" + ",".join(f'"{key}":{value}' for key, value in pairs) + "}"
        )
    ),
)


@given(json_texts)
def test_quick_parsing_agrees_with_careful_parsing(text):
    def outcome(parse):
        try:
            return parse(text.encode())
        except Refusal as refusal:
            return refusal.document

    assert outcome(parse_json) == outcome(parse_carefully)


def test_generated_schemas_judge_as_the_engine_does(examples):
    schema = schemas_for(dss.load(examples / "loans.rules")).decide()
    assert schema.validate({"input": {"AGE ": "15", "housing": "boat", "flagged": True}}) == {}
    assert schema.validate({"input": {"age": 121, "flagged": "maybe"}})["input"].keys() == {"age", "flagged"}


def test_routing_errors_are_problem_documents(start):
    service = start()
    assert problem(service.get("/nowhere")) == (404, "no-route")
    assert problem(service.get(DECIDE)) == (405, "wrong-method")
    assert "POST" in service.get(DECIDE).headers["allow"]
    assert "'bands'" in service.decide(name="bandz").json["hint"]
    assert problem(service.decide(query="?version=abc")) == (404, "no-version")
    for query in ("?verison=abc", "?extra=keep", "?version=a&version=b", "?version=%00"):
        assert problem(service.decide(query=query)) == (422, "bad-query")


def test_a_crash_is_a_problem_document_and_logs_no_input(start, monkeypatch, caplog):
    service = start()
    monkeypatch.setattr("dss.service.routes.deciding.parse_json", lambda body: int(body))
    assert problem(service.decide({"name": "Ada Lovelace"})) == (500, "internal")
    assert "ValueError" in caplog.text
    assert "Lovelace" not in caplog.text


def test_a_batch_marks_only_its_invalid_rows(start):
    answer = start().post(SCORE, {"inputs": [{"age": 5}, {"age": -1}, {}]}).json
    assert [each["status"] for each in answer["decisions"]] == ["decided", "invalid", "undetermined"]
    assert answer["version"] == version(0)


@pytest.mark.parametrize("headers", [{"Content-Type": "text/csv"}, {}])
def test_csv_gives_csv(start, headers):
    answer = start().post(SCORE, "customer;age\r\nA;5\r\nB;x\r\nC;77\r\n", headers)
    rows = list(csv.DictReader(io.StringIO(answer.text)))
    assert [(row["customer"], row["decision"], row["status"]) for row in rows] == [
        ("A", "young 0", "decided"),
        ("B", "", "invalid"),
        ("C", "old 0", "decided"),
    ]
    assert (answer.headers["content-type"], answer.headers["dss-version"]) == ("text/csv; charset=utf-8", version(0))


def test_bad_batches_are_refused(start):
    service = start()
    assert problem(service.post(SCORE, {"inputs": [{}] * (limits.MAX_JSON_ROWS + 1)})) == (413, "too-many-rows")
    assert problem(service.post(SCORE, "age,name\n" + "1,a\n" * (limits.MAX_CSV_ROWS + 1))) == (413, "too-many-rows")
    assert problem(service.post(SCORE, "height,name\n1,a\n")) == (422, "missing-column")
    assert problem(service.post(SCORE, '{"inputs": [{"age": 1, "age": 2}]}')) == (422, "duplicate-key")
    assert problem(service.post(SCORE, "--x", {"Content-Type": "multipart/form-data"})) == (415, "multipart")
    assert problem(service.post(SCORE, gzip.compress(b"age,name\n1,a\n"))) == (415, "packed")
    for body in ({"inputs": [1]}, {"input": {}}, {"inputs": {}}, []):
        assert problem(service.post(SCORE, json.dumps(body))) == (422, "bad-body")


def test_skipped_rows_are_told_of_however_many_notices_there_are(start):
    repeated = ",".join(f"{'é' * 40}{n // 2}" for n in range(60))
    rows = [f"age,decision,status,rule,confidence,warnings,{repeated}", "5" + ",x" * 65, "," * 65, "6" + ",x" * 65]
    header = start().post(SCORE, "\n".join(rows)).headers["dss-notices"]
    first, *_, last = json.loads(header)
    assert (first.startswith("skipped 1 row"), last.endswith("more"), len(header) < 4000) == (True, True, True)


@pytest.mark.parametrize("log", [False, True])
def test_a_batch_can_ask_for_the_probability_of_a_class(start, folder, examples, log):
    dss.learn(examples / "play-tennis.txt").save(folder / "tennis.rules")
    service, score = start(log=log), "/v1/rulesets/tennis/score?probability="
    cases = [{"Outlook": "Sunny", "Humidity": None, "Wind": "Weak"}, {"Outlook": "Overcast", "Humidity": "High"}]
    table = "Outlook,Humidity,Wind\nSunny,,Weak\nOvercast,High,\n"
    from_json = [each["probability"] for each in service.post(f"{score}no", {"inputs": cases}).json["decisions"]]
    from_csv = [
        float(row["probability"]) for row in csv.DictReader(io.StringIO(service.post(f"{score}no", table).text))
    ]
    assert from_json == from_csv == [0.6, 0]
    for body in (table, {"inputs": cases}):
        assert problem(service.post(f"{score}maybe", body)) == (422, "unknown-class")


def test_a_doubt_about_a_table_can_be_settled(start, folder):
    text = 'RULESET "t" INPUT day: DATE DECIDE d: {"a", "b"} IF day < 2024-03-01 THEN d = a ELSE d = b END'
    (folder / "t.rules").write_text(text)
    service, table = start(), "id,day\n1,02/05/2024\n"
    assert "--date-format" in service.post("/v1/rulesets/t/score", table).json["hint"]
    assert ",b,decided" in service.post("/v1/rulesets/t/score?date_format=%25d/%25m/%25Y", table).text
