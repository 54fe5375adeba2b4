"""compact beside C5.0's rules, JRip, PART and J48: error, size, cost and time.

Every error and cost comes from the engine, deciding by the printed and parsed rule file.
"""

import csv
import os
import shutil
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np

import dss
from benchmarks import agrawal
from benchmarks.fitting import c50_seconds, weka_seconds
from benchmarks.harness import Result, seconds
from dss.data.folds import stratified_folds
from dss.data.reading import ReadOptions, read_dataset
from dss.evaluation.trials import Trial
from dss.learner import Learner
from dss.rules.printer import format_ruleset

TOYS = {"weather.nominal", "weather.numeric", "contact-lenses"}
# The file, the class that costs 5 to miss, and what to ignore: a call's duration is not known before the call.
BUSINESS = {
    "Telco": ("Telco-Customer-Churn.csv", "Yes", ()),
    "bank": ("bank-additional.csv", "yes", ("duration",)),
}


def trial(learner, training, test):
    return Trial.of(dss.parse(format_ruleset(learner.fit(training)[0])).ruleset, training, test)


def cost(result, costs=None):
    """Of the wrong decisions and the withheld ones. `costs` are by class, and otherwise 1."""
    actual = result.decisions.actual[result.decisions.actual != result.decisions.decided]
    return len(actual) if costs is None else float(costs[actual].sum())


def cross_validate(learner, data, folds):
    return [trial(learner, data.take(folds != fold), data.take(folds == fold)) for fold in np.unique(folds)]


def uci_files(corpus):
    folds = (corpus / "reference/folds").glob("*.txt")
    return {name: corpus / f"data/uci/{name}.arff" for name in sorted({path.stem for path in folds} - TOYS)}


def uci_table(path):
    return read_dataset(path, ReadOptions(target="class" if path.stem == "wine" else None)).dataset


def uci_figures(corpus, name, learner):
    """The error in per cent and the mean count of conditions, on the reference folds."""
    data = uci_table(corpus / f"data/uci/{name}.arff")
    folds = np.array(list((corpus / f"reference/folds/{name}.txt").read_text().strip()), int)
    trials = cross_validate(learner, data, folds)
    return 100 * sum(map(cost, trials)) / len(data), fmean(each.conditions for each in trials)


def error_and_size(corpus):
    """The defaults were tuned on the sets at even places in alphabetical order. The others confirm them."""
    names, peers = list(uci_files(corpus)), {}
    ours = {name: uci_figures(corpus, name, Learner.named("compact", {})) for name in names}
    with (corpus / "reference/cross-validation.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            peers.setdefault(row["learner"], {})[row["data"]] = 100 - float(row["accuracy"]), float(row["conditions"])
    for title, part in {"all": names, "development": names[1::2], "confirmation": names[::2]}.items():
        errors, sizes = {}, {}
        for learner, figures in {"compact": ours, **peers}.items():
            errors[learner] = fmean(figures[name][0] for name in part)
            sizes[learner] = geometric_mean(max(1, figures[name][1]) for name in part)
        job = f"compact on {len(part)} UCI sets ({title})"
        yield Result(f"{job}, mean error", "%", errors.pop("compact"), errors)
        yield Result(f"{job}, geometric mean size", "conditions", sizes.pop("compact"), sizes)


def business_costs(corpus):
    for name, (file, label, ignore) in BUSINESS.items():
        data = read_dataset(corpus / "data/business" / file, ReadOptions(ignore=ignore)).dataset
        learner = Learner.named("compact", {"cost": {label: 5}, "max_rules": 8})
        costs = np.where(np.array(data.target.labels) == label, 5, 1)
        # One split's luck is worth more than a per cent of the cost.
        runs = [cross_validate(learner, data, stratified_folds(data, 10, seed)) for seed in range(3)]
        total = fmean(sum(cost(each, costs) for each in trials) for trials in runs)
        yield Result(f"compact on {name}, at most 8 rules, ten folds", "false alarms + 5 × misses", total, {})


def uci_seconds(corpus):
    tables = {path: uci_table(path) for path in uci_files(corpus).values()}
    learner, peers = Learner.named("compact", {}), {}
    if os.environ.get("DSS_WEKA_JAR") and shutil.which("java"):
        pairs = [word for path, data in tables.items() for word in (path, data.target.name)]
        peers["JRip"] = weka_seconds("rules.JRip", *pairs)
    ours = seconds(lambda: [learner.fit(data) for data in tables.values()], repeats=1)
    yield Result(f"compact fit, {len(tables)} UCI sets", "s", ours, peers)


def at_scale(rows):
    path, learner = agrawal.file(rows), Learner.named("compact", {})
    data = read_dataset(path).dataset
    peers = {"C5.0 rules": c50_seconds(path, rules=True)} if shutil.which("Rscript") else {}
    yield Result(f"compact fit, {rows:,} rows", "s", seconds(lambda: learner.fit(data), repeats=1), peers)
    rules, test = dss.learn(path, algorithm="compact"), agrawal.table(rows, seed=2)
    wrong = np.array(rules.score(test)["decision"].to_pylist()) != test["group"].to_numpy()
    yield Result(f"compact on {rows:,} new rows, of which 5% are noise: error", "%", 100 * float(wrong.mean()), {})
    yield Result(f"compact on {rows:,} rows: size", "conditions", rules.ruleset.condition_count(), {})


def run(rows):
    if corpus := os.environ.get("DSS_CORPUS"):
        for job in (error_and_size, business_costs, uci_seconds):
            yield from job(Path(corpus))
    yield from at_scale(rows)
