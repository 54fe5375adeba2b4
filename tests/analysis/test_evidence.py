import subprocess
import sys
from random import Random

import numpy as np
import pytest

import dss
from dss.analysis.evidence import with_evidence
from dss.data.dataset import Column, Dataset
from dss.engine import table
from dss.engine.splits import weight_of
from dss.rules.model import Spread
from tests.engine.brute_force import first_rules
from tests.engine.generators import CLASSES, as_columns, random_case, random_ruleset

LIST = """RULESET "list" INPUT x: NUMBER INPUT z: NUMBER DECIDE y: {"A", "B", "C"}
IF x > 5 THEN y = "A" %s
IF z > 5 THEN y = "B" %s
ELSE y = "C" %s
END"""


def dataset(ruleset, cases, targets, weights=None):
    kind, labels = ruleset.target.kind, ruleset.target.labels
    target = Column("y", kind, np.array(targets, np.int32 if labels else float), labels)
    weights = np.array(weights or [1] * len(cases), float)
    return Dataset("cases", tuple(as_columns(ruleset, cases).values()), target, weights, ())


@pytest.mark.parametrize("small_batch", [0, 10**9], ids=["compiled", "plain"])
def test_a_row_goes_to_the_rule_that_decides_it_and_no_weight_is_lost(small_batch, monkeypatch):
    monkeypatch.setattr(table, "ROWS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(table, "SMALL_BATCH", small_batch)
    for seed in range(150):
        random = Random(seed)
        ruleset = random_ruleset(random)
        cases = [random_case(random, ruleset) for _ in range(12)]
        reached = [first_rules(ruleset, case) - {None} for case in cases]
        targets, weights = [random.randrange(3) for _ in cases], [random.randint(1, 4) for _ in cases]
        data = dataset(ruleset, cases, targets, weights)

        counted = with_evidence(ruleset, data).rules
        assert all(rule.learned for rule in counted)
        covered = sum(weight for weight, rules in zip(weights, reached, strict=True) if rules)
        assert sum(weight_of(rule.evidence) for rule in counted) == pytest.approx(covered, abs=0.01), seed

        sure = [row for row, rules in enumerate(reached) if len(rules) == 1]
        for position, rule in enumerate(with_evidence(ruleset, data.take(np.array(sure, int))).rules):
            own = [targets[row] for row in sure if reached[row] == {position} for _ in range(weights[row])]
            if ruleset.target.labels or not own:
                assert rule.evidence == {CLASSES[code]: own.count(code) for code in set(own)}, seed
            else:
                assert isinstance(rule.evidence, Spread)
                found = [rule.evidence.count, rule.evidence.mean, rule.evidence.sd]
                assert found == pytest.approx([len(own), np.mean(own), np.std(own)], abs=1e-3), seed


@pytest.mark.parametrize(
    ("before", "share"), [(("", "", ""), 0.75), (('EVIDENCE {"A": 1}', 'EVIDENCE {"B": 4}', "EVIDENCE {}"), 0.2)]
)
def test_a_row_in_doubt_is_shared_by_the_evidence_or_else_by_the_sure_rows(before, share):
    ruleset = dss.parse(LIST % before).ruleset
    data = dataset(ruleset, [{"x": 9}, {"x": 1, "z": 9}, {"x": 1, "z": 1}, {"z": 9}], [0, 1, 2, 2], [3, 1, 7, 1])
    assert [rule.evidence for rule in with_evidence(ruleset, data).rules] == [
        {"A": 3, "C": share},
        {"B": 1, "C": 1 - share},
        {"C": 7},
    ]


def test_a_table_with_no_rows_gives_empty_evidence():
    ruleset = dss.parse(LIST % ("", "", "")).ruleset
    assert [rule.evidence for rule in with_evidence(ruleset, dataset(ruleset, [], [])).rules] == [{}] * 3


def test_a_small_table_needs_no_numba(examples):
    script = (
        "import sys, dss; from dss.analysis.evidence import with_evidence; from dss.data.reading import read_dataset;"
        "with_evidence(dss.learn(sys.argv[1]).ruleset, read_dataset(sys.argv[1]).dataset);"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, examples / "play-tennis.txt"], check=True)
