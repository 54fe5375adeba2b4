"""The decision log. It holds no path, explanation or warning: they quote inputs, and deciding again gives them back."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import orjson
import sqlalchemy as sa

from dss.store.database import Database
from dss.store.tables import decisions
from dss.text import printable

Row = dict[str, Any]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_INSERT = decisions.insert()
_JSON_COLUMNS = ("decision", "input", "masked")
_PURGE_ROWS = 2000


@dataclass(frozen=True, slots=True)
class Selection:
    """Which decisions to read. `since` is inclusive and `until` is not; `before` is an id."""

    id: str | None = None
    version: str | None = None
    status: str | None = None
    rule: str | None = None
    decision: str | float | None = None
    since: datetime | None = None
    until: datetime | None = None
    before: str | None = None


class DecisionLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Its own generator, which no call to `random.seed` can make two workers share.
        self._random = random.Random()

    def row(self, answer: Mapping[str, Any], case: Mapping[str, Any], masked: Sequence[str]) -> Row:
        """The row for a decision as it is answered, with a new id. `case` must lack the `masked` inputs."""
        now = datetime.now(UTC)
        return {
            "id": f"{_id_at(now)}{self._random.getrandbits(72):018x}",
            "time": now,
            "ruleset": answer["ruleset"],
            "version": answer["version"],
            "status": str(answer["status"]),
            "rule": answer["rule"] and printable(answer["rule"]),
            "decision": _json(answer["decision"]),
            "input": _json(case),
            "masked": _json(masked),
        }

    def write(self, rows: Sequence[Row]) -> None:
        """SQLite would hold its one write lock while it waited for the disk, so that is left to `flush`."""
        with self._database.transaction(flush=False) as connection:
            connection.execute(_INSERT, rows)

    def flush(self) -> None:
        """Put what was written beyond the reach of a power cut. Raises if a decision could not be written now."""
        row = self.row({"ruleset": "", "version": "", "status": "", "rule": None, "decision": None}, {}, ())
        with self._database.transaction() as connection:
            connection.execute(_INSERT, row)
            connection.execute(decisions.delete().filter_by(id=row["id"]))

    def read(self, name: str, selection: Selection, limit: int) -> list[Row]:
        """Newest first. Each `input` is a case that the engine takes as it is."""
        query = sa.select(decisions).where(*_tests(name, selection)).order_by(decisions.c.id.desc()).limit(limit)
        with self._database.transaction() as connection:
            rows = connection.execute(query).mappings().all()
        return [{str(key): orjson.loads(row[key]) if key in _JSON_COLUMNS else row[key] for key in row} for row in rows]

    def firings(self, name: str, selection: Selection) -> dict[str | None, int]:
        """How many valid cases each rule decided. None stands for those that no single rule did."""
        query = sa.select(decisions.c.rule, sa.func.count()).group_by(decisions.c.rule)
        query = query.where(*_tests(name, selection), decisions.c.status != "invalid")
        with self._database.transaction() as connection:
            return {row[0]: row[1] for row in connection.execute(query)}

    def purge(self, until: datetime, only: str | None = None) -> int:
        """Delete some of the decisions made before `until`, few enough not to hold up writers. Returns how many."""
        old = sa.select(decisions.c.id).where(decisions.c.id < _id_at(until))
        if only is not None:
            old = old.where(decisions.c.ruleset == only)
        with self._database.transaction() as connection:
            return connection.execute(decisions.delete().where(decisions.c.id.in_(old.limit(_PURGE_ROWS)))).rowcount


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _id_at(time: datetime) -> str:
    """How the ids of that microsecond begin, so that one index serves look-up, paging and time."""
    return f"{min(max((time - _EPOCH) // _MICROSECOND, 0), 16**14 - 1):014x}"


def _tests(name: str, selection: Selection) -> list[sa.ColumnElement[bool]]:
    column = decisions.c
    equal = {
        "ruleset": name,
        "id": selection.id,
        "version": selection.version,
        "status": selection.status,
        "rule": selection.rule and printable(selection.rule),
    }
    tests = [column[key] == value for key, value in equal.items() if value is not None]
    if selection.decision is not None:
        tests.append(column.decision.in_(_spellings(selection.decision)))
    if selection.since:
        tests.append(column.id >= _id_at(selection.since))
    if selection.until:
        tests.append(column.id < _id_at(selection.until))
    if selection.before:
        tests.append(column.id < selection.before)
    return tests


def _spellings(outcome: str | float) -> list[str]:
    """A query cannot tell the label "5" from the number 5."""
    try:
        return [_json(outcome), repr(float(outcome)), repr(float(outcome)).removesuffix(".0")]
    except ValueError:
        return [_json(outcome)]
