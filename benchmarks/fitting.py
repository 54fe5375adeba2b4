"""Learning a tree, beside YDF's CART, C5.0, J48 and scikit-learn, each timed on the fit alone."""

import logging
import os
import shutil
import statistics
import subprocess
from pathlib import Path

import numpy as np

from benchmarks import agrawal
from benchmarks.harness import DSS, WORK, Result, command_seconds, last_line, once, peak_megabytes, seconds
from dss.data.reading import read_dataset
from dss.learner import Learner
from dss.plugin.algorithms import Growth, build_tree
from dss.threads import cores


def ydf_seconds(table, repeats=3):
    import ydf

    ydf.verbose(0)
    logging.getLogger("absl").setLevel(logging.ERROR)
    weights = "weight" if "weight" in table.column_names else None
    learner = ydf.CartLearner(label=table.column_names[-1], weights=weights, num_threads=cores())
    data = ydf.create_vertical_dataset(table.to_pandas())
    return statistics.median(once(lambda: learner.train(data)) for _ in range(repeats))


def scikit_learn_seconds(data):
    """It takes no labels, so it gets their indices as numbers."""
    from sklearn.tree import DecisionTreeClassifier

    cells = np.column_stack([column.values for column in data.inputs]).astype(np.float32)
    return once(lambda: DecisionTreeClassifier(random_state=0).fit(cells, data.target.values))


def c50_seconds(csv, rules=False):
    """By C5.0's own clock, which leaves out R's copying of the table."""
    script = (
        "a <- commandArgs(TRUE); d <- read.csv(a[1], stringsAsFactors=TRUE, na.strings='');"
        "w <- d[['weight']]; d[['weight']] <- NULL;"
        "m <- C50::C5.0(d[-ncol(d)], d[[ncol(d)]], weights=w, rules=as.logical(a[2]));"
        "cat(m$output)"
    )
    report = subprocess.check_output(["Rscript", "-e", script, csv, str(rules).upper()], text=True)
    return float(report.split("Time:")[-1].split()[0])


def weka_seconds(classifier, *files_and_classes):
    java = ["java", "-Xmx12g", "-Xss64m", "-cp", os.environ["DSS_WEKA_JAR"], Path(__file__).with_name("WekaTimer.java")]
    return float(last_line([*java, f"weka.classifiers.{classifier}", *files_and_classes]))


def run(rows):
    csv = agrawal.file(rows)
    data, learner = read_dataset(csv).dataset, Learner.named("c45", {})
    peers = {"YDF CART": ydf_seconds(agrawal.table(rows))}
    if shutil.which("Rscript"):
        peers["C5.0"] = c50_seconds(csv)
    if os.environ.get("DSS_WEKA_JAR"):
        peers["J48"] = weka_seconds("trees.J48", agrawal.file(rows, ".arff"), "group")
    yield Result(f"c45 fit, {rows:,} rows", "s", seconds(lambda: learner.fit(data)), peers)
    command = ("learn", csv, "-o", WORK / "fitting.rules", "--force")
    yield Result("the whole `dss learn`, against their fits", "s", command_seconds(DSS, *command), peers)
    yield Result("peak memory of `dss learn`", "MB", peak_megabytes(*command), {})

    peers, gini = (
        {"scikit-learn, unpruned": scikit_learn_seconds(data)},
        Growth(measure="gini", labels="two groups", min_cases=1),
    )
    yield Result(
        f"growing the tree of sliq and cart, {rows:,} rows", "s", seconds(lambda: build_tree(data, gini), 3), peers
    )
    for name in ("sliq", "cart", "c50"):
        yield Result(f"{name} fit, pruned", "s", once(lambda name=name: Learner.named(name, {}).fit(data)), peers)
