"""Turns a crash in another package's plugin into an error that names the package and the place."""

import contextlib
import os
import re
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dss.errors import DssError, Problem

if TYPE_CHECKING:
    from marshmallow import Schema

    from dss.plugin.algorithms import Algorithm, Dataset, Options, RuleSet, Tree
    from dss.plugin.exporters import Exporter, Rules
    from dss.plugin.loaders import Loader, ReadOptions, Source


def crash(what: str, error: BaseException, hint: str) -> Problem:
    """Its place is the last one in the first file that is not of dss, marshmallow or Python's own plumbing."""
    ours = (str(Path(__file__).parent.parent) + os.sep, "<", contextlib.__file__)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    frames = [frame for frame in frames if Path(frame.filename).parent.name != "marshmallow"]
    places = [(frame.filename, frame.lineno) for frame in frames if frame.filename == frames[0].filename]
    source, line = places[-1] if places else (None, None)
    return Problem("broken-plugin", f"{what}: {type(error).__name__}: {error}", hint, source, line)


@contextlib.contextmanager
def _blaming(name: str, package: str, expected: type[Exception] = DssError) -> Iterator[None]:
    try:
        yield
    except DssError, expected:
        raise
    except (Exception, SystemExit) as error:
        hint = "Report it to that plugin's authors."
        raise DssError(crash(f"{name}, from the plugin {package}, failed", error, hint)) from error


def _guarded_options(options: type[Schema], name: str, package: str) -> type[Schema]:
    from marshmallow import ValidationError

    def load(schema: Schema, given: Options) -> Options:
        with _blaming(name, package, ValidationError):
            return dict(options.load(schema, given))

    # A schema that cannot be made is to fail now, while it stops only its own package.
    options()
    return type(options.__name__, (options,), {"load": load})


def guarded_algorithm(algorithm: Algorithm, package: str) -> Algorithm:
    from dss.plugin.checks import checked_model, read_only

    def learn(data: Dataset, options: Options) -> Tree | RuleSet:
        with _blaming(algorithm.name, package):
            return checked_model(algorithm.learn(read_only(data), options), data, algorithm.trees)

    return replace(algorithm, learn=learn, options=_guarded_options(algorithm.options, algorithm.name, package))


def guarded_exporter(exporter: Exporter, package: str) -> Exporter:
    if not exporter.suffixes or not all(re.fullmatch(r"\.\w+", each) for each in exporter.suffixes):
        raise TypeError(f'the suffixes of {exporter.name} must be a tuple such as (".{exporter.name}",)')
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+", exporter.media_type, re.ASCII):
        raise TypeError(f"the media type of {exporter.name} must be one such as text/plain")

    def export(rules: Rules, options: Options) -> str | bytes:
        with _blaming(exporter.name, package):
            content = exporter.export(rules, options)
            if not isinstance(content, str | bytes):
                raise TypeError("export must return text or bytes")
            return content

    return replace(exporter, export=export, options=_guarded_options(exporter.options, exporter.name, package))


def guarded_loader(loader: Loader, package: str) -> Loader:
    import pyarrow as pa

    from dss.data.table import Batch, Field, Table

    if isinstance(loader.extensions, str) or not all(each.startswith(".") for each in loader.extensions):
        raise TypeError(f'the extensions of {loader.name} must be a tuple such as (".{loader.name}",)')

    def fitting(batch: object, table: Table) -> Batch:
        if not (
            isinstance(batch, Batch) and all(isinstance(cells, pa.Array | pa.ChunkedArray) for cells in batch.columns)
        ):
            raise TypeError("each batch must be a Batch of Arrow arrays")
        arrays = [*batch.columns, *(() if batch.weights is None else [batch.weights])]
        if len(batch.columns) not in (0, len(table.fields)) or any(len(cells) != len(batch) for cells in arrays):
            raise ValueError("a batch must have an array for each field, all of one length")
        return batch

    def read(source: Source, options: ReadOptions) -> Table:
        def batches() -> Iterator[Batch]:
            with _blaming(loader.name, package):
                yield from (fitting(batch, table) for batch in table.batches())

        with _blaming(loader.name, package):
            table = loader.read(source, options)
            if not (isinstance(table, Table) and all(isinstance(field, Field) for field in table.fields)):
                raise TypeError("read must return a Table, whose fields are each a Field")
            return replace(table, batches=batches)

    def recognises(head: bytes) -> bool:
        # Every loader is asked about every file, so a crash here must not keep the others from theirs.
        with contextlib.suppress(Exception):
            return loader.recognises(head)
        return False

    return replace(loader, read=read, recognises=recognises)
