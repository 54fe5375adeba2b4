import os
import shutil
import sys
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


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A local Spark session, on loopback only."""
    sql = pytest.importorskip("pyspark.sql", reason="install dss-rules[spark] to test with Spark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    scratch = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # With --dist loadgroup one worker takes them all, and so only one starts a JVM.
    for item in items:
        if "spark" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("spark"))
            item.add_marker(pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("DSS_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("DSS_NO_SKIPS is set, so a skipped test is a failure", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
