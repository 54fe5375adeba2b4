"""Turns a crash in another package's plugin into an error that names the package and the place."""

import contextlib
import os
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dss.errors import DssError, Problem

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm
    from dss.plugin.loaders import Batch, Loader, ReadOptions, Source, Table


def crash(what: str, error: BaseException, hint: str) -> Problem:
    """Its place is the last one in the first file that is not of dss or of Python's own plumbing."""
    ours = (str(Path(__file__).parent.parent) + os.sep, "<", contextlib.__file__)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    places = [(frame.filename, frame.lineno) for frame in frames if frame.filename == frames[0].filename]
    source, line = places[-1] if places else (None, None)
    return Problem("broken-plugin", f"{what}: {type(error).__name__}: {error}", hint, source, line)


@contextlib.contextmanager
def _blaming(name: str, package: str) -> Iterator[None]:
    try:
        yield
    except DssError:
        raise
    except (Exception, SystemExit) as error:
        hint = "Report it to that plugin's authors."
        raise DssError(crash(f"{name}, from the plugin {package}, failed", error, hint)) from error


def guarded_algorithm(algorithm: "Algorithm", package: str) -> "Algorithm":
    from dss.plugin.algorithms import RuleSet, Tree

    def learn(*arguments: Any) -> Tree | RuleSet:
        with _blaming(algorithm.name, package):
            model = algorithm.learn(*arguments)
            if not isinstance(model, Tree | RuleSet):
                raise TypeError(f"it returned {type(model).__name__}, and not a Tree or a RuleSet")
            return model

    return replace(algorithm, learn=learn)


def guarded_loader(loader: "Loader", package: str) -> "Loader":
    def read(source: "Source", options: "ReadOptions") -> "Table":
        def batches() -> "Iterator[Batch]":
            with _blaming(loader.name, package):
                yield from table.batches()

        with _blaming(loader.name, package):
            table = loader.read(source, options)
            return replace(table, batches=batches)

    def recognises(head: bytes) -> bool:
        # Every loader is asked about every file, so a crash here must not keep the others from theirs.
        with contextlib.suppress(Exception):
            return loader.recognises(head)
        return False

    return replace(loader, read=read, recognises=recognises)
