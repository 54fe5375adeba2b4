from random import Random

import pytest

import dss
from dss.analysis.cover import Cover, members
from dss.analysis.regions import Regions, merged
from dss.engine import index
from dss.engine.engine import Engine
from tests.analysis.all_cases import all_cases, read_condition
from tests.engine.brute_force import holds
from tests.engine.generators import random_ruleset


def test_a_region_reads_back_as_the_same_cases():
    for seed in range(60):
        ruleset = random_ruleset(Random(seed))
        space, cases = Engine(ruleset).layout.space, all_cases(ruleset)
        for rule in ruleset.rules[:5]:
            written = list(map(Regions(space, ruleset).text, merged(space.boxes(rule.condition), space.whole)))
            read = [read_condition(ruleset, text) for text in written]
            for case in cases:
                assert any(holds(each, *case) for each in read) == holds(rule.condition, *case), (seed, written)


def test_the_index_finds_just_the_boxes_that_meet_a_region(monkeypatch):
    monkeypatch.setattr(index, "BLOCK", 5)
    for seed in range(100):
        cover = Cover.of(Engine(random_ruleset(Random(seed))))
        for region in filter(None, (cover.within({}, box) for box in cover.boxes if not cover.defaults)):
            meeting = [i for i, box in enumerate(cover.boxes) if cover.within(region, box) is not None]
            assert list(members(cover.meeting(region))) == meeting, seed


@pytest.mark.parametrize(
    ("declared", "condition"),
    [
        ("NUMBER", "x > 1.7e+308"),
        ("NUMBER", "x < -1.7e+308"),
        ("NUMBER", "-1.7e+308 < x < 1.7e+308"),
        ("NUMBER", "0 < x < 1e-320"),
        ("NUMBER", "x > 0"),
        ("NUMBER", "x < 0"),
        ("NUMBER", "x NOT IN (1, 2)"),
        ("NUMBER 0..1", "x > 0.999"),
        ("INTEGER", "x > 1e+17"),
        ("INTEGER", "x IN (1, 3)"),
        ("DATE", "x >= 9999-12-30"),
        ("DATE", "x < 0001-01-03"),
        ("DATETIME", "x > 2024-03-31T14:30:00Z"),
        ("DATETIME", "x >= 9999-12-31T23:00:00Z"),
        ("DATETIME", "x < 0001-01-01T01:00:00Z"),
        ("TEXT", 'x NOT IN ("Other", "other 2")'),
        ("{a, b, c, d, e}", 'x != "c"'),
    ],
)
def test_words_and_examples_at_the_ends_of_each_type(declared, condition):
    rules = dss.parse(f"INPUT x: {declared} IF {condition} THEN y = inside")
    regions, (box,) = Regions(rules.engine.layout.space, rules.ruleset), rules.engine.layout.boxes
    assert regions.text(*merged([box], regions.space.whole)) == condition
    assert rules.decide(regions.example(box)).decision == "inside"
