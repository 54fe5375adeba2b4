"""sprint beside Spark MLlib's tree on five times the usual rows, and the driver's memory.

Both grow to one depth by the Gini index, in one local session, after a run on a tenth of the rows, from the same
Parquet file, and are tried on the same new rows. sprint's time includes pruning and printing the rules. MLlib's fit is
also timed alone, from vectors that are cached already.
"""

import os
import subprocess
import sys
from unittest.mock import patch

import pyarrow.compute as pc
import pyarrow.parquet

import dss
from benchmarks import agrawal
from benchmarks.harness import WORK, Result, once
from dss.spark.session import ONE_BLOCK_AT_A_TIME, session

MASTER = "local[*]"
# With local[*] the driver's JVM is also the executor. This has two executors in JVMs of their own.
CLUSTER = "local-cluster[2,1,1024]"
DEPTH = 10
# Its default, and a number that brings its accuracy nearer.
MLLIB_BINS = (32, 256)

_PEAKS = """
import re, sys, dss, pyspark
dss.learn(sys.argv[1], algorithm="sprint", master=sys.argv[2], max_depth=int(sys.argv[3]))
for process in ("self", pyspark.SparkContext._gateway.proc.pid):
    print(re.search(r"VmHWM:\\s*(\\d+)", open(f"/proc/{process}/status").read())[1])
"""


def parquet(rows, seed=1):
    path = WORK / f"agrawal-{rows}-{seed}.parquet"
    if not path.exists():
        pyarrow.parquet.write_table(agrawal.table(rows, seed), draft := path.with_suffix(".part"), 250_000)
        draft.replace(path)
    return path


def timed(job):
    results = []
    return once(lambda: results.append(job())), *results


def sprint(path, test, **options):
    """Seconds, and the percentage of errors."""
    seconds, rules = timed(lambda: dss.learn(path, algorithm="sprint", master=MASTER, max_depth=DEPTH, **options))
    scored = rules.score(test)
    wrong = pc.not_equal(scored["decision"].cast("string"), scored["group"]).fill_null(True)
    return seconds, 100 * pc.mean(wrong).as_py()


def mllib(spark, path, test, bins, alone=False):
    """Seconds from the file, the percentage of errors, and if asked the seconds for the fit `alone`."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    frame = spark.read.parquet(str(path))
    indexed = {name: f"{name}_index" for name in (*agrawal.LABELS, "group")}
    tree = DecisionTreeClassifier(labelCol="group_index", maxDepth=DEPTH, maxBins=bins)
    stages = [
        StringIndexer(inputCols=list(indexed), outputCols=list(indexed.values())),
        VectorAssembler(inputCols=[indexed.get(name, name) for name in frame.columns[:-1]], outputCol="features"),
        tree,
    ]
    seconds, model = timed(lambda: Pipeline(stages=stages).fit(frame))
    decided = model.transform(spark.read.parquet(str(test)))
    wrong = 100 * decided.selectExpr("avg(int(prediction != group_index))").first()[0]
    if not alone:
        return seconds, wrong, None
    vectors = model.transform(frame).select("features", "group_index").cache()
    vectors.count()
    fit = once(lambda: tree.fit(vectors))
    vectors.unpersist(blocking=True)
    return seconds, wrong, fit


def side_by_side(spark, rows):
    path, test, small = parquet(rows), parquet(200_000, seed=2), parquet(rows // 10)
    sprint(small, test, task_rows=rows // 40)
    seconds, wrong = sprint(path, test)
    # These would slow MLlib down.
    for setting in ONE_BLOCK_AT_A_TIME:
        spark.conf.unset(setting)
    mllib(spark, small, test, MLLIB_BINS[0])
    times, errors = {}, {}
    for bins in MLLIB_BINS:
        name = f"MLlib, {bins} bins"
        times[name], errors[name], fit = mllib(spark, path, test, bins, alone=bins == MLLIB_BINS[0])
        if fit:
            times[f"{name}, fit alone"] = fit
    yield Result(f"sprint to depth {DEPTH} from Parquet, {rows:,} rows", "s", seconds, times)
    yield Result("its errors on 200,000 new rows", "%", wrong, errors)


def driver_memory(rows):
    """On Linux. A JVM fills what heap it may before it collects, so the driver's is held to about Spark's least."""
    command = [sys.executable, "-c", _PEAKS, parquet(rows), CLUSTER, str(DEPTH)]
    with heap("512m"):
        peaks = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    for process, peak in zip(("Python", "JVM, with a heap of 512 MB"), peaks, strict=True):
        yield Result(f"sprint on {rows:,} rows: peak memory of the driver's {process}", "MB", int(peak) / 1024, {})


def heap(size):
    arguments = f"--driver-memory {size} pyspark-shell"
    return patch.dict(os.environ, PYSPARK_SUBMIT_ARGS=arguments, SPARK_LOCAL_IP="127.0.0.1")


def run(rows):
    # MLlib caches its rows on the heap, for which the default gigabyte is too little.
    with heap("8g"), session(MASTER) as spark:
        yield from side_by_side(spark, 5 * rows)
    yield from driver_memory(rows)
    yield from driver_memory(5 * rows)
