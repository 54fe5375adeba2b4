"""Starting Spark, and putting its failures into words."""

import logging
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from dss.errors import DssError, OptionError, Problem

_LOOPBACK = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
# A cached row is a whole block. Gathering many would cost copies, and keep Python waiting for the first.
ONE_BLOCK_AT_A_TIME = {
    "spark.sql.inMemoryColumnarStorage.batchSize": "1",
    "spark.sql.execution.arrow.maxBytesPerBatch": "2m",
}
_SETTINGS = {
    "spark.app.name": "dss",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.caseSensitive": "true",
    **ONE_BLOCK_AT_A_TIME,
    # The reader types a folder's zip=01234, which Spark would take for a number.
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
}
_JAVA = "Install Java 17 or later, and put it on the PATH or set JAVA_HOME."
# Python's traceback ends with the cause, and Java's begins with it.
_PYTHON_CAUSE = re.compile(r"^\w+Error: .+", re.MULTILINE)
_JAVA_CAUSE = re.compile(r"(?:Exception|Error): (.+)")


@contextmanager
def session(master: str) -> Iterator[SparkSession]:
    """The session that is running already, or else one that lasts for this block."""
    if running := SparkSession.getActiveSession():
        if (current := running.conf.get("spark.master")) != master:
            message = f"Spark is running here already, with the master {current}"
            raise OptionError(Problem("bad-option", message, "Name that master, or stop its session first."))
        yield running
        return
    local = master.startswith("local")
    conf = SparkConf().setMaster(master).setAll(list((_SETTINGS | (_LOOPBACK if local else {})).items()))
    hint = "Set master to local[*] for this machine, or to a cluster, as in spark://HOST:7077, yarn or k8s://URL."
    with warnings.catch_warnings():
        # It is about conversions to and from pandas, of which dss makes none.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        with explained(f"Spark cannot start with the master {master}", hint):
            context = SparkContext(conf=conf, gateway=SparkContext._gateway or _start_java(conf))
        if local:
            # Whichever python3 is on the PATH may not have dss.
            context.pythonExec = sys.executable
        started = SparkSession(context)
        logging.root.addFilter(_is_not_from_py4j)
        try:
            yield started
        finally:
            # A JVM that has died cannot be stopped, and that must not hide the error that tells of it.
            with suppress(Py4JError, ConnectionError):
                started.stop()
            logging.root.removeFilter(_is_not_from_py4j)


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    """It logs a traceback for each call to a JVM that has died, as well as raising."""
    return "py4j" not in record.pathname


def _start_java(conf: SparkConf) -> object:
    """Its chatter goes to a nameless file, since standard output may be the rules."""
    if not shutil.which("java", path=os.environ["JAVA_HOME"] + "/bin" if os.environ.get("JAVA_HOME") else None):
        raise DssError(Problem("no-java", "Spark needs Java, and there is none here", _JAVA))
    with tempfile.TemporaryFile("a+", errors="replace") as chatter:
        try:
            return launch_gateway(conf, {"stdout": chatter, "stderr": chatter})  # type: ignore[no-untyped-call]
        except PySparkException:
            chatter.seek(0)
            said = chatter.read()
    # The launcher checks the master too.
    if "master" in said.lower():
        raise PySparkException(said)
    raise DssError(Problem("no-java", f"Java cannot start Spark: {_cause(said)}", _JAVA))


@contextmanager
def explained(what: str, hint: str) -> Iterator[None]:
    """Turns a failure in Spark into one line. The whole of it stays as the error's `__cause__`."""
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        raise DssError(Problem("spark-failed", f"{what}: {_cause(str(error))}", hint)) from error


def _cause(report: str) -> str:
    causes = _PYTHON_CAUSE.findall(report)[-1:] or _JAVA_CAUSE.findall(report) or report.strip().splitlines()
    return str(causes[0]).partition(" SQLSTATE")[0][:400] if causes else "it gave no reason"
