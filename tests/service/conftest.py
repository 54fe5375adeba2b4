import shutil
import sys

import pytest

from dss.service import create_app
from dss.service.live import reconcile
from tests.service.support import ADMIN_TOKEN, DECIDE_TOKEN, InProcess, Server, edit
from tests.store.databases import empty_database, postgres_database


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("DSS_DATABASE", raising=False)


@pytest.fixture(autouse=True)
def cached_bytecode(tmp_path_factory, monkeypatch):
    """Where writing bytecode is turned off, each server would spend seconds compiling its libraries."""
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "rules"
    path.mkdir()
    (path / "bands.rules").write_text(edit(0))
    return path


@pytest.fixture
def file(folder):
    return folder / "bands.rules"


@pytest.fixture
def loans(folder, examples):
    return shutil.copy(examples / "loans.rules", folder)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def postgres():
    with postgres_database() as url:
        yield url


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr(reconcile, "DELETION_GRACE_SECONDS", 0.1)


@pytest.fixture
def running():
    services = []
    yield services
    for service in services:
        service.stop()


@pytest.fixture
def start(running, folder):
    """Starts the application in this process."""

    def start(path=folder, **options):
        running.append(InProcess(create_app(path, admin_token=ADMIN_TOKEN, decide_token=DECIDE_TOKEN, **options)))
        return running[-1]

    return start


@pytest.fixture
def serve(running, folder):
    """Starts real server processes."""

    def serve(*options, path=folder, wait=True, **details):
        running.append(Server(path, *options, **details))
        return running[-1].wait_until_ready() if wait else running[-1]

    return serve
