"""The built-in file formats. Each reader is imported when a file needs it."""

import re
from collections.abc import Callable
from importlib import import_module

import dss
from dss.plugin.loaders import Loader, ReadOptions, Source, Table


def _reader(module: str) -> Callable[[Source, ReadOptions], Table]:
    return lambda source, options: import_module(f"{__name__}.{module}").read(source, options)


def _starts(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda head: bool(re.match(pattern, head.removeprefix(b"\xef\xbb\xbf"), re.IGNORECASE))


@dss.hookimpl
def register_loaders() -> list[Loader]:
    return [
        Loader(
            "csv",
            "Text separated by commas, semicolons, tabs, bars or spaces",
            (".csv", ".tsv", ".tab", ".txt"),
            _reader("delimited"),
        ),
        Loader(
            "arff",
            "Weka's ARFF, dense or sparse",
            (".arff",),
            _reader("arff"),
            _starts(rb"(?:\s|%[^\r\n]*+)*+@relation\s"),
        ),
        Loader("c45", "C4.5's .data or .test, with the .names beside it", (".names", ".data", ".test"), _reader("c45")),
        Loader(
            "xlsx",
            "Excel and OpenDocument workbooks",
            (".xlsx", ".xlsm", ".xls", ".ods"),
            _reader("excel"),
            _starts(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
        ),
        Loader("parquet", "Apache Parquet", (".parquet", ".pq"), _reader("parquet"), _starts(rb"PAR1\x15")),
        Loader(
            "jsonl",
            "JSON Lines, or a JSON list of objects",
            (".jsonl", ".ndjson", ".json"),
            _reader("jsonl"),
            _starts(rb'\s*(\[\s*)?\{\s*"'),
        ),
    ]
