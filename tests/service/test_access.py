import pytest

from dss.errors import OptionError
from dss.service import create_app
from dss.service.routes import OPERATIONS
from tests.service.support import ADMIN, DECIDER, InProcess

PUBLIC = {"healthz", "readyz", "docs", "access", "language"}
DECIDING = PUBLIC | {"decide", "score", "list_rulesets", "metrics", "openapi", "declarations"}
READING = DECIDING | {
    "algorithms",
    "export",
    "exporters",
    "get_source",
    "list_versions",
    "get_check",
    "check",
    "diff",
    "get_tree",
    "tree",
    "tree_path",
    "get_rules",
    "list_rules",
    "complete",
    "diff_lines",
    "merge",
    "add_test",
}


def allowed(service, headers=None):
    return {
        operation.name
        for operation in OPERATIONS
        if service.request(
            operation.method, operation.path.format(name="none", id="0", table="0", run="0", node="0"), None, headers
        ).status
        not in (401, 403)
    }


def test_on_loopback_only_changes_and_the_log_need_a_token(start):
    service = start()
    assert allowed(service) == allowed(service, DECIDER) == READING
    assert allowed(service, ADMIN) == {operation.name for operation in OPERATIONS}


@pytest.mark.parametrize("how", ["other peer", "required", "forwarded", "named host"])
def test_elsewhere_deciding_needs_a_token_too(start, how):
    service = start(require_token=how == "required", allow_hosts=["rules.example"])
    service.peer = "192.0.2.7" if how == "other peer" else "127.0.0.1"
    headers = {"forwarded": {"X-Forwarded-For": "192.0.2.7"}, "named host": {"Host": "rules.example"}}.get(how, {})
    for wrong in ("", "Bearer ", "Bearer admin", "Bearer é", "Basic admin-secret"):
        assert allowed(service, headers | {"Authorization": wrong}) == PUBLIC
    assert allowed(service, headers | DECIDER) == DECIDING
    assert allowed(service, headers | ADMIN) == {operation.name for operation in OPERATIONS}
    assert service.decide(headers=headers).headers["www-authenticate"] == "Bearer"


def test_open_routes_do_not_quote_the_rules_to_strangers(start, file, loans):
    service = start(require_token=True)
    file.write_text(file.read_text().replace("IF age <", "IF secret <"))
    assert "secret" in str(service.reload())
    ready = service.get("/readyz")
    assert ready.json["rulesets"][0]["errors"][0]["line"] == 5
    assert "secret" not in ready.text
    assert "loans" not in ready.text
    assert "young" not in service.get("/docs").text


def test_with_no_admin_token_nothing_can_be_changed(folder, running):
    running.append(InProcess(create_app(folder, admin_token=None)))
    for token in ("", "None"):
        assert allowed(running[0], {"Authorization": f"Bearer {token}"}) == READING


def test_the_host_header_is_checked(start):
    service = start(allow_hosts=["Rules.example"])
    good = ["localhost", "localhost:8000", "127.0.0.1:1", "[::1]:8000", "192.0.2.7", "rules.example:443"]
    bad = ["other.example", "localhost.other.example", "127.0.0.1.other.example:8000", "[", ":80"]
    assert [service.get("/healthz", {"Host": host}).status for host in good + bad] == [200] * 6 + [400] * 5


def test_a_page_on_another_origin_can_neither_write_nor_reach_the_log(start):
    service = start(log=True)
    for origin in ("https://other.example", "http://localhost:3000", "null"):
        answer = service.decide(headers={"Origin": origin, "Content-Type": "text/plain"})
        assert (answer.status, "access-control-allow-origin" in answer.headers) == (403, False)
        assert allowed(service, ADMIN | {"Origin": origin}) == set()
    assert service.logged()["decisions"] == []
    assert service.decide(headers={"Origin": "http://localhost"}).status == 200


def test_an_allowed_origin_gets_cors(start):
    service, origin = start(allow_origins=["https://App.example/"], require_token=True), "https://app.example"
    preflight = service.request("OPTIONS", "/v1/rulesets/bands/decide", None, {"Origin": origin})
    assert (preflight.status, preflight.headers["access-control-allow-origin"]) == (200, origin)
    assert "POST" in preflight.headers["access-control-allow-methods"]
    assert "Authorization" in preflight.headers["access-control-allow-headers"]
    assert service.decide(headers=DECIDER | {"Origin": origin}).headers["access-control-allow-origin"] == origin
    assert service.decide(headers=DECIDER | {"Origin": "https://other.example"}).status == 403


@pytest.mark.parametrize(
    "options",
    [
        {"allow_origins": ["*"]},
        {"admin_token": "same", "decide_token": "same"},
        {"mask": ["age"]},
        {"log": True, "mask": "age"},
        {"log": True, "mask": ["agee"]},
        {"log": True, "retain_days": 0},
    ],
)
def test_unsafe_options_are_refused(folder, options):
    with pytest.raises(OptionError):
        create_app(folder, **options)
