import os
import shutil
import sqlite3
import subprocess
import time
import zipfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.exports import runners
from tests.store.databases import postgres_database

DATABASES = ["sqlite", "duckdb", "standard", "postgresql", "mysql"]
SPARK = pytest.param("spark_sql", marks=pytest.mark.xdist_group("spark"))


@pytest.fixture(scope="session")
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield runners.Database("sqlite", connection.cursor(), adapt=runners.for_sqlite)


def _duckdb(dialect):
    with pytest.importorskip("duckdb").connect(config={"threads": 1}) as connection:
        yield runners.Database(dialect, connection)


@pytest.fixture(scope="session")
def duckdb():
    yield from _duckdb("duckdb")


@pytest.fixture(scope="session")
def standard():
    yield from _duckdb("standard")


@pytest.fixture(scope="session")
def postgresql():
    psycopg = pytest.importorskip("psycopg")
    with postgres_database() as url, psycopg.connect(url, autocommit=True) as connection:
        connection.execute("SET TIME ZONE 'Asia/Kolkata'; SET jit = off")
        yield runners.Database("postgresql", connection.cursor(), "%s")


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    """A server of our own, with a socket file and no network."""
    pymysql = pytest.importorskip("pymysql")
    server = os.environ.get("DSS_MYSQLD") or shutil.which("mariadbd", path=f"{os.defpath}:/usr/sbin")
    if not server:
        pytest.skip("install MariaDB's server, or set DSS_MYSQLD to the path of MySQL's")
    home = tmp_path_factory.mktemp("mysql")
    (home / "data").mkdir()
    command = [server, "--no-defaults", f"--datadir={home}/data", "--user=root", f"--log-error={home}/log"]
    if "mariadb" not in server:
        command.append("--mysqlx=0")
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
    command += ["--skip-networking", "--skip-grant-tables", f"--socket={home}/socket"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not (home / "socket").exists():
                assert process.poll() is None, (home / "log").read_text()
                time.sleep(0.05)
            with pymysql.connect(unix_socket=f"{home}/socket", user="root", autocommit=True) as connection:
                connection.cursor().execute("CREATE DATABASE dss CHARACTER SET utf8mb4")
                connection.select_db("dss")
                yield runners.Database("mysql", connection.cursor(), "%s", "`", "DATETIME(6)", runners.for_mysql)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def spark_sql(spark):
    return runners.Spark(spark)


@pytest.fixture(scope="session")
def python():
    return runners.Python()


@pytest.fixture(scope="session")
def pmml():
    etree, package = pytest.importorskip("lxml.etree"), find_spec("jpmml_evaluator")
    if not (package and shutil.which("java")):
        pytest.skip("PMML is run by the package jpmml-evaluator, which needs Java")
    with zipfile.ZipFile(next(Path(package.origin).parent.glob("*/pmml-model-[0-9]*.jar"))) as jar:
        runner = runners.Jpmml(etree.XMLSchema(etree.fromstring(jar.read("pmml.xsd"))))
    with runner.process:
        yield runner


@pytest.fixture(params=[*DATABASES, SPARK])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=[*DATABASES, SPARK, "python", "pmml"])
def runner(request):
    return request.getfixturevalue(request.param)
