"""The fast parts of compact, each against a slow and obvious one."""

from itertools import product

import numpy as np
import pytest

from dss.data.dataset import Column, Dataset
from dss.rules.values import Kind
from dss_plugins.algorithms.compact import cases as coding
from dss_plugins.algorithms.compact.boxes import Fitter, length_of
from dss_plugins.algorithms.compact.cases import FIRST, GAP, RARE, Cases
from dss_plugins.algorithms.compact.scanning import FURTHER_PART, tally, tally_by_columns
from dss_plugins.algorithms.compact.search import Draft, Search
from dss_plugins.algorithms.compact.sizing import Sizer
from dss_plugins.algorithms.compact.thresholds import deciders, exact, roundest
from tests.trees.tables import random_dataset


def slow_outcomes(draft, codes):
    rules = list(zip((*draft.boxes, ()), draft.outcomes, strict=True))
    return np.array(
        [next(out for box, out in rules if all(test.admits[row[test.input]] for test in box)) for row in codes.T]
    )


def reward(outcomes, cases):
    return cases.rewards[outcomes, np.arange(len(outcomes))].sum()


@pytest.mark.parametrize("tests", range(4))
def test_both_tallies_agree(tests):
    random = np.random.default_rng(tests)
    codes, rows = random.integers(0, 6, (80, 5), np.uint8), np.sort(random.permutation(80)[:50])
    arguments = codes, rows, random.normal(size=50), random.permutation(5)[:tests], random.random((tests, 6)) < 0.7
    by_rows, by_columns = np.zeros((2, tests + 1, 5, 6))
    tally(*arguments, by_rows)
    tally_by_columns(*arguments, by_columns)
    assert by_rows.any()
    assert np.array_equal(by_rows, by_columns)


def every_test(size, ordered):
    """The codes and the count of parts of each test that the language can write."""
    if ordered:
        for low, high, gap in product(range(FIRST, size), range(FIRST, size + 1), (0, 1)):
            bounds = int(low > FIRST) + int(high < size) if low < high else 0
            yield [*range(low, high), *[GAP] * gap], max(1, bounds + gap)
    else:
        nameable = [code for code in range(size) if code != RARE]
        for picks in product((False, True), repeat=len(nameable)):
            if listed := [code for code, picked in zip(nameable, picks, strict=True) if picked]:
                yield listed, len(listed)
                yield [code for code in range(size) if code not in listed], len(listed)


@pytest.mark.parametrize("seed", range(30))
def test_one_input_gets_the_best_test_that_there_is(seed):
    random = np.random.default_rng(seed)
    ordered, price = bool(seed % 2), 0.3
    values = random.integers(-1, 6, 40)
    column = (
        Column("x", Kind.NUMBER, np.where(values < 0, np.nan, values))
        if ordered
        else Column("x", Kind.LABELS, values, tuple("abcdef"))
    )
    target = Column("y", Kind.LABELS, np.zeros(40, np.int32), ("only",))
    cases = Cases.of(Dataset("t", (column,), target, np.ones(40), ("x",)))
    fitter, gains = Fitter(cases), random.normal(size=40)
    box = fitter.refine((), gains, price)
    worths = [
        gains[np.isin(cases.codes[0], codes)].sum() - price * (1 + FURTHER_PART * (parts - 1))
        for codes, parts in every_test(cases.sizes[0], ordered)
    ]
    assert gains[fitter.rows_in(box)].sum() - price * length_of(box) == pytest.approx(max(gains.sum(), *worths))


@pytest.mark.parametrize("seed", range(12))
def test_the_search_keeps_its_books_and_never_loses_worth(seed):
    cases, price = Cases.of(random_dataset(seed)), 0.5
    search, worth = Search(Fitter(cases), Draft((), (0,), 0), np.random.RandomState(seed)), -np.inf
    for step in [lambda: search.extend(price, 5), lambda: search.polish(price)] * 2:
        step()
        draft = search.draft()
        earned = reward(slow_outcomes(draft, cases.codes), cases)
        assert draft.loss == pytest.approx(1 - earned / len(cases.rows))
        before, worth = worth, earned - price * sum(map(length_of, draft.boxes))
        assert worth >= before - 1e-6
    search.shrink(2, price)
    draft = search.draft()
    assert draft.rules <= 2
    assert draft.loss == pytest.approx(1 - reward(slow_outcomes(draft, cases.codes), cases) / len(cases.rows))


@pytest.mark.parametrize("seed", range(6))
def test_exact_thresholds_lose_nothing(seed):
    cases = Cases.of(random_dataset(seed, rows=200))
    draft = Sizer(cases, 1, 0).best
    listing = exact(draft, cases)
    first = deciders(listing, [each.column.values[cases.rows] for each in cases.codings], len(cases.rows))
    assert set(first) >= set(range(len(listing) - 1))
    outcomes = np.array([outcome for _, outcome in listing])[first]
    assert reward(outcomes, cases) >= reward(slow_outcomes(draft, cases.codes), cases) - 1e-6


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (2487.3, 2511.9, 2500),
        (3, 4, 3),
        (1.7, 1.8, 1.7),
        (-0.4, 7, 0),
        (-131, -118, -120),
        (0.0000013, 0.0000014, 0.0000013),
        (0.1 + 0.2, np.nextafter(0.1 + 0.2, 1), 0.1 + 0.2),
        (1.65e308, 1.79e308, 1.7e308),
        (np.finfo(float).min, -5, -9e307),
    ],
)
def test_the_roundest_number(low, high, expected):
    assert roundest(Kind.NUMBER, float(low), float(high)) == expected


def test_the_roundest_instant_is_a_midnight_or_else_an_hour():
    hour = 3_600e6
    assert roundest(Kind.DATETIME, 20.5 * hour, 40 * hour) == 24 * hour
    assert roundest(Kind.DATETIME, 20.5 * hour, 21.7 * hour) == 21 * hour


def test_a_sample_keeps_a_rare_class_and_the_shares_of_the_classes(monkeypatch):
    monkeypatch.setattr(coding, "MOST_ROWS", 2_000)
    target = Column("y", Kind.LABELS, (np.arange(50_000) % 1_000 == 0).astype(np.int32), ("common", "rare"))
    cases = Cases.of(Dataset("t", (), target, np.ones(50_000), ()))
    assert len(cases.rows) < 2_200
    assert np.count_nonzero(cases.rewards[1]) == 50
    assert cases.rewards[1].sum() / cases.rewards.sum() == pytest.approx(0.001, rel=0.1)
