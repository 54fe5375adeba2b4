"""Alembic's entry point. The caller owns the connection, its lock and its transaction."""

from alembic import context

from dss.store.tables import SCHEMA_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=SCHEMA_TABLE)
context.run_migrations()
