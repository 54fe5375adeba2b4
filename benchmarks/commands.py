"""Whole commands on small inputs, where starting up is most of the work."""

import os
import sys
from pathlib import Path

from benchmarks.harness import DSS, WORK, Result, command_seconds

EXAMPLES = Path(__file__).parent.parent / "examples"


def learning(table):
    return command_seconds(DSS, "learn", table, "-o", WORK / "commands.rules", "--force")


def run(rows):
    ours = command_seconds(DSS, "decide", EXAMPLES / "loans.rules", "age=41", "housing=own", repeats=15)
    imports = command_seconds(sys.executable, "-c", "import lark, click", repeats=15)
    yield Result("the whole `dss decide`", "s", ours, {"importing lark and click": imports})
    yield Result("the whole `dss learn`, 14 rows", "s", learning(EXAMPLES / "play-tennis.txt"), {})
    jar, corpus = os.environ.get("DSS_WEKA_JAR"), os.environ.get("DSS_CORPUS")
    for name in ("credit-g", "letter") if jar and corpus else ():
        table = Path(corpus, "data", "uci", f"{name}.arff")
        weka = command_seconds("java", "-cp", jar, "weka.classifiers.trees.J48", "-no-cv", "-t", table)
        yield Result(f"the whole `dss learn`, {name}", "s", learning(table), {"Weka's, with no cross-validation": weka})
