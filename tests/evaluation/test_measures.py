"""The measures, against scikit-learn's and SciPy's."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from dss.data.dataset import Column
from dss.evaluation.decisions import Decisions
from dss.evaluation.measures import measure, wilson_interval
from dss.rules.values import Kind


def decisions(actual, decided, weights):
    return Decisions(actual, weights, decided, np.zeros(len(actual), np.int32), np.zeros(len(actual), np.int32))


@pytest.mark.parametrize("seed", range(10))
def test_class_scores(seed):
    random = np.random.default_rng(seed)
    actual, weights = random.integers(0, 3, 200), random.choice([0, 0.5, 1, 4], 200)
    decided = np.where(random.random(200) < 0.6, actual, random.integers(-1, 3, 200))
    scores = measure(decisions(actual, decided, weights), Column("y", Kind.LABELS, actual, ("a", "b", "c")), {"b": 5})

    given = {"y_true": actual, "y_pred": decided, "sample_weight": weights}
    precision, recall, _, cases = metrics.precision_recall_fscore_support(**given, labels=[0, 1, 2], average=None)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(**given))
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(actual, decided, sample_weight=weights))
    assert [list(row.values()) for row in scores.confusion.values()] == (
        metrics.confusion_matrix(**given, labels=[0, 1, 2, -1])[:3].tolist()
    )
    assert np.array([(c.precision, c.recall, c.cases) for c in scores.classes.values()]) == pytest.approx(
        np.column_stack([precision, recall, cases])
    )
    prices = weights * np.where(actual == 1, 5, 1)
    assert scores.cost == prices[actual != decided].sum()
    assert [baseline.cost for baseline in scores.baselines.values()] == [prices[actual != c].sum() for c in range(3)]


def test_number_scores_leave_out_and_count_the_rows_with_no_decision():
    random = np.random.default_rng(0)
    actual, decided, weights = random.normal(size=50), random.normal(size=50), random.choice([0.5, 1, 4], 50)
    decided[:5] = np.nan
    scores = measure(decisions(actual, decided, weights), Column("y", Kind.NUMBER, actual), {})
    given = {"y_true": actual[5:], "y_pred": decided[5:], "sample_weight": weights[5:]}
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(**given))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(**given))
    assert scores.undecided == weights[:5].sum()
    assert scores.baselines["mean"]["rmse"] ** 2 == pytest.approx(np.cov(actual[5:], aweights=weights[5:], ddof=0))


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (0, 10), (9, 14), (50, 50), (8_380, 10_000)])
def test_the_interval_is_wilsons(right, rows):
    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson_interval(right / rows, rows) == pytest.approx((expected.low, expected.high))


def test_neither_repeats_nor_heavy_weights_narrow_the_interval():
    actual, decided = np.arange(40) % 2, np.arange(40) % 4 // 3
    target, once = Column("y", Kind.LABELS, actual, ("a", "b")), decisions(actual, decided, np.ones(40))
    expected = pytest.approx(wilson_interval(0.75, 40))
    assert measure(Decisions.joined([once] * 3), target, {}, repeats=3).interval == expected
    assert measure(decisions(actual, decided, np.full(40, 1000.0)), target, {}).interval == expected
