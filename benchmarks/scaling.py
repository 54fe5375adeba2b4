"""`c45` on ten times the large table."""

from benchmarks import agrawal
from benchmarks.harness import DSS, WORK, Result, command_seconds, peak_megabytes, seconds
from dss.data.reading import read_dataset
from dss.learner import Learner


def fit_seconds(rows):
    data, learner = read_dataset(agrawal.file(rows)).dataset, Learner.named("c45", {})
    return seconds(lambda: learner.fit(data), 3)


def arguments(rows):
    return "learn", agrawal.file(rows), "-o", WORK / "scaling.rules", "--force"


def run(rows):
    many, tenth = 10 * rows, "dss, a tenth of the rows"
    yield Result(f"c45 fit, {many:,} rows", "s", fit_seconds(many), {tenth: fit_seconds(rows)})
    large, small = (command_seconds(DSS, *arguments(size), repeats=2) for size in (many, rows))
    yield Result(f"the whole `dss learn`, {many:,} rows", "s", large, {tenth: small})
    yield Result("its peak memory", "MB", peak_megabytes(*arguments(many)), {})
