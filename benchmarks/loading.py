"""Loading a table and scoring a file, beside bare Arrow and, where DSS_WEKA_JAR names it, Weka's reader."""

import os
import shutil
import sys
from pathlib import Path

import pyarrow.csv

import dss
from benchmarks import agrawal
from benchmarks.harness import WORK, Result, last_line, peak_megabytes, seconds
from dss.data.reading import read_dataset
from dss.files import replacing
from dss.scoring import score_csv


def weka_reader():
    """The command that runs WekaReader.java, or None without Java or Weka."""
    jar = os.environ.get("DSS_WEKA_JAR")
    if not (jar and shutil.which("java")):
        return None
    return ["java", "-Duser.timezone=UTC", "-cp", jar, str(Path(__file__).with_name("WekaReader.java"))]


def run(rows):
    csv, arff = agrawal.file(rows), agrawal.file(rows, ".arff")
    peers = {"pyarrow.csv.read_csv": seconds(lambda: pyarrow.csv.read_csv(csv))}
    yield Result(f"load CSV, {rows:,} rows", "s", seconds(lambda: read_dataset(csv)), peers)
    if weka := weka_reader():
        peers = {**peers, "Weka": float(last_line([*weka, "time", arff]))}
    yield Result(f"load ARFF, {rows:,} rows", "s", seconds(lambda: read_dataset(arff)), peers)

    rules, scored = WORK / "loading.rules", WORK / "scored.csv"
    dss.learn(agrawal.file(min(rows, 100_000))).save(rules, force=True)
    engine = dss.load(rules).engine

    def score():
        with replacing(scored) as out:
            score_csv(engine, csv, out)

    copy = seconds(lambda: pyarrow.csv.write_csv(pyarrow.csv.read_csv(csv), scored), 3)
    yield Result(f"score file to file, {rows:,} rows", "s", seconds(score, 3), {"Arrow's read and write": copy})
    for size in (rows // 4, rows) if sys.platform == "linux" else ():
        peak = peak_megabytes("score", rules, agrawal.file(size), "-o", scored)
        yield Result(f"dss score, peak memory, {size:,} rows", "MB", peak, {})
