"""The versions of each rule set, in the order in which they went live."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from dss.store.database import Database
from dss.store.tables import marks, revisions, rulesets, texts

_LIVE = sa.select(revisions).join(
    rulesets, (rulesets.c.name == revisions.c.ruleset) & (rulesets.c.revision == revisions.c.revision)
)


@dataclass(frozen=True, slots=True)
class Revision:
    """One change to a rule set. `revision` counts from 1, and a deletion has no `version`."""

    ruleset: str
    revision: int
    version: str | None
    time: datetime
    source: str
    message: str | None


@dataclass(frozen=True, slots=True)
class Change:
    """A revision to be. A deletion has neither `version` nor `text`."""

    ruleset: str
    version: str | None
    text: str | None
    source: str
    message: str | None = None


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def heads(self) -> dict[str, Revision]:
        """The latest revision of each rule set, deleted ones included."""
        with self._database.transaction() as connection:
            return {row.ruleset: Revision(*row) for row in connection.execute(_LIVE)}

    def revisions(self, name: str, limit: int, before: int | None = None) -> list[Revision]:
        """Newest first."""
        query = sa.select(revisions).where(revisions.c.ruleset == name).order_by(revisions.c.revision.desc())
        if before is not None:
            query = query.where(revisions.c.revision < before)
        with self._database.transaction() as connection:
            return [Revision(*row) for row in connection.execute(query.limit(limit))]

    def text(self, name: str, version: str) -> str | None:
        with self._database.transaction() as connection:
            data = connection.scalar(sa.select(texts.c.text).filter_by(ruleset=name, version=version))
        return None if data is None else str(data, "utf-8")

    def first_holding(self, name: str, version: str, since: int) -> int | None:
        """The first revision, from `since` on, at which `version` went live."""
        query = sa.select(sa.func.min(revisions.c.revision)).where(
            revisions.c.ruleset == name, revisions.c.version == version, revisions.c.revision >= since
        )
        with self._database.transaction() as connection:
            first: int | None = connection.scalar(query)
        return first

    def append(self, change: Change, after: int, folder: str | None = None) -> Revision | None:
        """Make `change` live, unless another writer has moved past the revision `after` (0 for a new name).

        `folder` is the one whose file the change came from: its mark moves in the same transaction.
        """
        name = change.ruleset
        new = Revision(name, after + 1, change.version, datetime.now(UTC), change.source, change.message)
        with self._database.transaction() as connection:
            if not _advance(connection, name, after):
                return None
            connection.execute(revisions.insert(), asdict(new))
            key = {"ruleset": name, "version": change.version}
            if change.text is not None and not connection.scalar(sa.select(texts.c.version).filter_by(**key)):
                connection.execute(texts.insert(), key | {"text": change.text.encode()})
            if folder is not None:
                _mark(connection, folder, name, new.revision)
        return new

    def marks(self, folder: str) -> dict[str, int]:
        """The revision that each of the folder's files was last known to hold."""
        with self._database.transaction() as connection:
            return {row.ruleset: row.revision for row in connection.execute(sa.select(marks).filter_by(folder=folder))}

    def mark(self, folder: str, name: str, revision: int) -> None:
        with self._database.transaction() as connection:
            _mark(connection, folder, name, revision)

    def forget_shared_marks(self, folder: str, only: str | None = None) -> None:
        """Drop the folder's marks for the rule sets that another folder holds too."""
        others = marks.alias()
        shared = sa.select(others.c.ruleset).where(others.c.folder != folder)
        if only is not None:
            shared = shared.where(others.c.ruleset == only)
        with self._database.transaction() as connection:
            connection.execute(marks.delete().where(marks.c.folder == folder, marks.c.ruleset.in_(shared)))


def _advance(connection: sa.Connection, name: str, after: int) -> bool:
    if after:
        moved = connection.execute(rulesets.update().filter_by(name=name, revision=after).values(revision=after + 1))
        return moved.rowcount == 1
    try:
        connection.execute(rulesets.insert(), {"name": name, "revision": 1})
    except IntegrityError:
        connection.rollback()
        return False
    return True


def _mark(connection: sa.Connection, folder: str, name: str, revision: int) -> None:
    key = {"folder": folder, "ruleset": name}
    if not connection.execute(marks.update().filter_by(**key).values(revision=revision)).rowcount:
        connection.execute(marks.insert(), key | {"revision": revision})
