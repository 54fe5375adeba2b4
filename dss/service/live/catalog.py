"""The rule sets that this worker serves, kept in step with the files and the history."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from dss.api import Rules
from dss.errors import DssError, Problem
from dss.service.live.folder import Folder, Saved
from dss.service.live.home import LOCK_WAIT_SECONDS, BusyError, Home
from dss.service.live.reconcile import Reconciler, Standing, State
from dss.service.live.roster import Roster
from dss.service.live.vetting import Verdicts, prepare
from dss.store.database import StoreError
from dss.store.history import Change, History, Revision

_RETRY_SECONDS = {State.WAITING: 0.0, State.MISSING: 0.2, State.BEHIND: 2.0}
_OLD_VERSIONS_KEPT = 16


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Never changed, only swapped, so whoever holds one sees one version of everything."""

    live: Mapping[str, Rules] = field(default_factory=dict)
    heads: Mapping[str, Revision] = field(default_factory=dict)
    standings: Mapping[str, Standing] = field(default_factory=dict)
    outage: Problem | None = None

    def problems(self) -> list[Problem]:
        return [problem for standing in self.standings.values() for problem in standing.problems]

    def names(self) -> list[str]:
        """The rule sets that are live, or whose file needs attention."""
        return sorted({*self.live, *(name for name, standing in self.standings.items() if standing.problems)})


@dataclass(frozen=True, slots=True)
class Reading:
    """Files and history as read together."""

    files: Mapping[str, Saved]
    heads: dict[str, Revision]


class Catalog:
    def __init__(self, folder: Folder, home: Home, roster: Roster) -> None:
        self.snapshot = Snapshot()
        self.folder = folder
        self.history = History(home.database)
        self.verdicts = Verdicts()
        self._home = home
        self._roster = roster
        self._reconciler = Reconciler(folder, self.history, self.verdicts)
        self._syncing = threading.Lock()
        self._settled: Reading | None = None
        self._retry_at = 0.0
        self._loading_old = threading.Lock()
        self._old: dict[tuple[str, str], Rules] = {}

    def start(self) -> None:
        """Without its database, a service starts only if it has used that database before."""
        try:
            self.sync()
        except StoreError as error:
            texts = self._home.recall()
            if texts is None or error.problems[0].code == "database-newer":
                raise
            self.snapshot = Snapshot({name: prepare(name, text) for name, text in texts.items()})
            self._note_outage(error.problems[0])

    def sync(self, afresh: bool = False) -> None:
        """Commit edits, rewrite outdated files and serve what is live. If it raises, the same rules go on serving."""
        with self._turn():
            self._home.database.notice_replacement()
            self._roster.stay()
            reading = self._read(afresh)
            if reading == self._settled and not afresh and time.monotonic() < self._retry_at:
                return
            self._vet_ahead(reading)
            with self._home.locked():
                reading, standings = self.settle()
            self._serve(reading, standings)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A turn in which to call `settle` and add to the history. What that makes live is then served."""
        with self._turn():
            with self._home.locked():
                yield
                reading, standings = self.settle()
            self._serve(reading, standings)

    def settle(self) -> tuple[Reading, dict[str, Standing]]:
        folder_id = self._home.folder_id()
        started = self._roster.path / "started"
        if not started.exists():
            # Beside other replicas, an old version found at the start is never taken for a wish to go back.
            self.history.forget_shared_marks(folder_id, self.folder.only)
            started.touch()
        reading = self._read()
        for name, rules in self.snapshot.live.items():
            # The database was emptied under a running service, and the file may be broken just now.
            if name not in reading.heads:
                self.history.append(Change(name, rules.version, rules.text, "recovery"), 0, folder_id)
                reading = self._read()
        return reading, self._reconciler.run(folder_id, reading.files, reading.heads)

    def version(self, name: str, version: str) -> Rules | None:
        """Any version that was ever live."""
        live = self.snapshot.live.get(name)
        if live and live.version == version:
            return live
        rules = self._old.get((name, version))
        if rules is None and (text := self.history.text(name, version)) is not None:
            # Requests that ask together share one parse.
            with self._loading_old:
                rules = self._old[name, version] = self._old.get((name, version)) or prepare(name, text)
                if len(self._old) > _OLD_VERSIONS_KEPT:
                    del self._old[next(iter(self._old))]
        return rules

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._syncing.acquire(timeout=LOCK_WAIT_SECONDS):
            raise BusyError
        try:
            yield
        except StoreError as error:
            self._note_outage(error.problems[0])
            raise
        except OSError as error:
            message = f"cannot use the folder {self.folder.path}: {error.strerror or error}"
            problem = Problem("file-access", message, "Check the path, its permissions and the disk.")
            self._note_outage(problem)
            raise StoreError(problem) from error
        finally:
            self._syncing.release()

    def _read(self, afresh: bool = False) -> Reading:
        return Reading(self.folder.scan(afresh), self._heads())

    def _heads(self) -> dict[str, Revision]:
        return {name: head for name, head in self.history.heads().items() if self.folder.covers(name)}

    def _vet_ahead(self, reading: Reading) -> None:
        """Parse before taking the folder's lock, so that workers do it side by side."""
        for name, saved in reading.files.items():
            seen = self._settled and self._settled.files.get(name)
            if not seen or seen.version != saved.version:
                self.verdicts.on(name, saved)

    def _serve(self, reading: Reading, standings: dict[str, Standing]) -> None:
        before, live = self.snapshot.live, {}
        for name, head in reading.heads.items():
            if head.version is None:
                continue
            known = before.get(name)
            ready = known if known and known.version == head.version else self.verdicts.known(name, head.version)
            try:
                live[name] = ready if isinstance(ready, Rules) else self._load(name, head.version)
            except StoreError:
                raise
            except DssError as error:
                # A replica on a later release can store what this one cannot read.
                standings[name] = Standing(State.REJECTED, error.problems)
                live |= {name: known} if known else {}
        moved = self._settled is None or reading.heads != self._settled.heads
        self.snapshot = Snapshot(live, reading.heads, standings)
        self.verdicts.keep_only(reading.files.keys() | live.keys())
        if moved:
            self._remember(reading.heads)
        self._settled = reading
        waits = [_RETRY_SECONDS[each.state] for each in standings.values() if each.state in _RETRY_SECONDS]
        self._retry_at = time.monotonic() + min(waits, default=float("inf"))

    def _remember(self, heads: Mapping[str, Revision]) -> None:
        with self._home.locked():
            # A slow worker must not put an older state over a newer one.
            if heads == self._heads():
                self._home.remember({name: rules.text for name, rules in self.snapshot.live.items()})

    def _load(self, name: str, version: str) -> Rules:
        text = self.history.text(name, version)
        if text is None:
            raise DssError(Problem("database", f"the text of version {version} is missing from the database"))
        return prepare(name, text)

    def _note_outage(self, outage: Problem) -> None:
        """An edit cannot join the history just now, so it waits."""
        live, standings = self.snapshot.live, {}
        with suppress(OSError):
            for name, saved in self.folder.scan().items():
                if name not in live or live[name].version != saved.version:
                    verdict = self.verdicts.on(name, saved)
                    rejected = isinstance(verdict, tuple) and Standing(State.REJECTED, verdict)
                    standings[name] = rejected or Standing(State.WAITING, (outage,))
        self.snapshot = Snapshot(live, self.snapshot.heads, standings, outage)
        self._settled = None
