"""What a loader plugin builds on. It finds the cells; dss types them, guards the learner and reports.

A plugin's `register_loaders` hook returns `Loader`s. A loader's `read` takes a `Source` and the user's `ReadOptions`,
and returns a `Table`; for bad input it raises `source.error(...)`.
"""

from dss.data.arrays import as_text, contains, from_numpy, strings
from dss.data.layout import FOOTNOTE, Layout, find_layout
from dss.data.memory import from_records
from dss.data.options import SEPARATORS, ReadOptions
from dss.data.source import Source
from dss.data.table import Batch, Field, Loader, Table
from dss.rules.values import Kind

__all__ = [
    "FOOTNOTE",
    "SEPARATORS",
    "Batch",
    "Field",
    "Kind",
    "Layout",
    "Loader",
    "ReadOptions",
    "Source",
    "Table",
    "as_text",
    "contains",
    "find_layout",
    "from_numpy",
    "from_records",
    "strings",
]
