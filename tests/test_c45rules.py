"""c45rules against a version that follows the book with sets of row numbers, and recomputes everything."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import dss
from dss.data.reading import read_dataset
from dss.plugin.algorithms import Pessimistic, build_tree
from dss.rules.printer import format_condition, format_ruleset
from dss_plugins.algorithms.c45 import J48
from dss_plugins.algorithms.c45rules.conditions import paths, telling_gaps, written
from dss_plugins.algorithms.c45rules.simplifying import pessimistic_rate
from tests.trees.tables import fit, random_dataset


class SlowRules:
    def __init__(self, data):
        self.data = data
        self.everyone = set(range(len(data)))
        self.members = [set(np.flatnonzero(data.target.values == c).tolist()) for c in range(len(data.target.labels))]
        self.limits = Pessimistic().settings(data)

    def weight(self, rows):
        return round(sum(self.data.weights[row] for row in rows), 9)

    def cover(self, tests):
        def passes(test, value):
            return {"=": value == test.value, "<=": value <= test.value, ">": value > test.value}[test.operator]

        return {row for row in self.everyone if all(passes(test, test.column.values[row]) for test in tests)}

    def rates(self, tests, label):
        rows = self.cover(tests)
        right, wrong = self.weight(rows & self.members[label]), self.weight(rows - self.members[label])
        observed = wrong / (right + wrong) if right + wrong else 1
        return pessimistic_rate(right, wrong, self.limits), observed

    def simplified(self, tests, label):
        while tests:
            own = self.rates(tests, label)
            shorter = [tests[:i] + tests[i + 1 :] for i in range(len(tests))]
            if not any(p <= own[0] or o <= own[1] for p, o in (self.rates(each, label) for each in shorter)):
                break
            tests = min(shorter, key=lambda each: self.rates(each, label)[0])
        return tests

    def test_bits(self, test):
        counts = Counter(test.column.values[~test.column.missing()].tolist())
        entropy = -sum(n / counts.total() * math.log2(n / counts.total()) for n in counts.values())
        value = 1 + math.log2(len(counts) - 1) / 2 if test.column.kind.ordered else entropy
        return math.log2(len(self.data.inputs)) + value

    def bits(self, subset, label):
        """`subset` holds each rule's bits and rows."""

        def side(errors, cases, expected):
            share = min(max(expected / (cases or 1), 1e-12), 1 - 1e-12)
            return -errors * math.log2(share) - (cases - errors) * math.log2(1 - share)

        covered = set().union(*(rows for _, rows in subset))
        inside, outside = self.weight(covered), self.weight(self.everyone - covered)
        false_positives, misses = self.weight(covered - self.members[label]), self.weight(self.members[label] - covered)
        half = (false_positives + misses) / 2
        expected = (half, misses) if inside >= outside else (false_positives, half)
        theory = sum(bits for bits, _ in subset) - math.log2(math.factorial(len(subset)))
        return round(theory / 2 + side(false_positives, inside, expected[0]) + side(misses, outside, expected[1]), 6)

    def chosen(self, rules, label):
        coded = [
            (sum(map(self.test_bits, rule)) - math.log2(math.factorial(len(rule) - 1)), self.cover(rule))
            for rule in rules
        ]

        def bits(flags):
            return self.bits(list(itertools.compress(coded, flags)), label)

        def climbed(flags):
            while bits(best := min(([f ^ (i == j) for j, f in enumerate(flags)] for i in indices), key=bits)) < bits(
                flags
            ):
                flags = best
            return flags

        indices = range(len(rules))
        if len(rules) <= 10:
            subsets = [flags[::-1] for flags in itertools.product([False, True], repeat=len(rules))]
        else:
            draws = np.random.RandomState(1).random_sample((11, len(rules)))
            subsets = [climbed((draw < tenths / 10).tolist()) for tenths, draw in enumerate(draws)]
        return list(itertools.compress(rules, min(subsets, key=bits)))

    def learn(self):
        by_class, self.most_candidates = {}, 0
        for label, leaves in sorted(paths(build_tree(self.data, J48)).items()):
            distinct = {}
            for tests in filter(None, (self.simplified(path, label) for path in leaves)):
                distinct.setdefault(frozenset(tests), tests)
            guessing = 1 - self.weight(self.members[label]) / self.weight(self.everyone)
            rules = [tests for tests in distinct.values() if self.rates(tests, label)[0] < guessing]
            self.most_candidates = max(self.most_candidates, len(rules))
            by_class[label] = sorted(self.chosen(rules, label), key=lambda tests: self.rates(tests, label)[0])

        ordered, left = [], set(self.everyone)
        while by_class:
            covers = {label: set().union(*map(self.cover, rules)) for label, rules in by_class.items()}
            label = min(covers, key=lambda c: self.weight((covers[c] & left) - self.members[c]))
            ordered += [(tests, label, self.cover(tests)) for tests in by_class.pop(label)]
            left -= covers[label]
        weights = [(self.weight(left & rows), self.weight(rows)) for rows in self.members]
        default = weights.index(max(weights))

        def right(rules):
            decided = {row: next((c for _, c, rows in rules if row in rows), default) for row in self.everyone}
            return self.weight(row for row, label in decided.items() if row in self.members[label])

        def needless(index):
            reached = ordered[index][2].difference(*(rows for *_, rows in ordered[:index]))
            return not reached or right(ordered[:index] + ordered[index + 1 :]) > right(ordered)

        while found := list(filter(needless, range(len(ordered)))):
            del ordered[found[0]]
        while ordered and ordered[-1][1] == default:
            ordered.pop()
        return [(tests, label) for tests, label, _ in ordered], default


