"""`c45` on tables unlike the usual one, beside YDF's CART and C5.0."""

import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks import agrawal
from benchmarks.fitting import c50_seconds, ydf_seconds
from benchmarks.harness import WORK, Result, seconds
from dss.data.reading import ReadOptions, read_dataset
from dss.learner import Learner


def wide(rows, random):
    """500 numbers, of which ten matter, in about as many cells as the usual table."""
    cells = random.normal(size=(500, rows // 50)).round(4)
    return _table(cells, _noisy(cells[:10].sum(axis=0) > 0, 2, random))


def many_classes(rows, random):
    """50 overlapping clouds in ten dimensions."""
    classes = random.integers(0, 50, rows)
    return _table((2 * random.normal(size=(10, 50))[:, classes] + random.normal(size=(10, rows))).round(3), classes)


def all_labels(rows, random):
    """20 columns of 2 to 21 labels."""
    cells = np.array([random.integers(0, count, rows) for count in range(2, 22)])
    classes = _noisy((cells[:6].sum(axis=0) + cells[9] // 4) // 3 % 3, 3, random)
    return _table([_labels(column) for column in cells], classes)


def gaps(rows, random):
    """The usual table, with a fifth of its cells missing."""
    return agrawal.table(rows, missing=0.2)


def weights(rows, random):
    """The usual table, with fractional weights."""
    return agrawal.table(rows).add_column(0, "weight", pa.array(random.lognormal(0, 0.5, rows).round(3)))


def duplicates(rows, random):
    """Every row about a hundred times."""
    return agrawal.table(rows // 100).take(random.integers(0, rows // 100, rows))


def deep(rows, random):
    """Two interlocked spirals, which upright cuts follow only in many small steps."""
    x, y, _, _ = cells = random.uniform(-1, 1, (4, rows)).round(6)
    return _table(cells, np.sin(40 * np.hypot(x, y) + np.arctan2(y, x)) > 0)


SHAPES = (wide, many_classes, all_labels, gaps, weights, duplicates, deep)


def dataset(table):
    if "weight" not in table.column_names:
        return read_dataset(table).dataset
    return replace(read_dataset(table, ReadOptions(ignore="weight")).dataset, weights=table["weight"].to_numpy())


def fit_seconds(table):
    data, learner = dataset(table), Learner.named("c45", {})
    return seconds(lambda: learner.fit(data), 3)


def run(rows):
    for shape in SHAPES:
        table = shape(rows, np.random.default_rng(1))
        peers = {"YDF CART": ydf_seconds(table, repeats=1)}
        if shutil.which("Rscript"):
            pyarrow.csv.write_csv(table, WORK / "shape.csv")
            peers["C5.0"] = c50_seconds(WORK / "shape.csv")
        name = shape.__name__.replace("_", " ")
        yield Result(f"c45 fit, {name}, {len(table):,} rows", "s", fit_seconds(table), peers)
    # C5.0's clock counts tenths of a second, which is too coarse for these.
    for table in map(agrawal.table, (14, 1_000, 30_000)):
        yield Result(f"c45 fit, {len(table):,} rows", "s", fit_seconds(table), {"YDF CART": ydf_seconds(table)})


def _noisy(classes, count, random):
    return np.where(random.random(len(classes)) < 0.05, random.integers(0, count, len(classes)), classes)


def _labels(codes):
    return pa.array([f"v{code}" for code in range(codes.max() + 1)]).take(codes)


def _table(columns, classes):
    return pa.table({f"x{i}": column for i, column in enumerate(columns)} | {"group": _labels(classes.astype(int))})
