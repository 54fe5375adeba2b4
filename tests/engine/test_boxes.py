from itertools import product
from random import Random

import pytest

from dss.rules import boxes
from dss.rules.boxes_space import Space
from tests.engine.brute_force import fillings, holds
from tests.engine.generators import random_ruleset

LINE = range(5)
GRID = list(product(LINE, repeat=3))


def random_extent(random):
    return boxes.union(boxes.run(at, at + 1) for at in random.sample(LINE, random.randint(1, 4)))


def random_box(random):
    return {dimension: random_extent(random) for dimension in random.sample(range(3), random.randint(1, 3))}


def points(*some):
    return [p for box in some if box is not None for p in GRID if all(boxes.holds(e, p[d]) for d, e in box.items())]


def test_intersecting_and_subtracting_agree_with_sets_of_points():
    random = Random(1)
    for _ in range(200):
        one, other = random_box(random), random_box(random)
        both = boxes.intersect(one, other)
        assert set(points(both)) == set(points(one)) & set(points(other))
        assert both is None or points(both)
        assert sorted(points(*boxes.subtract(one, other))) == sorted(set(points(one)) - set(points(other)))


def test_uncovered_finds_a_part_exactly_when_there_is_one():
    random = Random(2)
    covered = 0
    for _ in range(200):
        region = dict.fromkeys(range(3), (0, 5)) | random_box(random)
        cover = [random_box(random) for _ in range(random.randint(0, 12))]
        left = set(points(region)) - set(points(*cover))
        found = set(points(boxes.uncovered(region, cover, boxes.Budget(10**6))))
        assert found <= left
        assert bool(found) == bool(left)
        covered += not left
    assert 20 < covered < 180


def test_a_search_stops_when_its_steps_are_spent():
    with pytest.raises(boxes.OutOfSteps):
        boxes.uncovered({}, [{0: (0, 1), 1: (i, i + 1)} for i in range(9)], boxes.Budget(5))


def test_a_conditions_boxes_hold_exactly_its_cases():
    random = Random(3)
    for _ in range(60):
        ruleset = random_ruleset(random)
        space = Space(ruleset)
        for rule, its_boxes in zip(ruleset.rules, space.rule_boxes(ruleset), strict=True):
            for filling in fillings(ruleset, {}):
                point = [axis.place(filling[axis.input.name]) for axis in space.axes] + [0.0] * len(space.missing)
                inside = any(all(boxes.holds(extent, point[d]) for d, extent in box.items()) for box in its_boxes)
                assert inside == holds(rule.condition, filling)
