"""Opening SQLite or PostgreSQL, keeping its schema current, and naming its failures."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError

from dss.errors import DssError, Problem
from dss.extras import extra
from dss.store.tables import SCHEMA_REVISION, SCHEMA_TABLE

_WAIT_SECONDS = 5
# SQLite has one writer at a time, which may be logging a large batch.
_WRITER_SECONDS = 15
_MIGRATION_LOCK = int.from_bytes(b"dss")
_URL_HINT = "Write it as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH."


class StoreError(DssError):
    """The database cannot be used just now."""


class Database:
    """Connects on first use, and again after any failure."""

    def __init__(self, url: str | sa.URL) -> None:
        self.url = _checked_url(url)
        self._file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self._engine = _create_engine(self.url)
        self._opening = threading.Lock()
        self._current = False
        self._inode: int | None = None

    @classmethod
    def at(cls, path: Path) -> Database:
        return cls(sa.URL.create("sqlite", database=str(path)))

    def __str__(self) -> str:
        """Where it is, with no password."""
        return str(self._file or self.url.set(drivername="postgresql", query={}))

    @contextmanager
    def transaction(self, flush: bool = True) -> Iterator[sa.Connection]:
        """Without `flush`, an SQLite commit survives a killed process, and a power cut only after a later flush."""
        try:
            if not self._current:
                self._open()
            with self._engine.begin() as connection:
                if self._file and connection.info.get("flush") != flush:
                    connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if flush else 'NORMAL'}")
                    connection.info["flush"] = flush
                yield connection
        except (SQLAlchemyError, OSError) as error:
            self._current = False
            # Lines after the first can quote a row, and so an input.
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
            hint = "Check its URL, that it is running, and that its disk has room."
            raise StoreError(Problem("database", f"cannot use the database {self}: {cause}", hint)) from error

    def notice_replacement(self) -> None:
        """SQLite would go on writing to a file that was deleted or replaced, where nobody will read it."""
        if self._file and self._current and _inode(self._file) != self._inode:
            self._current = False

    def close(self) -> None:
        self._engine.dispose()

    def _open(self) -> None:
        if not self._opening.acquire(timeout=_WAIT_SECONDS):
            raise TimeoutError("it does not answer")
        try:
            if self._file:
                self._open_file(self._file)
            with self._engine.begin() as connection:
                if _schema_revision(connection) != SCHEMA_REVISION:
                    self._migrate(connection)
            self._current = True
        finally:
            self._opening.release()

    def _open_file(self, path: Path) -> None:
        if _inode(path) != self._inode:
            self._engine.dispose()
        if not path.exists():
            # SQLite gives its side files the mode of this one.
            path.touch(0o600)
        self._inode = _inode(path)

    def _migrate(self, connection: sa.Connection) -> None:
        from alembic import command, config, util

        if self._file:
            # Of two processes that switch together, SQLite turns one away at once. The mode is the file's.
            with suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            message = f"the database {self} was written by a newer release of dss"
            raise StoreError(Problem("database-newer", message, "Upgrade dss, or use another database.")) from error


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def _schema_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(SCHEMA_TABLE):
        return None
    return connection.scalar(sa.select(sa.column("version_num", sa.Text)).select_from(sa.table(SCHEMA_TABLE)))


def _checked_url(text: str | sa.URL) -> sa.URL:
    try:
        url = sa.make_url(text)
    except ArgumentError, ValueError:
        # The text is not repeated, since it may hold a password.
        raise DssError(Problem("database-url", "the database URL is not a URL", _URL_HINT)) from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        if "@" in (url.host or ""):
            raise DssError(Problem("database-url", "the database URL has two @ signs", "In a password, write %40."))
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise DssError(Problem("database-url", f"the database must be PostgreSQL or SQLite, not {backend}", _URL_HINT))
    if url.host or not url.database or url.database == ":memory:":
        raise DssError(Problem("database-url", "an SQLite database must be a file", _URL_HINT))
    return sa.URL.create("sqlite", database=str(Path(url.database).absolute()))


def _create_engine(url: sa.URL) -> sa.Engine:
    # The pool is small, so that a database that hangs can hold only a few of the threads that decide.
    pool = {"pool_size": 4, "max_overflow": 0, "pool_timeout": _WAIT_SECONDS, "hide_parameters": True}
    if url.drivername == "sqlite":
        engine = sa.create_engine(url, connect_args={"timeout": _WRITER_SECONDS}, **pool)
        # Many builds of SQLite would leave the inputs of expired decisions in the file.
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete=ON"))
        return engine
    patience = {"connect_timeout": str(_WAIT_SECONDS), "tcp_user_timeout": str(_WAIT_SECONDS * 2000)}
    try:
        with extra("postgresql", "the PostgreSQL driver"):
            return sa.create_engine(url.set(query={**patience, "client_encoding": "utf8", **url.query}), **pool)
    except ArgumentError:
        raise DssError(Problem("database-url", "the database URL has a wrong host or port", _URL_HINT)) from None
