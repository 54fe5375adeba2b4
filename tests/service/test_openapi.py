import re
import subprocess
import sys

import schemathesis

from tests.service.support import ADMIN, ADMIN_TOKEN, PATIENCE, edit, version

EVERY_TYPE = """RULESET "<script>alert(1)</script>"
INPUT `a.b`: NUMBER -1.5..9 INPUT fields: INTEGER INPUT day: DATE INPUT at: DATETIME INPUT note: TEXT
INPUT `<img src=x>`: {"<script>", "b", ...} DEFAULT "b"
DECIDE price: NUMBER
IF `a.b` > 1 AND day > 2024-01-01 AND at > 2024-01-01T10:00:00Z THEN price = 1.5
IF note = "x" OR fields IS MISSING THEN price = 2
END
"""

# Made-up names would reach nothing but 404. No schema can say which texts are rule files or tables,
# so only the typed routes must accept all that theirs allows. A batch marks an invalid row, and is not refused for it.
# Any bytes may be stored as a table, since it is read only later.
CONFIGURATION = """
[parameters]
"path.name" = "bands"
"path.table" = "play-tennis"
[checks]
positive_data_acceptance.enabled = false
[[operations]]
include-operation-id-regex = "^decide_(?!doomed)"
checks.positive_data_acceptance.enabled = true
[[operations]]
# The engine takes more than the schema lists, such as "15" for a number.
include-operation-id-regex = "^decide_"
checks.negative_data_rejection.enabled = false
[[operations]]
include-operation-id-regex = "^score_|^add_table$"
checks.negative_data_rejection.enabled = false
[[operations]]
include-operation-id = "delete_source"
parameters = { "path.name" = "doomed" }
"""


def test_each_live_rule_set_has_a_typed_schema(start, loans):
    service = start()
    service.put(EVERY_TYPE, name="every type")
    document = service.get("/openapi.json").json
    schemathesis.openapi.from_dict(document).validate()
    assert document["openapi"].startswith("3.1")

    def inputs(name):
        body = document["paths"][f"/v1/rulesets/{name}/decide"]["post"]["requestBody"]
        return body["content"]["application/json"]["schema"]["properties"]["input"]["properties"]

    assert inputs("loans")["age"] == {"type": ["integer", "null"], "minimum": 0, "maximum": 120}
    assert inputs("loans")["flagged"]["enum"] == ["yes", "no", None]
    assert "enum" not in inputs("loans")["housing"]
    asked = document["paths"]["/v1/rulesets/loans/decide"]["post"]["parameters"]
    assert {each["name"] for each in asked if each["in"] == "query"} == {"explain"}
    assert list(inputs("every%20type")) == ["a.b", "fields", "day", "at", "note", "<img src=x>"]


def test_the_page_needs_no_assets_and_keeps_labels_as_text(start):
    service = start()
    service.put(EVERY_TYPE, name="<b>")
    page = service.get("/docs")
    assert "&lt;script&gt;" in page.text
    assert "/v1/rulesets/{name}/rollback" in page.text
    assert not re.search(r"<script|<img|<link|https?://", page.text)
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_schemathesis_finds_no_crash_and_no_mismatch(serve, loans, tmp_path):
    server = serve("--log")
    server.put(EVERY_TYPE, name="typed")
    server.put(edit(0), name="doomed")
    # The fuzzer may roll back, which must not change the outcomes that the document lists.
    server.put(f"# Again\n{edit(0)}", version(0))
    server.decide()
    assert server.get("/v1/rulesets/bands/decisions", ADMIN).json["decisions"]
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    run = subprocess.run(
        [
            *(sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"),
            *("run", f"{server.url}/openapi.json", "--header", f"Authorization: Bearer {ADMIN_TOKEN}"),
            *("--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "1"),
            *("--request-timeout", str(PATIENCE), "--suppress-health-check", "all", "--no-color"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=10 * PATIENCE,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "ERROR" not in server.log
    assert "a request failed" not in server.log
