"""Writing decisions to the log before they are answered, many requests to one commit."""

import math
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any

from dss.api import Rules
from dss.errors import Problem
from dss.service.masks import Masks
from dss.store.database import StoreError
from dss.store.decisions import DecisionLog, Row
from dss.text import fold

_COMMIT_SECONDS = 20
_SECONDS_A_ROW = 0.001
_PROBE_SECONDS = 0.2
_FLUSH_SECONDS = 0.5

_fold_short = lru_cache(4096)(fold)


@dataclass(slots=True)
class _Request:
    rows: list[Row]
    # A bare lock, held until the commit, is the cheapest thing that one thread can wait on.
    pending: threading.Lock = field(default_factory=threading.Lock)
    stored: bool = False


class Recorder:
    def __init__(self, log: DecisionLog, masks: Masks) -> None:
        self.failure: Problem | None = None
        self._log = log
        self._masks = masks
        self._queue: SimpleQueue[_Request | None] = SimpleQueue()
        self._inputs: dict[str, tuple[str, set[str], set[str], list[str]]] = {}

    def record(self, rules: Rules, cases: Sequence[Mapping[str, Any]], answers: Sequence[dict[str, Any]]) -> bool:
        """Give each answer its `id`. Returns whether all of them are safely stored."""
        if self.failure:
            # Waiting on a database that hangs would use up the threads, and the probes would fail too.
            return False
        try:
            _, names, folded, masked = self._inputs_of(rules)
        except StoreError:
            return False
        request = _Request([])
        for case, answer in zip(cases, answers, strict=True):
            # An undeclared key may be a masked input, misspelt.
            kept = case if case.keys() <= names else {key: case[key] for key in case if _fold(key) in folded}
            request.rows.append(self._log.row(answer, kept, masked))
            answer["id"] = request.rows[-1]["id"]
        if not request.rows:
            return True
        request.pending.acquire()
        self._queue.put(request)
        if not request.pending.acquire(timeout=_COMMIT_SECONDS + _SECONDS_A_ROW * len(cases)):
            self.failure = Problem("database", "the database does not answer", "Check that it is running.")
        return request.stored

    def prepare(self, live: Iterable[Rules]) -> None:
        """Finding what to mask may read the history, which no decision should wait for."""
        for rules in live:
            self._inputs_of(rules)

    def run(self) -> None:
        """Until `stop`, commit together whatever arrived during the commit before."""
        flush_at = math.inf
        while True:
            waiting = []
            with suppress(Empty):
                waiting.append(self._queue.get(timeout=_PROBE_SECONDS))
            while not self._queue.empty():
                waiting.append(self._queue.get())
            requests = [request for request in waiting if request]
            if requests:
                self._commit(requests)
                flush_at = min(flush_at, time.monotonic() + _FLUSH_SECONDS)
            if self.failure or time.monotonic() > flush_at:
                self._commit([])
                flush_at = math.inf
            if len(requests) < len(waiting):
                return

    def stop(self) -> None:
        self._queue.put(None)

    def _commit(self, requests: Sequence[_Request]) -> None:
        """With no requests it flushes, which also tells whether a log that failed works again."""
        failure = None
        try:
            if requests:
                self._log.write([row for request in requests for row in request.rows])
            else:
                self._log.flush()
        except StoreError as error:
            failure = error.problems[0]
        self.failure = failure
        for request in requests:
            request.stored = failure is None
            request.pending.release()

    def _inputs_of(self, rules: Rules) -> tuple[str, set[str], set[str], list[str]]:
        """The version, the inputs to log, the same folded, and the inputs to mask."""
        known = self._inputs.get(rules.name)
        if known is None or known[0] != rules.version:
            masked = self._masks.hidden(rules)
            names = {each.name for each in rules.ruleset.inputs} - set(masked)
            known = self._inputs[rules.name] = rules.version, names, set(map(fold, names)), masked
        return known


def _fold(key: str) -> str:
    return _fold_short(key) if len(key) < 200 else fold(key)
