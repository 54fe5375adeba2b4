"""Bringing files and history into step.

The history alone says what is live. A file that differs from it is either an edit, which joins the history, or
an outdated copy, which is rewritten. The folder's mark tells which: a copy holds a version that was live at or
after the revision that the file last held. A file is only ever rewritten when the history has its text.
"""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from dss.errors import DssError, Problem
from dss.service.live.folder import Folder, Saved
from dss.service.live.vetting import Verdicts
from dss.store.history import Change, History, Revision

# Editors and version control delete a file and then create it. Looks are counted too, for a worker that was held up.
DELETION_GRACE_SECONDS = 3
_DELETION_LOOKS = 4

logger = logging.getLogger("dss")


class State(StrEnum):
    CURRENT = "current"
    REJECTED = "rejected"
    WAITING = "waiting"
    BEHIND = "behind"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Standing:
    """How a file stands to the live version."""

    state: State = State.CURRENT
    problems: tuple[Problem, ...] = ()


class Reconciler:
    def __init__(self, folder: Folder, history: History, verdicts: Verdicts) -> None:
        self._folder = folder
        self._history = history
        self._verdicts = verdicts
        self._absences: dict[Revision, tuple[float, int]] = {}

    def run(self, folder_id: str, files: Mapping[str, Saved], heads: dict[str, Revision]) -> dict[str, Standing]:
        """Updates `heads` with what it commits. The caller has held the folder's lock since it read both."""
        marks = self._history.marks(folder_id)
        standings = {
            name: self._settle(folder_id, name, files.get(name), heads, marks.get(name, 0))
            for name in sorted(files.keys() | heads.keys())
        }
        missing = {heads[name] for name, standing in standings.items() if standing.state is State.MISSING}
        self._absences = {head: absence for head, absence in self._absences.items() if head in missing}
        return standings

    def _settle(
        self, folder_id: str, name: str, saved: Saved | None, heads: dict[str, Revision], mark: int
    ) -> Standing:
        head = heads.get(name)
        if saved and saved.version is None:
            return Standing(State.REJECTED, saved.problems)
        version = saved.version if saved else None
        if head and head.version == version:
            if mark != head.revision:
                self._history.mark(folder_id, name, head.revision)
            return Standing()
        if head and not saved and mark != head.revision:
            return self._rewrite(folder_id, saved, head)
        if head and version and (held := self._history.first_holding(name, version, mark)):
            if held != mark:
                self._history.mark(folder_id, name, held)
            return self._rewrite(folder_id, saved, head, unexpected=not mark)
        if saved and isinstance(verdict := self._verdicts.on(name, saved), tuple):
            return Standing(State.REJECTED, verdict)
        if head and not saved and not self._gone_for_good(head):
            return Standing(State.MISSING)
        change = Change(name, version, saved.text if saved else None, "file")
        new = self._history.append(change, head.revision if head else 0, folder_id)
        if new is None:
            return Standing(State.WAITING)
        heads[name] = new
        announce(new)
        return Standing()

    def _rewrite(self, folder_id: str, saved: Saved | None, head: Revision, unexpected: bool = False) -> Standing:
        text = self._history.text(head.ruleset, head.version) if head.version else None
        try:
            if not self._folder.write(head.ruleset, saved, text):
                return Standing(State.WAITING)
        except DssError as error:
            return Standing(State.BEHIND, error.problems)
        self._history.mark(folder_id, head.ruleset, head.revision)
        if saved and unexpected:
            message = "%s: the file held the old version %s, and now follows revision %d. Roll back to use the old one"
            logger.warning(message, head.ruleset, saved.version, head.revision)
        return Standing()

    def _gone_for_good(self, head: Revision) -> bool:
        since, looks = self._absences.get(head, (time.monotonic(), 0))
        self._absences[head] = since, looks + 1
        return looks >= _DELETION_LOOKS and time.monotonic() - since >= DELETION_GRACE_SECONDS


def announce(revision: Revision) -> None:
    event = f"version {revision.version} is live" if revision.version else "deleted"
    logger.info("%s: %s (%s)", revision.ruleset, event, revision.source)
