"""A decision for every row of a DataFrame, by the same engine and reader as `dss score`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, StringType, StructField, StructType

from dss.api import Rules, as_rules, parse
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.data.table import Batch, Field, Table
from dss.engine.engine import Engine
from dss.engine.table import score_columns
from dss.files import StrPath
from dss.scoring import Scorer
from dss.spark.frames import frame_blocks, in_utc, plain
from dss.spark.session import explained
from dss.text import printable

log = logging.getLogger("dss")

_HEAD_ROWS = 2_000


def score(rules: Rules | StrPath, frame: DataFrame, *, probability: str | None = None, **options: Any) -> DataFrame:
    """Every row, followed by its decision, status, rule, confidence and warnings. Nothing is collected.

    `probability` names a class, whose chance is then a last column. `options` are those of reading, such as `missing`.
    """
    rules, reading, given = as_rules(rules), ReadOptions(**options), plain(frame)
    scorer = _scorer(rules.engine, frame.columns, [], reading, probability)
    for notice in scorer.summary.notices:
        log.warning("%s", printable(notice))
    results = score_columns(rules.engine, {}, 0, scorer.probability).schema
    added = [StructField(f.name, DoubleType() if pa.types.is_floating(f.type) else StringType()) for f in results]

    head = None
    ordered = {declared.name for declared in rules.ruleset.inputs if declared.kind.ordered}
    if any(kind == "string" and rules.engine.match_input(name) in ordered for name, kind in frame.dtypes):
        with explained("Spark cannot read the first rows", "Check that the DataFrame can be shown."):
            head = in_utc(given.limit(_HEAD_ROWS).toArrow())
    job = _Job(rules.text, frame.columns, reading, probability, head)
    with explained("Spark cannot send this table to Python", "Drop or cast any column of a type that Arrow lacks."):
        scored = given.mapInArrow(job.run, StructType([*given.schema, *added]))
    return scored.toDF(*_apart(scorer.names, len(added)))


@dataclass(frozen=True)
class _Job:
    """What a worker is sent. Where text holds numbers or dates, the table's `head` is read before each block, so that
    every partition takes 1.234 and 03/04/2024 the same way."""

    text: str
    names: list[str]
    reading: ReadOptions
    probability: str | None
    head: pa.Table | None

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for block in frame_blocks(batches):
            parts = [block] if self.head is None else [self.head, block]
            *_, scored = _scorer(_engine(self.text), self.names, parts, self.reading, self.probability)
            for index in range(block.num_columns, scored.num_columns):
                if pa.types.is_dictionary((column := scored.column(index)).type):
                    scored = scored.set_column(index, scored.column_names[index], column.cast(pa.string()))
            yield from scored.to_batches()


@lru_cache(maxsize=4)
def _engine(text: str) -> Engine:
    """Parsed once in each worker process, which Spark keeps from task to task."""
    return parse(text).engine


def _scorer(
    engine: Engine, names: Sequence[str], parts: Sequence[pa.Table], reading: ReadOptions, probability: str | None
) -> Scorer:
    table = Table([Field(name) for name in names], lambda: (Batch(part.columns) for part in parts))
    return Scorer(engine, OpenTable(table), reading, probability=probability)


def _apart(names: Sequence[str], added: int) -> list[str]:
    """To Spark, Status and status are one name, so the new column gives way as it does to an exact match."""
    apart = list(names[:-added])
    for wanted in names[-added:]:
        name = wanted
        while name in map(str.lower, apart):
            name = f"dss_{name}"
        if name != wanted:
            log.warning(
                'Spark ignores case and the table has its own "%s" column, so the new one is "%s"', wanted, name
            )
        apart.append(name)
    return apart
