"""From a source to its columns' kinds, labels and codes, as the ordinary reader would find them."""

import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as sql

from dss.data.arrays import to_numpy
from dss.data.opening import OpenTable
from dss.data.reading import Reading, ReadOptions, leak_notices, read_dataset, unlabelled_notices
from dss.data.table import Field, Table
from dss.errors import DataError, Problem
from dss.spark.coding import Lookup, Ranges, dataset, encode
from dss.spark.miniature import Variety, in_order, may_be_id, miniature
from dss.spark.sources import Source
from dss.spark.survey import Survey, merge, survey
from dss.trees.arrays import Ints

# The places and counts in an error about the miniature are not those of the table.
_OF_MINIATURE = re.compile(r"^row \d+: | \(and [\d,]+ more\)$")


@dataclass(frozen=True)
class Surveyed:
    """A table after one pass. `reading` is of its miniature, but has the whole table's `rows`."""

    reading: Reading
    surveys: Mapping[str, Survey]

    @property
    def fingerprint(self) -> str:
        """A hash of the names and the rows, in any order."""
        digest = next(iter(self.surveys.values())).digest % 2**64
        return hashlib.sha256(repr([digest, *self.surveys]).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Coding:
    """How the columns to learn from are coded. `places` are theirs in the table, the target's last."""

    inputs: list[Lookup | Ranges]
    target: Lookup
    places: list[int]
    class_rows: Ints
    notices: list[str]


def survey_source(source: Source, options: ReadOptions, most: int) -> Surveyed:
    names = source.names
    header = OpenTable(Table([Field(name) for name in names], lambda: iter(())))
    # A misspelt name is refused before the pass.
    for name in filter(None, [options.target, *options.types]):
        header.find(str(name))
    if source.keys and options.target is None:
        message = f'the table has no last column to decide, since "{source.keys[0]}" is kept in the names of folders'
        raise header.error("bad-target", message, "Name the column to decide with --target.")
    settled = {header.find(name) for name in (*options.use, *options.ignore)}
    found = source.parts(range(len(names))).shuffle(partial(survey, most), partial(merge, most))
    if not found:
        raise header.error("empty-table", "this table has no rows", "Give a table with a row for each case.")
    doubtful = [i for i, name in enumerate(header.given_names) if i not in settled and may_be_id(name, found[i])]
    return read_surveys(names, [found[index] for index in sorted(found)], _varieties(source, doubtful), options)


def _varieties(source: Source, places: Sequence[int]) -> dict[int, Variety]:
    if not places:
        return {}
    frame, figures = source.texts(places), []
    for column in map(sql.col, frame.columns):
        number = column.try_cast("double")
        span = sql.when(sql.count_if(number % 1 == 0) == sql.count(column), sql.max(number) - sql.min(number))
        figures.append(sql.struct(sql.count(column), sql.count_distinct(column), span))
    return {place: Variety(*found) for place, found in zip(places, frame.agg(*figures).collect()[0], strict=True)}


def read_surveys(
    names: Sequence[str], surveys: Sequence[Survey], varieties: Mapping[int, Variety], options: ReadOptions
) -> Surveyed:
    columns = [miniature(each, varieties.get(index), index) for index, each in enumerate(surveys)]
    try:
        reading = read_dataset(pa.Table.from_arrays(columns, list(names)), options)
    except DataError as error:
        raise DataError(*(replace(p, message=_OF_MINIATURE.sub("", p.message)) for p in error.problems)) from None
    data = reading.dataset
    false = unlabelled_notices(data.target.name, reading.rows - len(data)) + leak_notices(data)
    reading = replace(reading, rows=surveys[0].rows, notices=[each for each in reading.notices if each not in false])
    return Surveyed(reading, {column.name: each for column, each in zip(reading.columns, surveys, strict=True)})


def plan_coding(table: Surveyed, options: ReadOptions, most: int, quantiles: int) -> Coding:
    data, read = table.reading.dataset, {column.name: column for column in table.reading.columns}

    def coder(name: str) -> Lookup | Ranges:
        column, found = read[name], table.surveys[name]
        if found.tally is not None:
            return Lookup.of(in_order(found.tally)["cell"].chunk(0), column)
        if column.kind.ordered:
            return Ranges.of(found.sample, column, quantiles, options)
        message = f'column "{name}" has more than {most:,} different labels'
        hint = f"Leave it out with --ignore {shlex.quote(name)}, or raise max_values."
        raise DataError(Problem("too-many-labels", message, hint))

    names = [column.name for column in (*data.inputs, data.target)]
    *inputs, target = map(coder, names)
    assert isinstance(target, Lookup)
    counts = to_numpy(in_order(table.surveys[names[-1]].tally)["count"], np.int64)
    rows = np.bincount(target.codes, counts, len(target.legend.values)).astype(np.int64)

    # Unlike the miniature's, these rows are real.
    cells = [table.surveys[name].cases for name in names]
    sample = encode(inputs, target, pa.table([*cells, np.arange(len(cells[0]))], [*names, ""]))
    legends = [each.legend for each in inputs]
    cases = dataset(legends, sample.codes, target.legend, sample.classes, np.ones(len(sample.classes)))
    notices = unlabelled_notices(names[-1], int(rows[0])) + leak_notices(cases)
    if cut := [each.legend.name for each in inputs if isinstance(each, Ranges)]:
        notices.append(f"with over {most:,} values, these are cut only at {quantiles:,} quantiles: {', '.join(cut)}")
    return Coding(inputs, target, [list(read).index(name) for name in names], rows[1:], notices)
