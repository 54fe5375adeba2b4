"""Changes that come over HTTP. Each is committed first and written to its file second."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from dss.api import Rules
from dss.errors import DssError
from dss.service.live.catalog import Catalog
from dss.service.live.folder import Saved
from dss.service.live.home import Home
from dss.service.live.reconcile import DELETION_GRACE_SECONDS, State, announce
from dss.service.live.roster import Roster
from dss.service.replies import Refusal
from dss.store.history import Change, Revision

_AGREE_SECONDS = 60
# A rejected file this young may be a save that is half done.
_SAVE_SECONDS = 1

# Given the live version, raises if the change must not be made.
Precondition = Callable[[str | None], None]


@dataclass(frozen=True, slots=True)
class Outcome:
    revision: Revision
    created: bool
    warnings: list[str]


class Editor:
    def __init__(self, catalog: Catalog, home: Home, roster: Roster) -> None:
        self._catalog = catalog
        self._home = home
        self._roster = roster

    def publish(self, name: str, rules: Rules | None, source: str, message: str | None, check: Precondition) -> Outcome:
        """Make `rules` live, or with None delete the rule set. Returns once every worker agrees."""
        catalog = self._catalog
        change = Change(name, rules.version if rules else None, rules.text if rules else None, source, message)
        with catalog.changing():
            head, rejected = self._catch_up(name)
            live = head.version if head else None
            check(live)
            if head is None or change.version != live:
                head = catalog.history.append(change, head.revision if head else 0)
                if head is None:
                    raise Refusal(412, "stale", "another writer changed this rule set first", "Read it again.")
                announce(head)
            if rules:
                catalog.verdicts.add(rules)
            warnings = self._displace(rejected, change) if rejected else []
        self._await_workers()
        standing = catalog.snapshot.standings.get(name)
        if standing and standing.state is State.BEHIND:
            warnings += [f"the change is live, but not in its file: {each.message}" for each in standing.problems]
        return Outcome(head, live is None, warnings)

    def reload(self) -> None:
        """Read every file again, and see pending deletions through."""
        deadline = time.monotonic() + 2 * DELETION_GRACE_SECONDS
        self._catalog.sync(afresh=True)
        while time.monotonic() < deadline and any(
            standing.state in (State.MISSING, State.WAITING) for standing in self._catalog.snapshot.standings.values()
        ):
            time.sleep(0.05)
            self._catalog.sync()
        self._await_workers()

    def _catch_up(self, name: str) -> tuple[Revision | None, Saved | None]:
        """Commit any save that the watcher has not seen. Returns the head, and the file if that is rejected."""
        deadline = time.monotonic() + _SAVE_SECONDS
        while True:
            reading, standings = self._catalog.settle()
            saved = reading.files.get(name)
            if saved is None or standings[name].state is not State.REJECTED:
                return reading.heads.get(name), None
            if time.time() - saved.changed > _SAVE_SECONDS or time.monotonic() > deadline:
                return reading.heads.get(name), saved
            time.sleep(0.05)

    def _displace(self, rejected: Saved, change: Change) -> list[str]:
        """A rejected text is someone's work, and the history lacks it."""
        try:
            keep = self._home.place_for_rejected(change.ruleset)
            if self._catalog.folder.write(change.ruleset, rejected, change.text, keep):
                return [f"the file held a rejected edit, which is now in {keep}"]
        except DssError, OSError:
            return ["the change is live, but its file cannot be written and still holds a rejected edit"]
        return []

    def _await_workers(self) -> None:
        if not self._roster.ask("sync", _AGREE_SECONDS, hopeless=lambda: self._catalog.snapshot.outage is not None):
            raise Refusal(503, "unconfirmed", "the change is stored, but a worker has not taken it up", "See /readyz.")
