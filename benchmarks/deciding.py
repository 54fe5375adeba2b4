"""Explained decisions in process beside ZEN, and a table in memory beside scikit-learn's `predict`."""

import json
import statistics
import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import zen
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import dss
from benchmarks import agrawal
from benchmarks.harness import Result, seconds
from benchmarks.zen import decision_model
from dss.data.dataset import Column
from dss.engine.engine import Engine
from dss.engine.table import score_columns
from dss.rules.conditions import Between, Compare, all_of
from dss.rules.model import Rule, RuleSet
from dss.rules.tag import evidence_tag

TRAINING_ROWS = 100_000
CASES = 2_000
MANY_RULES = 10_000
GAPS = 0.2


def run(rows):
    training = agrawal.table(min(rows, TRAINING_ROWS))
    ruleset = dss.learn(training, algorithm="c45").ruleset
    size = len(ruleset.rules)
    count = min(rows, CASES)
    cases = agrawal.table(count, seed=2).drop_columns("group").to_pylist()

    ours = _microseconds(_explainer(ruleset), cases)
    yield Result(f"one explained decision, {size} rules", "µs", ours, {"ZEN with trace": _zen(ruleset, cases)})

    own = {f"dss, a complete case and {size} rules": ours}
    large = random_tree(ruleset, training, MANY_RULES)
    many = _microseconds(_explainer(large), cases)
    yield Result(f"one explained decision, {MANY_RULES:,} rules", "µs", many, own)

    gappy = agrawal.table(count, seed=2, missing=GAPS).drop_columns("group").to_pylist()
    gappy = [case for case in gappy if None in case.values()]
    learned = ruleset if rows <= TRAINING_ROWS else dss.learn(agrawal.table(rows), algorithm="c45").ruleset
    for each in (learned, large):
        yield _what_if("one what-if", each, cases, cases)
        yield _what_if("one what-if with unknowns", each, gappy, cases)

    # The engine remembers verdicts on unknowns, so each pass gets an engine that has seen none of the cases.
    fresh = statistics.median(_one_pass(_explainer(ruleset), gappy) for _ in range(5))
    yield Result("one explained decision with unknowns", "µs", fresh, own)

    for missing, job in ((0.0, f"scoring {rows:,} rows"), (GAPS, f"scoring {rows:,} rows, a fifth of cells missing")):
        yield from _scoring(job, ruleset, training, agrawal.table(rows, seed=2, missing=missing))


def _what_if(job, ruleset, cases, complete):
    """The peer is the allowance: a hundred plain decisions of complete cases. One pass, so that no verdict is known."""
    rules = dss.Rules("", ruleset, "agrawal")
    rules.engine.prepare()
    rules.decide({}, full=True)
    ours = _one_pass(lambda case: rules.decide(case, full=True).what_if, cases)
    allowance = 100 * _microseconds(_explainer(ruleset), complete)
    return Result(f"{job}, {len(ruleset.rules):,} rules", "µs", ours, {"dss, 100 plain decisions": allowance})


def _explainer(ruleset):
    engine = Engine(ruleset)
    engine.prepare()
    return lambda case: engine.decide(case).to_dict()


def _one_pass(decide, cases):
    start = time.perf_counter()
    for case in cases:
        decide(case)
    return (time.perf_counter() - start) / len(cases) * 1e6


def _microseconds(decide, cases):
    return seconds(lambda: _one_pass(decide, cases)) / len(cases) * 1e6


def _zen(ruleset, cases):
    model = zen.ZenEngine().create_decision(json.dumps(decision_model(ruleset)))
    options = {"trace": True}
    explain = _explainer(ruleset)
    for case in cases:
        ours, theirs = explain(case), model.evaluate(case, options)["result"]
        if theirs != {"decision": ours["decision"], "rule": ours["rule"]}:
            raise AssertionError(f"ZEN gives {theirs} for {case}, and dss gives {ours}")
    return _microseconds(lambda case: model.evaluate(case, options), cases)


def random_tree(ruleset, training, leaves):
    """Rules with the same inputs, from a balanced tree that cuts a random input near the middle of what is left."""
    random = np.random.default_rng(1)
    names = ["salary", "age", "hvalue", "hyears", "loan"]
    whole = {name: (pc.min(training[name]).as_py(), pc.max(training[name]).as_py()) for name in names}
    pending, rules = [(leaves, {})], []
    while pending:
        wanted, bounds = pending.pop()
        if wanted > 1:
            name = names[random.integers(len(names))]
            low, high = bounds.get(name, (-np.inf, np.inf))
            start, stop = max(low, whole[name][0]), min(high, whole[name][1])
            cut = float(start + (stop - start) * random.uniform(0.4, 0.6))
            pending += [
                (wanted - wanted // 2, bounds | {name: (cut, high)}),
                (wanted // 2, bounds | {name: (low, cut)}),
            ]
            continue
        condition = all_of([_range(name, *ends) for name, ends in bounds.items()])
        outcome = ruleset.target.labels[len(rules) % 2]
        rules.append(Rule(condition, outcome, evidence={outcome: 10.0}, tag=evidence_tag(condition, outcome)))
    return RuleSet(ruleset.title, ruleset.inputs, ruleset.target, tuple(rules))


def _range(name, low, high):
    if low == -np.inf:
        return Compare(name, "<=", high)
    return Compare(name, ">", low) if high == np.inf else Between(name, low, high, False, True)


def _scoring(job, ruleset, training, table):
    """Both start from typed columns in memory, and each pass of ours has a new engine, which remembers nothing."""
    peer = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=max(len(ruleset.rules), 2), random_state=0)
    classes = training["group"].to_numpy(zero_copy_only=False)
    peer.fit(_matrix(_columns(ruleset, training)), classes)
    columns = _columns(ruleset, table)
    matrix = _matrix(columns)
    engines = [Engine(ruleset) for _ in range(6)]
    for engine in engines:
        engine.prepare()
    ours = seconds(lambda: score_columns(engines.pop(), columns, len(table)))
    peers = {"scikit-learn predict, on a ready matrix": seconds(lambda: peer.predict(matrix))}
    yield Result(job, "s", ours, peers)

    frame, rules = table.drop_columns("group").to_pandas(), dss.Rules("", ruleset, "agrawal")
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encoder = make_column_transformer((codes, list(agrawal.LABELS)), remainder="passthrough")
    pipeline = make_pipeline(encoder, peer).fit(training.drop_columns("group").to_pandas(), classes)
    peers = {"scikit-learn's encoder and predict": seconds(lambda: pipeline.predict(frame), 3)}
    yield Result("the same from a data frame with text", "s", seconds(lambda: rules.score(frame)), peers)


def _columns(ruleset, table):
    columns = {}
    for declared in ruleset.inputs:
        cells = table[declared.name]
        if declared.kind.ordered:
            values = cells.cast("float64").to_numpy()
        else:
            values = pc.index_in(cells, pa.array(declared.labels)).fill_null(-1).to_numpy()
        columns[declared.name] = Column(declared.name, declared.kind, values, declared.labels)
    return columns


def _matrix(columns):
    """In scikit-learn's own type, so that it has nothing to convert."""
    return np.column_stack([column.values for column in columns.values()]).astype(np.float32)
