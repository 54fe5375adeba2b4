import os
import signal
import socket
from contextlib import closing

import pytest

from dss.service.limits import MAX_CASE_BYTES
from tests.service.support import PATIENCE, broken, edit, eventually, version

DECIDE = "/v1/rulesets/bands/decide"


@pytest.fixture
def refusal(serve):
    def refusal(*options, **details):
        server = serve(*options, wait=False, **details)
        assert server.process.wait(PATIENCE) == 1
        server.stop()
        assert "Traceback" not in server.log
        return server.log

    return refusal


def test_a_made_token_is_printed_once_and_nothing_secret_is_logged(serve, file):
    server = serve("--log", environment={"DSS_ADMIN_TOKEN": ""})
    token = server.banner["admin_token"]
    assert server.banner["rulesets"] == ["bands"]
    assert {server.post("/v1/reload", None, {"Authorization": f"Bearer {token}"}).status for _ in range(6)} == {200}
    assert server.decide({"age": "Lovelace"}, query="?Lovelace").status == 422
    file.write_text(broken(1))
    eventually(lambda: "bands.rules:5" in server.log)
    server.stop()
    assert token not in server.log
    assert "Lovelace" not in server.log


@pytest.mark.parametrize(("host", "required"), [("localhost", False), ("::1", False), ("0.0.0.0", True), ("::", True)])
def test_listening_off_loopback_requires_a_token_of_everyone(run_dss, folder, monkeypatch, host, required):
    started = []
    monkeypatch.setattr("dss.service.server.serve", lambda settings, *_: started.append(settings))
    run_dss("serve", folder, "--host", host)
    assert [settings.require_token for settings in started] == [required]


def test_a_port_in_use_is_refused(serve, refusal):
    server = serve("--workers", 1)
    assert "it is in use" in refusal("--port", server.port)
    assert server.live() == version(0)


def test_mistakes_at_the_start_are_clear_errors(refusal, file, tmp_path):
    assert "No such file" in refusal(path=tmp_path / "nowhere")
    assert "not a URL" in refusal("--database", "history.db")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        log = refusal("--database", f"postgresql://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/rules")
    assert ("cannot use the database" in log, "hunter2" in log) == (True, False)
    file.write_text(broken(0))
    assert "bands.rules:5" in refusal(path=file)


def test_workers_are_replaced_and_die_with_their_parent(serve, folder):
    server = serve()
    first = server.workers(folder)
    os.kill(first[0], signal.SIGKILL)
    eventually(lambda: len(server.workers(folder)) == 3)
    assert server.put(edit(1), version(0)).status == 200
    server.process.kill()
    eventually(server.has_ended)


def test_a_request_under_way_is_answered_before_it_stops(serve):
    server, body = serve("--workers", 1), b'{"input": {"age": 20}}'
    with closing(server.connect()) as idle, socket.create_connection(("127.0.0.1", server.port), PATIENCE) as busy:
        idle.request("GET", "/healthz")
        idle.getresponse().read()
        head = (
            f"POST {DECIDE} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        busy.sendall(head.encode())
        with busy.makefile("rb") as reply:
            assert b"100" in reply.readline()
            server.process.terminate()
            assert idle.sock.recv(1) == b""
            busy.sendall(body)
            assert b"young 0" in reply.read()
    assert server.process.wait(PATIENCE) == 0


def test_chunked_bodies_are_read_and_limited(serve):
    server = serve("--workers", 1)
    assert server.send("POST", DECIDE, iter([b'{"input": ', b'{"age": 20}}']), {}).status == 200
    assert server.send("POST", DECIDE, iter([b" " * MAX_CASE_BYTES, b"{}"]), {}).status == 413
    assert server.send("POST", DECIDE, None, {"Content-Length": str(10**12)}).status == 413
    assert server.send("HEAD", "/healthz", None, {}).status == 200
