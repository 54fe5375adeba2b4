"""Learning runs. The worker that is asked for one sees it through, and any worker can report on it or cancel it.

They meet in the run's folder. Its worker holds the lock on `alive`, which the system drops if the worker dies,
looks out for a file named `cancel`, and ends by writing `outcome.json`.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import orjson

from dss.service import limits
from dss.service.jobs.offload import Abandoned, Offload
from dss.service.live.home import try_lock
from dss.service.replies import Refusal, Reply, error_reply
from dss.service.scratch.shelf import Shelf, read_json, write_json
from dss.service.scratch.tables import StoredTable

STATES = ("waiting", "running", "done", "failed", "cancelled")

_POLL_SECONDS = 0.05
_CANCEL_SECONDS = 30
_ORPHANED = Refusal(503, "job-failed", "the worker that had this run has stopped", "Start the run again.").document


class Runs:
    def __init__(self, scratch: Path, offload: Offload) -> None:
        self._shelf = Shelf(scratch / "runs", "run")
        self._offload = offload
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self, table: StoredTable, settings: Mapping[str, Any]) -> dict[str, Any]:
        key = os.urandom(8).hex()
        about: dict[str, Any] = {"table": table.id, "settings": settings}
        with self._shelf.adding(key, about) as folder:
            runs = self._shelf.listed()
            self._check_room(runs)
            about["number"] = 1 + max((run["number"] for run in runs if run["table"] == table.id), default=0)
            alive = (folder / "alive").open("w")
            fcntl.flock(alive, fcntl.LOCK_EX)
        job = partial(_learn, folder, table, settings)
        thread = threading.Thread(target=self._see_through, args=[folder, alive, job], daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return self.status(key)

    def listed(self, table: str | None = None) -> list[dict[str, Any]]:
        return [self._status(about) for about in self._shelf.listed() if table in (None, about["table"])]

    def status(self, key: str) -> dict[str, Any]:
        return self._status(self._shelf.about(key))

    def finished(self, key: str) -> dict[str, Any]:
        run = self.status(key)
        if run["state"] != "done":
            hint = "Wait for it." if run["state"] in ("waiting", "running") else "Start another."
            raise Refusal(409, "not-done", f"this run has no result: its state is {run['state']}", hint)
        return run

    def folder(self, key: str) -> Path:
        return self._shelf.path / key

    def read(self, key: str, name: str) -> bytes:
        self.finished(key)
        return self._shelf.read(key, name)

    def cancel(self, key: str) -> dict[str, Any]:
        """Returns once the run's process is gone. A run that has ended stays as it is."""
        self._shelf.about(key)
        with suppress(FileNotFoundError):
            (self.folder(key) / "cancel").touch()
        deadline = time.monotonic() + _CANCEL_SECONDS
        while _is_alive(self.folder(key)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return self.status(key)

    def remove(self, key: str) -> dict[str, Any]:
        run = self.cancel(key)
        self._shelf.remove(key)
        return run

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join(_CANCEL_SECONDS)

    def _check_room(self, runs: list[dict[str, Any]]) -> None:
        if len(runs) >= limits.MAX_RUNS:
            raise Refusal(409, "full", f"the service keeps up to {limits.MAX_RUNS} runs", "Delete a run first.")
        if sum(_is_alive(self.folder(run["id"])) for run in runs) >= limits.MAX_RUNNING_RUNS + limits.MAX_WAITING_RUNS:
            raise Refusal(503, "busy", "too many runs are under way", "Wait for one to end, or cancel it.")

    def _status(self, about: dict[str, Any]) -> dict[str, Any]:
        folder = self.folder(about["id"])
        # In this order, since the outcome is written before the lock is let go.
        alive, outcome = _is_alive(folder), read_json(folder / "outcome.json")
        progress = None if outcome or not alive else read_json(folder / "progress.json")
        if outcome is None:
            outcome = {"state": "running" if progress else "waiting"} if alive else _failure(_ORPHANED)
        return {**about, "progress": progress, "result": None, "error": None, **outcome}

    def _see_through(self, folder: Path, alive: IO[str], job: Callable[[], Reply]) -> None:
        def abandoned() -> bool:
            return self._closing.is_set() or (folder / "cancel").exists()

        with alive, suppress(OSError):
            try:
                with self._turn(abandoned):
                    write_json(folder / "progress.json", {"step": "starting", "share": 0})
                    reply = self._offload.perform(job, limits.MAX_RUN_SECONDS, abandoned)
            except Abandoned:
                write_json(folder / "outcome.json", {"state": "cancelled"})
                return
            except Exception as error:
                reply = error_reply(error)
            answer = orjson.loads(reply.get_data())
            outcome = {"state": "done", "result": answer} if reply.status_code == 200 else _failure(answer)
            write_json(folder / "outcome.json", outcome)

    @contextmanager
    def _turn(self, abandoned: Callable[[], bool]) -> Iterator[None]:
        """Waits for one of the places that all the workers share."""
        while not abandoned():
            for place in range(limits.MAX_RUNNING_RUNS):
                with (self._shelf.path / f"place-{place}").open("w") as lock:
                    if try_lock(lock.fileno()):
                        yield
                        return
            time.sleep(_POLL_SECONDS)
        raise Abandoned


def _learn(folder: Path, table: StoredTable, settings: Mapping[str, Any]) -> Reply:
    # Only the other process is to load the learner.
    from dss.service.jobs.runs import learn

    return learn(folder, table, settings)


def _failure(problem: Mapping[str, Any]) -> dict[str, Any]:
    return {"state": "failed", "error": problem}


def _is_alive(folder: Path) -> bool:
    with suppress(FileNotFoundError), (folder / "alive").open() as lock:
        return not try_lock(lock.fileno(), fcntl.LOCK_SH)
    return False
