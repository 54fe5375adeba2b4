"""sprint beside Spark MLlib's tree, at one depth and in one local session, on five times the usual rows.

Each starts from the same Parquet file. MLlib is also timed on its fit alone, from vectors that are cached already.
"""

import logging
import os
from logging.handlers import BufferingHandler
from unittest.mock import patch

import pyarrow.compute as pc
import pyarrow.parquet

import dss
from benchmarks import agrawal
from benchmarks.harness import WORK, Result, once, peak_megabytes
from dss.spark.session import session

MASTER = "local[*]"
DEPTH = 10
# Its default, and a number that brings its accuracy nearer.
MLLIB_BINS = (32, 256)


def parquet(rows, seed=1):
    path = WORK / f"agrawal-{rows}-{seed}.parquet"
    if not path.exists():
        pyarrow.parquet.write_table(agrawal.table(rows, seed), draft := path.with_suffix(".part"), 250_000)
        draft.replace(path)
    return path


def sprint(path, test, **options):
    """Seconds, the share of errors, and how many passes counted a level."""
    log, steps, learned = logging.getLogger("dss"), BufferingHandler(10_000), []
    options |= {"algorithm": "sprint", "master": MASTER, "max_depth": DEPTH}
    with patch.multiple(log, handlers=[steps], propagate=False):
        level = log.level
        log.setLevel(logging.INFO)
        seconds = once(lambda: learned.append(dss.learn(path, **options)))
        log.setLevel(level)
    scored = learned[0].score(test)
    errors = pc.mean(pc.not_equal(scored["decision"].cast("string"), scored["group"])).as_py()
    return seconds, errors, sum(step.getMessage().startswith("counting level") for step in steps.buffer)


def mllib(spark, path, test, bins):
    """Seconds from the file, seconds for the fit alone, and the share of errors."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    frame, models = spark.read.parquet(str(path)), []
    indexed = {name: f"{name}_index" for name in (*agrawal.LABELS, "group")}
    tree = DecisionTreeClassifier(labelCol="group_index", maxDepth=DEPTH, maxBins=bins)
    stages = [
        StringIndexer(inputCols=list(indexed), outputCols=list(indexed.values())),
        VectorAssembler(inputCols=[indexed.get(name, name) for name in frame.columns[:-1]], outputCol="features"),
        tree,
    ]
    whole = once(lambda: models.append(Pipeline(stages=stages).fit(frame)))
    vectors = models[0].transform(frame).select("features", "group_index").cache()
    vectors.count()
    alone = once(lambda: tree.fit(vectors))
    vectors.unpersist(blocking=True)
    decided = models[0].transform(spark.read.parquet(str(test)))
    return whole, alone, decided.selectExpr("avg(int(prediction != group_index))").first()[0]


def side_by_side(spark, rows):
    path, test, small = parquet(rows), parquet(200_000, seed=2), parquet(20_000)
    sprint(small, small, task_rows=5_000)
    mllib(spark, small, small, MLLIB_BINS[0])
    times, errors = {}, {}
    for bins in MLLIB_BINS:
        name = f"MLlib, {bins} bins"
        times[name], times[f"{name}, fit alone"], wrong = mllib(spark, path, test, bins)
        errors[name] = 100 * wrong
    # A table of up to a million such rows is one task's work by default, and has no pass for a level.
    for setting, options in (("default options", {}), (f"task_rows={rows // 50:,}", {"task_rows": rows // 50})):
        seconds, wrong, passes = sprint(path, test, **options)
        yield Result(f"sprint to depth {DEPTH}, {rows:,} rows, {setting}: {passes} level passes", "s", seconds, times)
    yield Result("its errors on new rows", "%", 100 * wrong, errors)


def run(rows):
    # MLlib caches its rows on the heap, for which the default gigabyte is too little.
    with patch.dict(os.environ, PYSPARK_SUBMIT_ARGS="--driver-memory 8g pyspark-shell"), session(MASTER) as spark:
        yield from side_by_side(spark, 5 * rows)
    # In local mode the driver's JVM is also the executor, so its memory says nothing of a cluster's driver.
    for size in (rows, 5 * rows):
        command = ("learn", parquet(size), "-a", "sprint", "--set", f"master={MASTER}", "-o", WORK / "spark.rules")
        job = f"peak memory of the driver's Python, any depth, {size:,} rows"
        yield Result(job, "MB", peak_megabytes(*command, "--force"), {})
