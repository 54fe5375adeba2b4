import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from dss.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of outside data and reference results, which holds `data/` and `reference/`."""
    if not os.environ.get("DSS_CORPUS"):
        pytest.skip("set DSS_CORPUS to the folder of outside data sets and reference results")
    return Path(os.environ["DSS_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def run_dss(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], stdin, catch_exceptions=False)

    return run


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("DSS_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("DSS_NO_SKIPS is set, so a skipped test is a failure", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
