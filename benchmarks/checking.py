"""`check` and `diff` beside the parse of the files that they are given. Each starts from the parsed rules."""

from dataclasses import replace

import dss
from benchmarks import agrawal
from benchmarks.deciding import random_tree
from benchmarks.harness import Result, seconds
from dss.analysis.check import check
from dss.analysis.diff import diff
from dss.engine.engine import Engine
from dss.rules.conditions import And, Compare
from dss.rules.model import Rule
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset

POLICY = And((Compare("age", ">", 70.0), Compare("loan", ">", 400_000.0)))


def run(rows):
    training = agrawal.table(rows)
    learned = dss.learn(training, algorithm="c45").ruleset
    for ruleset in (learned, random_tree(learned, training, max(rows // 100, 10))):
        size, edited = f"{len(ruleset.rules):,} rules", _edited(ruleset)
        yield _beside_the_parse(f"check {size}", check, ruleset)
        yield _beside_the_parse(f"check {size}, edited", check, edited)
        yield _beside_the_parse(f"diff {size} against themselves", diff, ruleset, ruleset)
        yield _beside_the_parse(f"diff {size} against an edit", diff, ruleset, edited)
    relearned = dss.learn(agrawal.table(rows, seed=2), algorithm="c45").ruleset
    yield _beside_the_parse(
        f"diff {len(learned.rules):,} rules against those from other rows", diff, learned, relearned
    )


def _edited(ruleset):
    """With a policy on top, one outcome changed and one rule deleted."""
    first, second = ruleset.target.labels
    rules = list(ruleset.rules)
    middle = rules[len(rules) // 2]
    rules[len(rules) // 2] = replace(middle, outcome=first if middle.outcome == second else second)
    del rules[len(rules) // 3]
    return replace(ruleset, rules=(Rule(POLICY, second, "policy"), *rules))


def _beside_the_parse(job, analyse, *rulesets):
    """Every pass has new engines, so their boxes, indexes and trees are paid for."""
    texts = [format_ruleset(ruleset) for ruleset in rulesets]
    parsed = [parse_ruleset(text) for text in texts]
    assert analyse(*map(Engine, parsed)).proved
    ours = seconds(lambda: analyse(*map(Engine, parsed)), 3)
    return Result(job, "s", ours, {"the parse": seconds(lambda: [parse_ruleset(text) for text in texts], 3)})
