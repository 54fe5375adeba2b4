"""Each algorithm's accuracy, size and time on the outside data sets, decided from the printed rule file.

    DSS_CORPUS=FOLDER python -m benchmarks.accuracy [ALGORITHM...]

The real C5.0 needs `Rscript`, with the C50 package, on the PATH.
"""

import hashlib
import json
import logging
import shutil
import tempfile
import time
from pathlib import Path
from statistics import fmean, geometric_mean

import click
import numpy as np

import dss
from benchmarks.harness import WORK, last_line
from dss.cli.learning_options import learning_options
from dss.data.reading import ReadOptions, read_dataset
from dss.evaluation.measures import measure
from dss.evaluation.plans import Method
from dss.evaluation.trials import run_trials
from dss.learner import Learner
from dss.plugin.registry import installed
from dss.rules.printer import format_ruleset

TOYS = ("weather.nominal", "weather.numeric", "contact-lenses")

C50_SCRIPT = """
library(C50)
arguments <- commandArgs(TRUE)
cases <- read.csv(arguments[1], na.strings = "nan")
for (name in grep("^label", names(cases), value = TRUE)) cases[[name]] <- factor(cases[[name]])
x <- cases[, -(1:2), drop = FALSE]
y <- factor(cases$class)
right <- 0
leaves <- c()
for (fold in unique(cases$fold)) {
  test <- cases$fold == fold
  tree <- C5.0(x[!test, , drop = FALSE], y[!test])
  right <- right + sum(predict(tree, x[test, , drop = FALSE]) == y[test])
  leaves <- c(leaves, tree$size)
}
cat(sprintf("[%.10f, %.4f]\\n", right / nrow(cases), mean(leaves)))
"""


def classification_sets(corpus):
    for path in sorted((corpus / "data/uci").glob("*.arff")):
        if path.stem not in TOYS:
            table = read_dataset(path, ReadOptions(target="class" if path.stem == "wine" else None))
            plan = Method(fold_file=corpus / f"reference/folds/{path.stem}.txt").plan(table)
            yield path.stem, table.dataset, plan.splits


def cross_validate(learner, data, splits):
    """The scores, the sizes, and the seconds that all the fits took."""
    seconds = []

    def fit(training):
        start = time.perf_counter()
        ruleset, _ = learner.fit(training)
        seconds.append(time.perf_counter() - start)
        return dss.parse(format_ruleset(ruleset)).ruleset

    trial = run_trials(fit, data, splits, threads=1)
    return measure(trial.decisions, data.target, {}), trial, sum(seconds)


def real_c50(data, splits):
    """The accuracy and the mean number of leaves of C5.0's tree, with its default options."""
    columns = {"fold": splits[0].folds, "class": data.target.values}
    for index, column in enumerate(data.inputs):
        # C5.0 refuses a column that has only one label.
        if len(np.unique(column.values[~column.missing()])) > 1:
            name = f"{'number' if column.kind.ordered else 'label'}{index}"
            columns[name] = np.where(column.missing(), np.nan, column.values)
    cells = np.column_stack(list(columns.values()))
    cached = WORK / f"c50-{hashlib.sha256(C50_SCRIPT.encode() + cells.tobytes()).hexdigest()[:16]}.json"
    if not cached.exists():
        with tempfile.TemporaryDirectory() as folder:
            script, table = Path(folder, "tree.R"), Path(folder, "cases.csv")
            script.write_text(C50_SCRIPT)
            np.savetxt(table, cells, "%.15g", ",", header=",".join(columns), comments="")
            cached.write_text(last_line(["Rscript", script, table]))
    return json.loads(cached.read_text())


def scikit_learn_rmse(data, splits):
    """Labels become indicator columns, and ten inner folds choose among up to 30 steps of the pruning path."""
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.tree import DecisionTreeRegressor

    x = np.column_stack(
        [c.values if c.kind.ordered else c.values[:, None] == np.arange(len(c.labels)) for c in data.inputs]
    ).astype(float)
    y, decided = data.target.values, np.empty(len(data))
    for split in splits:
        test, tree = split.folds == split.fold, DecisionTreeRegressor(random_state=0)
        path = np.unique(tree.cost_complexity_pruning_path(x[~test], y[~test]).ccp_alphas.clip(0))
        # The steps are closest together at the end of the path, where the trees are small.
        alphas = path[-np.unique(np.geomspace(1, len(path), 30).round().astype(int))]
        inner = KFold(10, shuffle=True, random_state=0)
        search = GridSearchCV(tree, {"ccp_alpha": alphas}, scoring="neg_mean_squared_error", cv=inner)
        decided[test] = search.fit(x[~test], y[~test]).predict(x[test])
    return float(np.sqrt(np.mean((decided - y) ** 2)))


def row(*cells):
    click.echo(f"| {' | '.join(cells)} |")


def heading(*names):
    row(*names)
    row(*["---"] * len(names))


def classification(corpus, learners, each):
    sets = list(classification_sets(corpus))
    heading("algorithm", f"accuracy on {len(sets)} sets", "rules", "conditions", "seconds to fit all folds")
    for learner in learners:
        learner.fit(max((data for _, data, _ in sets if len(data) < 2000), key=len))  # compiles its kernels
        results = []
        for name, data, splits in sets:
            scores, trial, seconds = cross_validate(learner, data, splits)
            results.append((scores.accuracy, trial.rules, max(trial.conditions, 1), seconds))
            if each:
                row(f"{learner.algorithm.name} on {name}", *summary(results[-1:]))
        row(f"`{learner.algorithm.name}`", *summary(results))
    if any(learner.algorithm.name == "c50" for learner in learners):
        if not shutil.which("Rscript"):
            click.echo("note: C5.0 itself is left out, since Rscript is not on the PATH", err=True)
            return
        accuracies, leaves = zip(*(real_c50(data, splits) for _, data, splits in sets), strict=True)
        row("C5.0's own tree", f"{fmean(accuracies):.2%}", f"{geometric_mean(leaves):.1f}", "", "")


def summary(results):
    accuracies, rules, conditions, seconds = zip(*results, strict=True)
    sizes = [f"{geometric_mean(sizes):.1f}" for sizes in (rules, conditions)]
    return f"{fmean(accuracies):.2%}", *sizes, f"{sum(seconds):.1f}"


def regression(corpus, learner):
    click.echo()
    heading("data", f"`{learner.algorithm.name}`, ten-fold RMSE", "scikit-learn", "ratio")
    ratios = []
    for path in sorted((corpus / "data/uci-regression").glob("*.arff")):
        table = read_dataset(path)
        splits = Method().plan(table).splits
        ours, theirs = cross_validate(learner, table.dataset, splits)[0].rmse, scikit_learn_rmse(table.dataset, splits)
        ratios.append(ours / theirs)
        row(path.stem, f"{ours:.4g}", f"{theirs:.4g}", f"{ratios[-1]:.3f}")
    row("geometric mean", "", "", f"{geometric_mean(ratios):.3f}")


@click.command(help=__doc__)
@click.argument("algorithms", nargs=-1, type=click.Choice(list(installed().algorithms)))
@click.option("--corpus", envvar="DSS_CORPUS", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--each", is_flag=True, help="Add a row for each data set.")
@learning_options
def main(algorithms, corpus, each, options):
    logging.getLogger("dss").setLevel(logging.ERROR)
    local = [name for name, offer in installed().algorithms.items() if not offer.item.on_spark]
    learners = [Learner.named(name, options) for name in algorithms or local]
    classification(corpus, learners, each)
    for learner in learners:
        if learner.algorithm.regression:
            regression(corpus, learner)


if __name__ == "__main__":
    main()
