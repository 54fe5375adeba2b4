"""Random rule sets, with the names and labels that are hardest to write down."""

from dataclasses import replace
from datetime import UTC

from hypothesis import strategies as st

from dss.rules.conditions import ALWAYS, And, Between, Compare, Member, Missing, Not, Or
from dss.rules.model import Input, Rule, RuleSet, RuleTest, Spread, Target
from dss.rules.spelling import KEYWORDS
from dss.rules.values import Kind
from dss.text import clean

PIECES = [*'aAe`"\\\n\r\t #,:.(){}=<1-', "\u0301", "\u0303", "\u0338", "\u0316", "\udc80", "\x00", "\x1e", "\x85"]
PIECES += ["\u2028", "\u202e", "\u200d", "\xa0", "\ufeff", "\u1fef", "\u212a", "😀", "ß", "\\u0041", "\ud800x"]
WORDS = ["true", "false", "order", "ıf", "1", "1.0", "1e5", "2024-01-01", "...", "a", "A", "Nắng", "हिन्दी", "x" * 70]

texts = st.one_of(
    st.sampled_from(WORDS + sorted(KEYWORDS)),
    st.lists(st.sampled_from(PIECES), max_size=5).map("".join),
    st.text(max_size=4),
)
names = texts.map(clean)
numbers = st.floats(allow_nan=False, allow_infinity=False)
weights = st.floats(0, 1e12)
ORDERED = {
    Kind.NUMBER: numbers,
    Kind.INTEGER: st.integers(-1000, 1000).map(float),
    Kind.DATE: st.dates(),
    Kind.DATETIME: st.datetimes(timezones=st.just(UTC)),
}


def label_sets():
    return st.lists(names, min_size=1, max_size=4, unique=True).map(tuple)


def values(owner):
    if owner.kind is Kind.LABELS:
        return st.sampled_from(owner.labels)
    if getattr(owner, "low", None) is not None:
        return st.just(owner.low)
    return ORDERED.get(owner.kind, names.filter(bool))


@st.composite
def inputs(draw, name):
    declared = Input(name, draw(st.sampled_from(Kind)), fixed=draw(st.booleans()))
    if declared.kind is Kind.LABELS:
        declared = replace(declared, labels=draw(label_sets()), open=draw(st.booleans()))
    if declared.kind in (Kind.NUMBER, Kind.INTEGER) and draw(st.booleans()):
        low, high = sorted(draw(st.tuples(*[ORDERED[declared.kind]] * 2)))
        declared = replace(declared, low=low, high=draw(st.sampled_from([high, None])))
    return replace(declared, default=draw(st.none() | values(declared)))


@st.composite
def conditions(draw, declared, depth=3):
    shape = draw(st.integers(0, 8 if depth else 5))
    if shape == 6:
        return Not(draw(conditions(declared, depth - 1)))
    if shape > 6:
        operands = draw(st.lists(conditions(declared, depth - 1), min_size=2, max_size=3))
        return (And if shape == 7 else Or)(tuple(operands))
    owner = draw(st.sampled_from(declared))
    if shape == 5:
        return draw(st.sampled_from([ALWAYS, Missing(owner.name), Missing(owner.name, True)]))
    if shape == 4:
        return Member(owner.name, tuple(draw(st.lists(values(owner), min_size=1, max_size=3))), draw(st.booleans()))
    if shape == 3 and owner.kind.ordered:
        low, high = sorted(draw(st.lists(ORDERED[owner.kind], min_size=2, max_size=2, unique=True)))
        return Between(owner.name, low, high, draw(st.booleans()), draw(st.booleans()))
    operators = ["=", "!=", "<", "<=", ">", ">="] if owner.kind.ordered else ["=", "!="]
    return Compare(owner.name, draw(st.sampled_from(operators)), draw(values(owner)))


@st.composite
def rulesets(draw):
    target_name, *input_names = draw(st.lists(names, min_size=2, max_size=4, unique=True))
    declared = tuple(draw(inputs(name)) for name in input_names)
    if draw(st.booleans()):
        target = Target(target_name, Kind.NUMBER)
        evidence = st.just({}) | st.builds(Spread, weights, numbers, weights)
    else:
        labels = draw(label_sets())
        evidence = st.dictionaries(st.sampled_from(labels), weights)
        target = Target(target_name, Kind.LABELS, labels, draw(evidence), draw(st.booleans()))

    def rule(condition, **fields):
        counted = draw(st.none() | evidence)
        tag = None if counted is None else draw(st.sampled_from([None, "00e1f5"]))
        because = draw(st.none() | texts)
        return Rule(condition, draw(values(target)), because=because, evidence=counted, tag=tag, **fields)

    rule_names = draw(st.lists(names.filter(lambda name: name and name[0] not in "#E"), max_size=3, unique=True))
    rules = [rule(draw(conditions(declared)), name=draw(st.sampled_from([name, None]))) for name in rule_names]
    if draw(st.booleans()):
        rules.append(rule(ALWAYS, otherwise=True))
    given = {owner.name: draw(values(owner)) for owner in declared if draw(st.booleans())}
    tests = [RuleTest(draw(texts), given, draw(values(target))), RuleTest("t", given, status="no_rule")]
    return RuleSet(draw(texts), declared, target, tuple(rules), tuple(tests[: draw(st.integers(0, 2))]))
