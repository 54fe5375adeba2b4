"""Shows what the library logs: warnings as notices at once, and the current step once the work has run a while."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from dss.cli.output import notice

_PATIENCE = 1.0


class _Reporter(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.notices: list[str] = []
        self.done = threading.Event()
        self._step = self._shown = ""
        self._terminal = sys.stderr.isatty()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            self._step = record.getMessage()
        elif record.getMessage() not in self.notices:
            self.erase()
            self.notices.append(record.getMessage())
            notice(record.getMessage())

    def follow(self) -> None:
        pause = _PATIENCE
        while not self.done.wait(pause):
            # A log file gets a line now and then; a terminal has one line that changes.
            pause = 0.2 if self._terminal else 5.0
            if self._step != self._shown:
                self.erase()
                self._shown = self._step
                click.echo(f"{self._step}...", err=True, nl=not self._terminal)

    def erase(self) -> None:
        if self._terminal and self._shown:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._shown = ""


@contextmanager
def reporting() -> Iterator[list[str]]:
    """Yields the list that collects the notices."""
    log, reporter = logging.getLogger("dss"), _Reporter()
    follower, level = threading.Thread(target=reporter.follow, daemon=True), log.level
    log.addHandler(reporter)
    log.setLevel(logging.INFO)
    follower.start()
    try:
        yield reporter.notices
    finally:
        reporter.done.set()
        follower.join()
        reporter.erase()
        log.removeHandler(reporter)
        log.setLevel(level)
