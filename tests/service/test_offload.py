"""Heavy work stays in its own process, within its limits, and leaves nothing behind."""

import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from dss.service import limits
from dss.service.jobs import memory
from dss.service.jobs.offload import Offload
from dss.service.replies import Refusal, json_reply
from tests.service.support import eventually, version


def describe():
    return json_reply([os.getpid(), tempfile.gettempdir()])


def wait_for(path):
    while not path.exists():
        time.sleep(0.01)
    return describe()


@pytest.fixture
def offload(request, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    offload = Offload()
    yield offload
    offload.retire(0)


def is_gone(pid, scratch):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return not Path(scratch).exists()
    return False


def test_one_process_does_job_after_job_until_it_is_idle(offload):
    first = offload.run(describe).json
    assert offload.run(partial(int, "Lovelace")).status_code == 500
    assert offload.run(describe).json == first != describe().json
    offload.retire(0)
    assert is_gone(*first)


def test_a_job_past_its_time_is_ended(offload, monkeypatch, tmp_path):
    first = offload.run(describe).json
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_JOB_SECONDS", 0.1)
        with pytest.raises(Refusal, match="takes more than"):
            offload.run(partial(wait_for, tmp_path / "never"))
    assert is_gone(*first)


def test_a_process_that_dies_is_replaced(offload):
    with pytest.raises(Refusal, match="was ended"):
        offload.run(partial(signal.raise_signal, signal.SIGKILL))
    assert offload.run(describe).status_code == 200


def test_a_process_that_cannot_start_is_a_clear_error(offload, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(Refusal, match="No such file"):
        offload.run(describe)


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/pod/box", {"pod/box/memory.max": "max", "pod/memory.max": "5000", "other/memory.max": "1"}),
        ("0::/", {"memory.max": "5000"}),
        ("5:cpu:/\n4:memory:/docker/ab12\n0::/", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_a_containers_memory_limit_counts_before_the_machines(tmp_path, groups, files):
    assert memory.total_bytes(tmp_path) > 2**28
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory.total_bytes(tmp_path) == 5000


def test_too_many_jobs_are_refused_at_once_and_decisions_go_on(start, offload, tmp_path):
    service, places = start(), limits.MAX_RUNNING_JOBS + limits.MAX_WAITING_JOBS
    service.app.service.offload = offload
    with ThreadPoolExecutor(places + 1) as pool:
        jobs = [pool.submit(offload.run, partial(wait_for, tmp_path / "go")) for _ in range(places + 1)]
        try:
            eventually(lambda: any(job.done() for job in jobs))
            assert (service.get("/v1/rulesets/bands/check").json["code"], service.live()) == ("busy", version(0))
        finally:
            (tmp_path / "go").touch()
    done = [job.result().json[0] for job in jobs if not job.exception()]
    assert len(done) == places
    assert len(set(done)) <= limits.MAX_RUNNING_JOBS


def test_it_dies_with_the_server(serve, tmp_path):
    (tmp_path / "tmp").mkdir()
    server = serve("--workers", 1, environment={"TMPDIR": str(tmp_path / "tmp")})
    assert server.get("/v1/rulesets/bands/check").json["ok"]
    assert list(tmp_path.glob("tmp/dss-job-*"))
    server.process.kill()
    eventually(server.has_ended)
    assert not list(tmp_path.glob("tmp/dss-job-*"))
