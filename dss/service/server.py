"""Running the application on granian."""

import atexit
import errno
import http.client
import logging.config
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from dss.errors import DssError, Problem
from dss.service.access import Gate
from dss.service.app import App
from dss.service.live.catalog import Snapshot
from dss.service.live.roster import Roster
from dss.service.service import Service
from dss.service.settings import Settings

# Threads do not decide faster. They keep a slow request from holding up the rest, and let log writes share a commit.
THREADS = 16
_STOP_SECONDS = 30
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(message)s", "datefmt": "%Y-%m-%dT%H:%M:%S%z"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line", "stream": "ext://sys.stderr"}},
    "loggers": {
        "dss": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "_granian": {"handlers": ["stderr"], "propagate": False},
    },
}


def serve(settings: Settings, host: str, port: int, workers: int, ready: Callable[[str, Snapshot], None]) -> None:
    """Until a signal stops it. `ready` gets the URL once every worker answers."""
    Gate(settings)
    logging.config.dictConfig(_LOGGING)
    with _claim(host, port) as claim:
        address, port = claim.getsockname()[:2]
        # A mistake is reported once, here, and not by each worker.
        with closing(Service(settings, os.getpid())) as trial:
            trial.check_start()
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{port}"
        announce, stopped = partial(ready, url, trial.catalog.snapshot), threading.Event()
        waiting = (reachable, port, trial.roster, workers, announce, stopped)
        threading.Thread(target=_when_answering, args=waiting, daemon=True).start()
        trial.roster.keep()
        try:
            run_workers(partial(_start_worker, settings), address, port, workers)
        finally:
            stopped.set()
            trial.roster.leave()


def run_workers(load: Callable[[], Any], address: str, port: int, workers: int, threads: int = THREADS) -> None:
    """Serve the WSGI application that `load` makes in each worker."""
    server = Granian(
        "dss",
        address,
        port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=threads,
        websockets=False,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=_STOP_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig=_LOGGING,
    )
    # Granian would take the closing of a terminal for a wish to restart the workers, and run on unseen.
    server.on_startup(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
    server.serve(target_loader=partial(_load_in_worker, load), wrap_loader=False)


def _load_in_worker(load: Callable[[], Any]) -> Any:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    application = load()
    # If a client hangs up as the server stops, its thread may still be in Python, and finalising would abort on it.
    atexit.register(_leave, application)
    return application


def _leave(application: Any) -> None:
    if isinstance(application, App):
        application.close()
    os._exit(0)


def _start_worker(settings: Settings) -> App:
    # While one thread parses a large file, this is how long a request waits for each of its turns.
    sys.setswitchinterval(0.001)
    return App(settings)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _claim(host: str, port: int) -> socket.socket:
    """A socket that holds the port. Granian alone would share it with any other server of the same user."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
            address = probe.getsockname()
    except (OSError, UnicodeError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "it is in use" if taken else getattr(error, "strerror", None) or error
        hint = "Choose another with --port, or any free one with --port 0." if taken else "Check --host and --port."
        raise DssError(Problem("address", f"cannot listen on {host} port {port}: {cause}", hint)) from error
    # Our workers can bind beside this, but another server's probe cannot, even before they listen.
    claim = socket.socket(family)
    claim.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    try:
        claim.bind(address)
    except OSError:
        # Another program's closed connections still linger on the port.
        claim.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        claim.bind(address)
    return claim


def _when_answering(
    address: str, port: int, roster: Roster, workers: int, announce: Callable[[], None], stopped: threading.Event
) -> None:
    while not stopped.wait(0.02):
        with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(address, port, 5)) as ask:
            ask.request("GET", "/healthz")
            if ask.getresponse().status == 200:
                break
    # A full disk can keep workers off the roster, so this wait is bounded.
    for _ in range(250):
        if roster.answered("count") >= workers or stopped.wait(0.02):
            break
    if not stopped.is_set():
        announce()
