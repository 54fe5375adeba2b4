import random

import pytest

from dss.data.distributions import MOST_LABELS, MOST_RANGES, distributions
from dss.data.reading import ReadOptions, read_dataset


def spread_of(values, classes):
    rows = [{"x": x, "y": y} for x, y in zip(values, classes, strict=True)]
    legend, (spread, _) = distributions(read_dataset(rows, ReadOptions(use=["x"]), any_target=True))
    return legend, spread


@pytest.mark.parametrize("scale", [1e-9, 0.3, 1, 1e4, 1e300])
def test_a_range_holds_the_values_that_its_label_says(scale):
    draw = random.Random(1)
    values = [round(draw.gauss(0, 3), 1) * scale for _ in range(200)]
    _, spread = spread_of([*values, None], "a" * 201)
    assert (len(spread["bars"]) <= MOST_RANGES, spread["gaps"]) == (True, [1])
    for bar in spread["bars"]:
        low, *words, high = bar["label"].split()
        inside = [x for x in values if float(low) <= x <= float(high) and not ("under" in words and x == float(high))]
        assert bar["counts"] == [len(inside)]


def test_many_labels_and_classes_are_gathered():
    legend, spread = spread_of([f"v{i % 30}" for i in range(300)], [f"c{i % 20}" for i in range(300)])
    assert (legend[-1], len(spread["bars"]), spread["bars"][-1]["label"]) == ("13 others", MOST_LABELS, "23 others")
    assert sum(sum(bar["counts"]) for bar in spread["bars"]) == 300


def test_a_numeric_target_is_cut_at_its_quartiles():
    legend, spread = spread_of(["a"] * 40, [i + 0.5 for i in range(40)])
    assert (legend[:2], spread["bars"][0]["counts"]) == (["≤ 9.5", "> 9.5, ≤ 19.5"], [10] * 4)


def test_dates_have_ranges_and_a_target_may_be_empty():
    days = [f"2024-01-{day:02}" for day in range(1, 31)]
    assert spread_of(days, "ab" * 15)[1]["bars"][0]["label"].startswith("2024-01-01 to under 2024-01-")
    assert spread_of(days, [None] * 30)[0] == []
