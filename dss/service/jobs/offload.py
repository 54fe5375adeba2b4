"""Heavy work, done in other processes: they hold no lock that a decision needs, and can be stopped at any point."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from dss.service import limits
from dss.service.jobs import memory
from dss.service.replies import Refusal, Reply, error_reply

_IDLE_SECONDS = 60
_POLL_SECONDS = 0.1

# It is pickled, so it is a module's function, or a `partial` of one.
Job = Callable[[], Reply]


class Abandoned(Exception):
    """Nobody wants the job's answer any more."""


class Offload:
    """Starts its processes on demand, and keeps them a while, since importing costs more than most jobs."""

    def __init__(self) -> None:
        # Each waiting job holds one of the threads that decide.
        self._places = threading.Semaphore(limits.MAX_RUNNING_JOBS + limits.MAX_WAITING_JOBS)
        self._turns = threading.Semaphore(limits.MAX_RUNNING_JOBS)
        self._lock = threading.Lock()
        self._idle_since: dict[_Process, float] = {}

    def run(self, job: Job) -> Reply:
        if not self._places.acquire(blocking=False):
            raise _busy()
        try:
            if not self._turns.acquire(timeout=limits.MAX_JOB_SECONDS):
                raise _busy()
            try:
                return self.perform(job, limits.MAX_JOB_SECONDS)
            finally:
                self._turns.release()
        finally:
            self._places.release()

    def retire(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        with self._lock:
            for process, since in list(self._idle_since.items()):
                if time.monotonic() - since >= idle_seconds or not process.alive():
                    del self._idle_since[process]
                    process.stop()

    def perform(self, job: Job, seconds: float, abandoned: Callable[[], bool] = bool) -> Reply:
        """At once, for a caller who has waited for a turn. The process is killed as soon as the job is `abandoned`."""
        self.retire()
        with self._lock:
            kept = self._idle_since.popitem()[0] if self._idle_since else None
        try:
            process = kept or _Process()
        except OSError as error:
            detail = f"no process can be started for this work: {error.strerror}"
            raise Refusal(503, "job-failed", detail, "Check the server's memory and its temporary folder.") from None
        try:
            reply = process.run(job, seconds, abandoned)
        except BaseException:
            process.stop()
            raise
        with self._lock:
            self._idle_since[process] = time.monotonic()
        return reply


class _Process:
    """Not one of `multiprocessing`, which would fork a threaded server or run the server's main module again."""

    def __init__(self) -> None:
        # A killed process cannot remove its own copies of an upload.
        self._scratch = tempfile.TemporaryDirectory(prefix="dss-job-", ignore_cleanup_errors=True)
        self._pipe, theirs = Pipe()
        with theirs:
            self._popen = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import work; work({theirs.fileno()})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"TMPDIR": self._scratch.name},
                # Ctrl-C is for the server, which lets a job under way finish.
                process_group=0,
            )
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._popen.pid, os.getpriority(os.PRIO_PROCESS, 0) + 5)
            # If memory runs out, Linux is to end this process and not one that decides.
            Path(f"/proc/{self._popen.pid}/oom_score_adj").write_text("1000")

    def alive(self) -> bool:
        return self._popen.poll() is None

    def run(self, job: Job, seconds: float, abandoned: Callable[[], bool]) -> Reply:
        hint, deadline = "Send less, or use the command line, which has no such limit.", time.monotonic() + seconds
        most = limits.MAX_JOB_MEMORY_SHARE * memory.total_bytes()
        try:
            self._pipe.send(job)
            while not self._pipe.poll(_POLL_SECONDS):
                if abandoned():
                    raise Abandoned
                if time.monotonic() > deadline:
                    raise Refusal(422, "too-slow", f"this takes more than {seconds} seconds", hint)
                if memory.resident_bytes(self._popen.pid) > most:
                    detail = f"this needs more than {most // 2**20:,.0f} MiB of memory"
                    raise Refusal(422, "too-heavy", detail, hint)
            return Reply(*self._pipe.recv())
        except EOFError, OSError:
            raise Refusal(503, "job-failed", "the work was ended, perhaps for lack of memory", hint) from None

    def stop(self) -> None:
        with self._scratch, self._popen, self._pipe:
            if self.alive():
                # The whole group, since an algorithm may have started programs of its own.
                os.killpg(self._popen.pid, signal.SIGKILL)


def work(descriptor: int) -> None:
    """The other process: it answers each job, until the worker that started it goes."""
    threading.Thread(target=_die_with_worker, args=[os.environ["TMPDIR"]]).start()
    # The library's warnings quote the data, so they are for the caller alone.
    errors = logging.StreamHandler()
    errors.setLevel(logging.ERROR)
    logging.getLogger().addHandler(errors)
    with Connection(descriptor) as pipe, suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(pipe.recv()))


def _answer(job: Job) -> tuple[bytes, int, list[tuple[str, str]]]:
    try:
        reply = job()
    except Exception as error:
        reply = error_reply(error)
    return reply.get_data(), reply.status_code, list(reply.headers)


def _die_with_worker(scratch: str) -> None:
    os.read(0, 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


def _busy() -> Refusal:
    return Refusal(503, "busy", "too much heavy work is under way", "Try again.")
