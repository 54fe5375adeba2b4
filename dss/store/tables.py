"""The tables as this release reads them. Each change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa

SCHEMA_REVISION = "0001"
SCHEMA_TABLE = "dss_schema"


class Instant(sa.TypeDecorator[datetime]):
    """A time in UTC, which SQLite would hand back with no zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()

# The revision that is live. Writers race for this row.
rulesets = sa.Table(
    "dss_rulesets",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
)

# Only ever added to. A revision with no version is a deletion.
revisions = sa.Table(
    "dss_revisions",
    metadata,
    sa.Column("ruleset", sa.Text, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("version", sa.Text),
    sa.Column("time", Instant, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("message", sa.Text),
)

# UTF-8 bytes, since PostgreSQL's text cannot hold every character.
texts = sa.Table(
    "dss_texts",
    metadata,
    sa.Column("ruleset", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("text", sa.LargeBinary, nullable=False),
)

# The revision that each folder's file was last known to hold.
marks = sa.Table(
    "dss_marks",
    metadata,
    sa.Column("folder", sa.Text, primary_key=True),
    sa.Column("ruleset", sa.Text, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
)

# `decision`, `input` and `masked` hold JSON. Ids sort by time, as bytes: Danish puts "aa" after "z".
decisions = sa.Table(
    "dss_decisions",
    metadata,
    sa.Column("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
    sa.Column("time", Instant, nullable=False),
    sa.Column("ruleset", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("rule", sa.Text),
    sa.Column("decision", sa.Text, nullable=False),
    sa.Column("input", sa.Text, nullable=False),
    sa.Column("masked", sa.Text, nullable=False),
    sa.Index("dss_decisions_by_ruleset", "ruleset", "id"),
)
