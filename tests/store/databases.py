"""Empty databases of both kinds, for the tests of the store and of the service."""

import os
import uuid
from contextlib import contextmanager

import pytest
import sqlalchemy as sa


@contextmanager
def postgres_database(settings=""):
    server = os.environ.get("DSS_TEST_POSTGRES")
    if not server:
        pytest.skip("set DSS_TEST_POSTGRES to the URL of a PostgreSQL server, as `.ci/postgres start` prints it")
    name = f"dss_test_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name} {settings}")
    try:
        yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


def administer(*statements):
    url = sa.make_url(os.environ["DSS_TEST_POSTGRES"]).set(drivername="postgresql+psycopg")
    with sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


@contextmanager
def outage(url):
    """Drops every connection to one PostgreSQL database, and refuses new ones until the block ends."""
    name = sa.make_url(url).database
    administer(
        f"ALTER DATABASE {name} ALLOW_CONNECTIONS false",
        f"SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = '{name}'",
    )
    try:
        yield
    finally:
        administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@contextmanager
def empty_database(kind, folder):
    if kind == "sqlite":
        yield f"sqlite:///{folder / 'history.db'}"
    else:
        with postgres_database() as url:
            yield url
