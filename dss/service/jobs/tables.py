"""Storing a table, and looking into one that is stored."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import orjson

from dss.service.jobs.task import Task
from dss.service.limits import MAX_BATCH_BYTES, MAX_SHOWN_COLUMNS
from dss.service.replies import Refusal, Reply, json_reply
from dss.service.schemas.loading import read_options
from dss.service.scratch.tables import StoredTable, Tables
from dss.text import printable

if TYPE_CHECKING:
    from dss.data.reading import Reading
    from dss.data.source import Upload

_FIRST_ROWS = 10


def store(task: Task, tables: Tables) -> Reply:
    data, names = task.parts.get("data"), task.parts.get("names")
    if data is None or not data.content:
        raise Refusal(422, "bad-body", "the table is empty", "Send it as the body, or as the part `data`.")
    # Some browsers send the whole path.
    name = printable(task.query.get("name", data.filename)).replace("\\", "/").rpartition("/")[2] or "data"
    return json_reply(tables.add(name, data.content, names.content if names else b"").about(), 201)


def weigh(upload: Upload, query: Mapping[str, Any]) -> Reply:
    """Refuses a packed table that unpacks to more than a process that decides would take as CSV."""
    from dss.data.opening import open_table
    from dss.data.options import ReadOptions

    size = 0
    with open_table(upload, ReadOptions(**read_options(query))) as table:
        for batch in table.batches():
            size += sum(column.nbytes for column in batch.columns)
            # Arrow spends more bytes on a short cell than CSV does.
            if size > 4 * MAX_BATCH_BYTES:
                raise Refusal(
                    413, "too-large", "unpacked, the table is too large", "Send it in parts, or use `dss score`."
                )
    return json_reply({})


def profile(table: StoredTable, query: Mapping[str, Any]) -> Reply:
    import numpy as np

    from dss.data.distributions import distributions
    from dss.data.profile import describe, shown_rows

    reading = read(table, query)
    report, (legend, spreads) = describe(reading), distributions(reading)
    for column, spread in zip(report["columns"], spreads, strict=True):
        # A column may have as many labels as the table has rows.
        column |= {"distinct": len(column.pop("labels")) or None, "distribution": spread}
        column.pop("counts", None)
    first = shown_rows(reading.columns[:MAX_SHOWN_COLUMNS], np.arange(min(reading.rows, _FIRST_ROWS)))
    return json_reply({"table": table.about(), **report, "legend": legend, "first_rows": first})


def read(table: StoredTable, query: Mapping[str, Any]) -> Reading:
    return _read(table, orjson.dumps(read_options(query), option=orjson.OPT_SORT_KEYS))


@lru_cache(1)
def _read(table: StoredTable, options: bytes) -> Reading:
    """Whoever looks at one node of a tree soon looks at the next."""
    from dss.data.reading import ReadOptions, read_dataset

    return read_dataset(table.upload(), ReadOptions(**orjson.loads(options)), any_target=True)
