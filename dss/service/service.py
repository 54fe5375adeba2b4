"""One worker's share of the service: its parts, and the threads that work off the request path."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dss.errors import DssError, OptionError, Problem
from dss.service.jobs.offload import Offload
from dss.service.live.catalog import Catalog
from dss.service.live.editor import Editor
from dss.service.live.folder import Folder
from dss.service.live.home import Home
from dss.service.live.roster import Roster
from dss.service.masks import Masks
from dss.service.metrics import Metrics
from dss.service.recorder import Recorder
from dss.service.scratch.runs import Runs
from dss.service.scratch.tables import Tables
from dss.service.settings import Settings
from dss.store.decisions import DecisionLog
from dss.text import printable

_WATCH_SECONDS = 0.1
_PURGE_SECONDS = 60

logger = logging.getLogger("dss")


class Service:
    def __init__(self, settings: Settings, parent: int) -> None:
        """Workers with the same `parent` process are one service."""
        self.settings = settings
        self.pid = os.getpid()
        folder = Folder(settings.path)
        self.home = Home(folder, settings.database)
        self.roster = Roster(self.home, settings.path, parent)
        self.catalog = Catalog(folder, self.home, self.roster)
        self.editor = Editor(self.catalog, self.home, self.roster)
        self.metrics = Metrics(self.roster)
        self.offload = Offload()
        self.tables = Tables(self.roster.scratch)
        self.runs = Runs(self.roster.scratch, self.offload)
        self.log = DecisionLog(self.home.database)
        self._masks = Masks(settings.mask, self.catalog.history)
        self.recorder = Recorder(self.log, self._masks) if settings.log else None
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._reported: set[Problem] = set()
        try:
            self.catalog.start()
        except BaseException:
            self.close()
            raise

    def check_start(self) -> None:
        """Refuse a start that is surely a mistake: one file that cannot be served, or a mask that hides nothing."""
        snapshot = self.catalog.snapshot
        if self.catalog.folder.only and not snapshot.live and snapshot.problems():
            raise DssError(*snapshot.problems())
        if idle := self.idle_masks():
            raise OptionError(*idle)

    def idle_masks(self) -> list[Problem]:
        return self._masks.idle(self.catalog.snapshot.live.values())

    def run(self) -> None:
        jobs: list[Callable[[], None]] = [
            lambda: self.roster.answer("sync", self._watch, self._stop, _WATCH_SECONDS),
            lambda: self.roster.answer("count", self.metrics.publish, self._stop),
        ]
        if self.recorder:
            jobs.append(self.recorder.run)
        if self.settings.retain_days:
            jobs.append(self._purge)
        self._threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stop.set()
        if self.recorder:
            self.recorder.stop()
        for thread in self._threads:
            thread.join(10)
        self.runs.close()
        self.offload.retire(0)
        self.roster.leave()
        self.home.database.close()

    def trouble(self) -> Problem | None:
        """What stops changes or decisions from being stored."""
        return self.catalog.snapshot.outage or (self.recorder.failure if self.recorder else None)

    def _watch(self) -> bool:
        try:
            self.offload.retire()
            self.catalog.sync()
            if self.recorder:
                self.recorder.prepare(self.catalog.snapshot.live.values())
        except DssError:
            return False
        except Exception:
            logger.exception("reloading failed, and will be tried again")
            self._stop.wait(1)
            return False
        finally:
            self._report()
        return True

    def _report(self) -> None:
        """Log each problem once, when it appears."""
        problems = self.catalog.snapshot.problems() + self.idle_masks()
        if trouble := self.trouble():
            problems.append(trouble)
        new = [problem for problem in dict.fromkeys(problems) if problem not in self._reported]
        if new and self.roster.speaks():
            for problem in new:
                logger.error("%s", printable(str(problem)))
        self._reported = set(problems)

    def _purge(self) -> None:
        kept = timedelta(days=self.settings.retain_days or 0)
        while not self._stop.is_set():
            purged = 0
            with suppress(DssError):
                purged = self.log.purge(datetime.now(UTC) - kept, self.catalog.folder.only)
            self._stop.wait(0.05 if purged else min(_PURGE_SECONDS, max(1, kept.total_seconds() / 10)))
