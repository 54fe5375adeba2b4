"""How the workers of one service find and ask each other, under any WSGI server and at no cost to a request.

A worker is present while it holds the lock on its file, which the system drops when it dies. To ask,
one touches a topic's bell. Each worker then does that topic's job, and dates its answer with the job's start.
"""

import fcntl
import os
import shutil
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dss.service.live.home import Home, digest, try_lock

_POLL_SECONDS = 0.025
_LONGEST_REST_SECONDS = 0.4


class Roster:
    def __init__(self, home: Home, served: Path, parent: int) -> None:
        self._home = home
        self.path = home.path / "workers" / digest(socket.gethostname(), served.absolute(), parent)
        self.me = self.path / f"{os.getpid()}-{os.urandom(4).hex()}.worker"
        # It goes with the last to leave. After a kill, the next service to start clears it away.
        self.scratch = self.path / "scratch"
        self._descriptor: int | None = None

    def join(self) -> None:
        with self._home.locked():
            for group in self.path.parent.glob("*"):
                if _deserted(group):
                    shutil.rmtree(group, ignore_errors=True)
            self.leave()
            self._descriptor = _hold(self.me)

    def keep(self) -> None:
        """The workers' parent joins in this role, so that what they share outlasts the death of them all."""
        with suppress(OSError):
            self._descriptor = _hold(self.me.rename(self.me.with_suffix(".keeper")))

    def stay(self) -> None:
        """Join again if the home was cleared away."""
        if not self.me.exists():
            self.join()

    def leave(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
            if _deserted(self.path):
                shutil.rmtree(self.scratch, ignore_errors=True)

    def speaks(self) -> bool:
        """Whether this is the one worker that says what all of them see."""
        return min(_present(self.path), default=self.me) == self.me

    def answered(self, topic: str) -> int:
        return sum(worker.with_suffix(f".{topic}").exists() for worker in _present(self.path))

    def ask(self, topic: str, seconds: float, hopeless: Callable[[], bool] = bool) -> bool:
        """Wait until every worker has done the topic's job from start to end."""
        asked, deadline = time.monotonic_ns(), time.monotonic() + seconds
        while any(_dated(worker.with_suffix(f".{topic}")) < asked for worker in _present(self.path)):
            if time.monotonic() > deadline or hopeless():
                return False
            _date(self.path / f"{topic}.bell", time.monotonic_ns())
            time.sleep(_POLL_SECONDS / 2)
        return True

    def answer(self, topic: str, job: Callable[[], bool], stop: threading.Event, every: float = float("inf")) -> None:
        """Until `stop`, do `job` when asked, and unasked `every` so many seconds. It returns whether it succeeded."""
        bell, heard, due = self.path / f"{topic}.bell", -1, 0.0
        while not stop.is_set():
            rung, started = _dated(bell), time.monotonic_ns()
            if rung != heard or time.monotonic() >= due:
                spent = time.thread_time()
                if job() and rung != heard:
                    _date(self.me.with_suffix(f".{topic}"), started)
                # A job that costs more, as on a folder of a thousand files, is done less often.
                rest = min(20 * (time.thread_time() - spent), _LONGEST_REST_SECONDS)
                heard, due = rung, time.monotonic() + max(every, rest)
            stop.wait(_POLL_SECONDS)


def _hold(path: Path) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    return descriptor


def _deserted(group: Path) -> bool:
    return not _present(group) and not _present(group, "keeper")


def _present(group: Path, role: str = "worker") -> list[Path]:
    workers = []
    for path in group.glob(f"*.{role}"):
        with suppress(OSError), path.open("rb") as stream:
            if not try_lock(stream.fileno(), fcntl.LOCK_SH):
                workers.append(path)
    return workers


# A file's date changes in one step, and needs no room on a full disk.
def _date(path: Path, nanoseconds: int) -> None:
    with suppress(OSError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(path, ns=(nanoseconds, nanoseconds))


def _dated(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
