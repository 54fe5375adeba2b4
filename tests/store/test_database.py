import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from dss.errors import DssError
from dss.store.database import Database, StoreError
from dss.store.decisions import DecisionLog, Selection
from dss.store.history import Change, History
from dss.store.tables import SCHEMA_REVISION, SCHEMA_TABLE, metadata
from tests.store.databases import outage, postgres_database


def test_the_migrations_end_at_the_tables_that_the_code_uses(database):
    with database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": SCHEMA_TABLE})
        assert context.get_current_revision() == SCHEMA_REVISION
        assert compare_metadata(context, metadata) == []


def test_a_database_in_the_first_format_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("format-0001.sql").read_text())
    with closing(Database.at(tmp_path / "old.db")) as database:
        history = History(database)
        assert [(each.version, each.message) for each in history.revisions("loans", 9)] == [(None, None), ("a", "Huế")]
        assert history.text("loans", "a") == "the text"
        assert history.marks("here") == {"loans": 1}
        (entry,) = DecisionLog(database).read("loans", Selection(decision="yes"), 9)
        assert (entry["input"], entry["masked"], entry["rule"]) == ({"age": 41}, ["name"], "r1")


def test_processes_that_start_together_migrate_once(url, database):
    code = "import sys; from dss.store import database as d, history as h; h.History(d.Database(sys.argv[1])).heads()"
    processes = [subprocess.Popen([sys.executable, "-c", code, url]) for _ in range(3)]
    assert [process.wait(120) for process in processes] == [0, 0, 0]
    assert History(database).heads() == {}


def test_a_database_from_a_newer_release_is_refused(url, database):
    with database.transaction() as connection:
        connection.exec_driver_sql(f"UPDATE {SCHEMA_TABLE} SET version_num = '9999'")
    with closing(Database(url)) as reopened, pytest.raises(StoreError, match="newer release"):
        History(reopened).heads()


def test_the_files_of_sqlite_are_private(tmp_path):
    with closing(Database.at(tmp_path / "a?b%20.db")) as database:
        History(database).append(Change("loans", "a", "text", "file"), 0)
        modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == {"a?b%20.db": 0o600, "a?b%20.db-wal": 0o600, "a?b%20.db-shm": 0o600}


def test_sqlite_flushes_every_commit_but_those_that_ask_it_not_to(tmp_path):
    with closing(Database.at(tmp_path / "history.db")) as database:
        for options, level in [({}, 2), ({"flush": False}, 1), ({}, 2)]:
            with database.transaction(**options) as connection:
                assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == level


def test_postgresql_is_used_again_after_an_outage():
    with postgres_database() as url, closing(Database(url)) as database:
        history = History(database)
        head = history.append(Change("loans", "a", "text", "file"), 0)
        with outage(url):
            for _ in range(2):
                with pytest.raises(StoreError, match="cannot use the database"):
                    history.heads()
        assert history.heads() == {"loans": head}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("history.db", "not a URL"),
        ("postgresql://me:hunter2@localhost:port/db", "not a URL"),
        ("postgresql://me:p@hunter2@localhost/db", "two @"),
        ("mysql://me:hunter2@localhost/db", "not mysql"),
        ("sqlite://", "must be a file"),
        ("sqlite:///:memory:", "must be a file"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(text, cause):
    with pytest.raises(DssError, match=cause) as refusal:
        Database(text)
    assert "hunter2" not in str(refusal.value)
