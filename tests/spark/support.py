"""Tables to learn from, and a stand-in for Spark's jobs, so that most of the logic is tested with no JVM."""

import pickle
from collections import defaultdict
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

from dss.data.reading import ReadOptions, read_dataset
from dss.learner import Learner
from dss.rules.printer import format_ruleset

pytest.importorskip("pyspark", reason="install dss-rules[spark] to test with Spark")

from dss.spark.coding import encode
from dss.spark.learning import fit_blocks
from dss.spark.reading import plan_coding, read_surveys
from dss.spark.survey import merge, survey


class LocalParts:
    """Partitions in lists. It records how many keys each job had, and the size of what the driver was sent."""

    def __init__(self, partitions):
        self.partitions, self.counted, self.finished, self.collected = partitions, [], [], 0

    def shuffle(self, scatter, gather, tasks=None, most_bytes=None):
        pieces = defaultdict(list)
        for partition in self.partitions:
            for key, piece in scatter(iter(partition)):
                pieces[key].append(piece)
        (self.finished if tasks else self.counted).append(len(pieces))
        results = pickle.dumps({key: gather(key, iter(found)) for key, found in pieces.items()})
        self.collected += len(results)
        return pickle.loads(results)


def partitions(table, count):
    """Out of order, as Spark may have them, and each in two blocks."""
    table = pa.table([*table.columns, np.arange(len(table))], [*table.column_names, "position"])
    pieces = [table.take(rows) for rows in np.array_split(np.arange(len(table)), 2 * count) if len(rows)]
    return [pieces[start : start + 2] for start in range(0, len(pieces), 2)][::-1]


def surveyed(table, most=10_000, varieties=None, count=3, **reading):
    found = LocalParts(partitions(table, count)).shuffle(partial(survey, most), partial(merge, most))
    return read_surveys(table.column_names, list(found.values()), varieties or {}, ReadOptions(**reading))


def sprint(table, count=3, **options):
    """The rules' text, and the parts that they were learned from."""
    learner = Learner.named("sprint", options)
    most, quantiles = learner.options["max_values"], learner.options["quantiles"]
    found = surveyed(table, most, count=count)
    coding = plan_coding(found, ReadOptions(), most, quantiles)
    places = [*coding.places, table.num_columns]
    coded = [[encode(coding.inputs, coding.target, b.select(places)) for b in p] for p in partitions(table, count)]
    parts = LocalParts(coded)
    return format_ruleset(fit_blocks(parts, coding, found.reading.dataset, learner)[0]), parts


def sliq(table, **options):
    return format_ruleset(Learner.named("sliq", options).fit(read_dataset(table).dataset)[0])


def as_table(data):
    def cells(column):
        values = pa.array(column.values, mask=column.missing())
        return pa.array(column.labels, pa.string()).take(values) if not column.kind.ordered else values

    return pa.table({column.name: cells(column) for column in (*data.inputs, data.target)})


def body(rules):
    """Without the two lines that name the algorithm."""
    return str(rules).split("\n", 2)[2]