def assert_same_as_the_slow_version(data):
    slow, labels = SlowRules(data), data.target.labels
    expected, default = slow.learn()
    *rules, otherwise = fit(data, "c45rules")[0].rules
    assert [(rule.condition, rule.outcome) for rule in rules] == [
        (written(tests, telling_gaps(data)), labels[label]) for tests, label in expected
    ]
    assert (otherwise.otherwise, otherwise.outcome) == (True, labels[default])
    return slow.most_candidates


@pytest.mark.parametrize("seed", range(25))
def test_it_equals_the_slow_version(seed):
    assert_same_as_the_slow_version(random_dataset(seed))


def test_its_climb_equals_the_slow_one():
    data = random_dataset(2, rows=350, missing=0.05)
    two = replace(data.target, values=data.target.values % 2, labels=("even", "odd"))
    assert assert_same_as_the_slow_version(replace(data, target=two)) > 10


def conditions(rules):
    return [(format_condition(rule.condition), rule.outcome) for rule in rules.ruleset.rules]


def test_it_undoes_the_subtrees_that_a_tree_must_repeat():
    cases = [dict(zip("abcd", bits, strict=True)) for bits in itertools.product(["no", "yes"], repeat=4)] * 8
    cases += [dict.fromkeys("abcd", "no")] * 100
    table = [{**c, "y": "on" if c["a"] == c["b"] == "yes" or c["c"] == c["d"] == "yes" else "off"} for c in cases]
    rules = dss.learn(table, algorithm="c45rules")
    assert rules.ruleset.condition_count() < dss.learn(table).ruleset.condition_count()
    assert {len(condition.split(" AND ")) for condition, _ in conditions(rules)[:-1]} == {2}
    assert [rules.decide(case).decision for case in cases] == [row["y"] for row in table]


@pytest.mark.parametrize(("classes_without_x", "guarded"), [(["c"] * 60, True), (["a", "b", "c"] * 3, False)])
def test_a_gap_fails_a_rule_only_where_gaps_tell_of_the_class(classes_without_x, guarded):
    table = [{"x": x + 0.5, "y": "abc"[x // 30]} for x in range(90)] + [{"x": None, "y": y} for y in classes_without_x]
    rules = dss.learn(table, algorithm="c45rules")
    assert ("x IS NOT MISSING AND" in rules.text) == guarded
    assert rules.decide({}).status == ("decided" if guarded else "estimated")
    assert not guarded or rules.decide({}).decision == "c"


def test_costs_move_decisions_to_the_dear_class():
    table = [{"x": x, "y": "bad" if x == "b" and n < 30 else "good"} for x in "ab" for n in range(100)]
    assert conditions(dss.learn(table, algorithm="c45rules")) == [("TRUE", "good")]
    assert dss.learn(table, algorithm="c45rules", cost={"bad": 5}).decide({"x": "b"}).decision == "bad"


def test_a_large_table_is_sampled_but_counted_whole(examples, caplog):
    data = read_dataset(examples / "penguins.csv").dataset
    ruleset = fit(data, "c45rules", sample=200)[0]
    assert "a sample of 200 rows" in caplog.text
    assert sum(sum(rule.evidence.values()) for rule in ruleset.rules) == pytest.approx(len(data), abs=0.01)
    assert format_ruleset(ruleset) == format_ruleset(fit(data, "c45rules", sample=200)[0])
