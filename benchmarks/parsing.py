"""Reading and writing a large rule file, beside Lark left to itself on the same grammar."""

import random

from lark import Lark

from benchmarks.harness import Result, seconds
from dss.rules.conditions import And, Between, Compare, Member
from dss.rules.model import Input, Rule, RuleSet, Target
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset
from dss.rules.tag import evidence_tag
from dss.rules.values import Kind

LABELS = tuple(f"label {i}" for i in range(20))


def random_ruleset(count):
    """Six conditions a rule. Unlike a tree's, its thresholds hardly repeat, which is the slow case."""
    chance = random.Random(1)
    numbers = [Input(f"number{i}", Kind.NUMBER) for i in range(10)]
    kind = Input("kind of case", Kind.LABELS, LABELS, open=True)
    rules = []
    for position in range(1, count + 1):
        ranged, *bounded = (declared.name for declared in chance.sample(numbers, 5))
        low = round(chance.uniform(0, 1e5), 2)
        tests = [Compare(name, chance.choice(["<=", ">"]), round(chance.uniform(0, 1e5), 2)) for name in bounded]
        tests += [Between(ranged, low, low + 500, False, True), Member(kind.name, tuple(chance.sample(LABELS, 2)))]
        condition, outcome = And(tuple(tests)), chance.choice("AB")
        evidence = {label: float(chance.randrange(500)) for label in "AB"}
        rules.append(Rule(condition, outcome, f"r{position}", evidence=evidence, tag=evidence_tag(condition, outcome)))
    return RuleSet("Benchmark", (*numbers, kind), Target("group", Kind.LABELS, ("A", "B")), tuple(rules))


def run(rows):
    count = max(rows // 100, 10)
    ruleset = random_ruleset(count)
    text = format_ruleset(ruleset)
    assert parse_ruleset(text) == ruleset
    plain = Lark.open_from_package("dss_grammar", "rules.lark", parser="lalr", lexer="basic")
    peers = {"Lark's own lexer and tree, with no type check": seconds(lambda: plain.parse(text), 3)}
    yield Result(f"parse and type-check {count:,} rules", "s", seconds(lambda: parse_ruleset(text), 3), peers)
    yield Result(f"print {count:,} rules", "s", seconds(lambda: format_ruleset(ruleset), 3), {})
