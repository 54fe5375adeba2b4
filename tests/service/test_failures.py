"""Real server processes that are killed, lose their database or run out of disk."""

import http.client
import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.service.support import ADMIN_TOKEN, PATIENCE, broken, edit, eventually, meanwhile, version
from tests.store.databases import outage


def until_killed(job):
    def attempt():
        try:
            return job()
        except OSError, http.client.HTTPException:
            return False

    return attempt


def test_kill_9_during_writes_and_logging_loses_nothing_acknowledged(database, serve, file):
    written, answered, options = [0], {}, ("--database", database, "--log")
    numbers = iter(range(1, 10_000))

    def write():
        n = next(numbers)
        assert server.put(edit(n), server.live()).status == 200
        written.append(n)

    def decide():
        answer = server.decide().json
        answered[answer["id"]] = answer["decision"]

    def work_and_die():
        goal = len(written) + 4, len(answered) + 50
        with meanwhile(*map(until_killed, [write, decide, decide, decide])):
            eventually(lambda: len(written) >= goal[0] and len(answered) >= goal[1])
            server.stop()

    for _ in range(3):
        server = serve(*options)
        work_and_die()

    server, logged, query = serve(*options), {}, ""
    while query is not None:
        page = server.logged(f"?limit=1000{query}")
        logged |= {each["id"]: each["decision"] for each in page["decisions"]}
        query = page["next"] and f"&before={page['next']}"
    assert answered.items() <= logged.items()
    history, acknowledged = server.history(), [version(n) for n in written]
    assert [each for each in history if each in acknowledged] == acknowledged
    assert (server.live(), file.read_text()) == (history[-1], server.get("/v1/rulesets/bands/source").text)


def check_that_only_logged_decisions_stop(plain, logging, file, trouble):
    with trouble:
        file.write_text(edit(1))
        eventually(lambda: plain.listed()["state"] == "waiting")
        assert {plain.live() for _ in range(20)} == {version(0)}
        assert plain.put(edit(2), version(0)).status == 503
        assert (plain.get("/readyz").status, plain.get("/readyz").json["status"]) == (200, "degraded")
        refused = logging.decide()
        assert (refused.status, "decision" in refused.json, logging.get("/readyz").status) == (503, False, 503)
    eventually(lambda: plain.live() == version(1) and logging.get("/readyz").status == 200)
    assert logging.decide().status == 200
    assert plain.history() == [version(0), version(1)]


def serve_with_and_without_log(serve, *options):
    servers = [serve("--workers", 1, *options, *more, wait=False) for more in ([], ["--log"])]
    return [server.wait_until_ready() for server in servers]


def test_with_the_database_down(postgres, serve, file):
    plain, logging = serve_with_and_without_log(serve, "--database", postgres)
    check_that_only_logged_decisions_stop(plain, logging, file, outage(postgres))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limiting another process's files needs Linux")
def test_with_the_disk_full(serve, folder, file):
    @contextmanager
    def no_file_can_grow(pids):
        limits = {pid: resource.prlimit(pid, resource.RLIMIT_FSIZE) for pid in pids}
        for pid, (_, hard) in limits.items():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, hard))
        yield
        for pid, limit in limits.items():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limit)

    plain, logging = serve_with_and_without_log(serve)
    check_that_only_logged_decisions_stop(plain, logging, file, no_file_can_grow(plain.workers(folder)))


def test_a_restart_while_the_database_is_down_serves_what_was_live(postgres, serve, file):
    server = serve("--database", postgres)
    server.put(edit(1), version(0))
    server.stop()
    file.write_text(broken(2))
    with outage(postgres):
        server = serve("--database", postgres)
        assert (server.live(), server.listed()["state"]) == (version(1), "rejected")
    file.write_text(edit(2))
    eventually(lambda: server.live() == version(2))


def test_a_read_only_folder(start, serve, folder, file, tmp_path):
    # Root may write anywhere, unless it gives that right up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv")
    start().stop()
    for path in (folder / ".dss", folder):
        path.chmod(0o500)
    file.write_text(edit(1))
    try:
        server = serve("--workers", 1, prefix=prefix)
        assert "not in its file" in server.put(edit(2), version(1)).json["warnings"][0]
        server.stop()
        server = serve("--workers", 1, prefix=prefix)
        assert (server.live(), server.listed()["state"], file.read_text()) == (version(2), "behind", edit(1))
        file.write_text(edit(3))
        assert server.reload()["bands"]["state"] == "current"
        assert server.history() == [version(n) for n in range(4)]
        assert list(tmp_path.glob("state/dss/*/history.db"))
    finally:
        for path in (folder, folder / ".dss"):
            path.chmod(0o700)


FORKING_SERVER = """
import os, sys
from dss.service import create_app
from tests.service.support import InProcess, edit, eventually, version

service = InProcess(create_app(sys.argv[1], log=True))
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
assert service.decide().json["id"]
open(sys.argv[1], "w").write(edit(1))
eventually(lambda: service.live() == version(1))
"""


def test_the_factory_survives_a_server_that_forks_after_loading_it(file, examples):
    environment = os.environ | {"DSS_ADMIN_TOKEN": ADMIN_TOKEN}
    command = [sys.executable, "-c", FORKING_SERVER, file]
    assert subprocess.run(command, cwd=examples.parent, env=environment, timeout=3 * PATIENCE).returncode == 0
