import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest

from dss.rules.conditions import ALWAYS, And, Between, Compare, Member, Missing, Not, Or
from dss.rules.model import Input, RuleTest, Spread, Target
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_evidence
from dss.rules.values import Kind

HEADER = """RULESET "t"
INPUT age: INTEGER 0..120
INPUT order: NUMBER
INPUT day: DATE
INPUT at: DATETIME
INPUT town: TEXT
INPUT windy: {"TRUE", "FALSE"}
INPUT doors: {"2", "4", "Many", "many", ...}
INPUT Trời: {Nắng, हिन्दी}
DECIDE play: {"yes", "no"}
"""
A, B, C = (Compare("age", "=", number) for number in (1.0, 2.0, 3.0))


def parse_body(body):
    return parse_ruleset(f"{HEADER}{body}\nEND")


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("TRUE", ALWAYS),
        ("AGE>=18", Compare("age", ">=", 18.0)),
        ("age < 17.5", Compare("age", "<", 17.5)),
        ("order != -1.5e3", Compare("order", "!=", -1500.0)),
        ("-.5 < order <= +2", Between("order", -0.5, 2.0, False, True)),
        ("3 <= age <= 3", Between("age", 3.0, 3.0, True, True)),
        ("day > 2024-02-29", Compare("day", ">", date(2024, 2, 29))),
        ('day = "2024-02-29"', Compare("day", "=", date(2024, 2, 29))),
        ("at < 2024-01-01", Compare("at", "<", datetime(2024, 1, 1, tzinfo=UTC))),
        ("at < 2024-01-01 10:30", Compare("at", "<", datetime(2024, 1, 1, 10, 30, tzinfo=UTC))),
        ("at < 2024-01-01T07:00:00+07:00", Compare("at", "<", datetime(2024, 1, 1, tzinfo=UTC))),
        ('town = " Hà\\u0020Nội # 1 "', Compare("town", "=", "Hà Nội # 1")),
        ("windy = true", Compare("windy", "=", "TRUE")),
        ("windy != False", Compare("windy", "!=", "FALSE")),
        ("doors not in (2, Many, many,)", Member("doors", ("2", "Many", "many"), True)),
        ("order IN (200,404)", Member("order", (200.0, 404.0))),
        ("order IN (1,2,300)", Member("order", (1.0, 2.0, 300.0))),
        ("Tro\u031b\u0300i = Na\u0306\u0301ng", Compare("Trời", "=", "Nắng")),
        ("`trời` = हिन्दी", Compare("Trời", "=", "हिन्दी")),
        ("town IS MISSING", Missing("town")),
        ("town is not missing", Missing("town", True)),
        ("age = 1 OR NOT age = 2 AND age = 3", Or((A, And((Not(B), C))))),
        ("NOT (age = 1 OR age = 2) AND ((age = 3))", And((Not(Or((A, B))), C))),
    ],
)
def test_conditions(text, condition):
    (rule,) = parse_body(f"if {text} then PLAY = Yes").rules
    assert repr(rule.condition) == repr(condition)
    assert rule.outcome == "yes"


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ("INTEGER 0..120 FIXED", Input("a", Kind.INTEGER, low=0, high=120, fixed=True)),
        ("number -1.5..-0.5 default -1 fixed", Input("a", Kind.NUMBER, low=-1.5, high=-0.5, fixed=True, default=-1)),
        ("NUMBER 0..", Input("a", Kind.NUMBER, low=0)),
        ("NUMBER ..5", Input("a", Kind.NUMBER, high=5)),
        ("DATE DEFAULT 2024-01-01", Input("a", Kind.DATE, default=date(2024, 1, 1))),
        ("{1, b, true,} DEFAULT B", Input("a", Kind.LABELS, ("1", "b", "true"), default="b")),
        ("{...}", Input("a", Kind.LABELS, open=True)),
    ],
)
def test_declarations(text, declared):
    assert parse_ruleset(f'RULESET "t" INPUT a: {text} DECIDE x: {{y}} END').inputs == (declared,)


def test_a_target_may_be_open_and_have_costs():
    ruleset = parse_ruleset('RULESET "t" DECIDE x: {y, n, ...} COST {N: 5} ELSE x = y EVIDENCE {} END')
    assert ruleset.target == Target("x", Kind.LABELS, ("y", "n"), {"n": 5}, open=True)
    assert ruleset.rules[0].otherwise
    assert ruleset.rules[0].evidence == {}


def test_a_numeric_target_has_a_spread_for_evidence():
    text = 'RULESET "t" DECIDE x: NUMBER IF TRUE THEN x = -2 EVIDENCE {"sd": 1, count: 4.5, mean: -2} @ABC123 END'
    (rule,) = parse_ruleset(text).rules
    assert (rule.outcome, rule.evidence, rule.tag) == (-2.0, Spread(4.5, -2, 1), "abc123")


def test_a_test_may_give_what_a_caller_may():
    ruleset = parse_body("""
        TEST "bad": GIVEN age = 200, order = "abc", day = 2024-02-30, windy = 7 EXPECT Invalid
        TEST "new": GIVEN doors = "six", age = "" EXPECT play = NO
        TEST "nothing": EXPECT undetermined""")
    assert ruleset.tests == (
        RuleTest("bad", {"age": 200.0, "order": "abc", "day": "2024-02-30", "windy": "7"}, status="invalid"),
        RuleTest("new", {"doors": "six", "age": ""}, outcome="no"),
        RuleTest("nothing", {}, status="undetermined"),
    )


def test_a_sketch_takes_its_types_from_its_constants():
    sketch = parse_ruleset("""
        IF (Age > 35) AND job IN (clerk, "2") AND note IS MISSING THEN class = good
        IF age < 20 AND day > 2024-01-01 AND at > 2024-01-01 AND at < 2024-01-02T10:00Z THEN Class = Good
        ELSE class = 0""")
    assert sketch.title is None
    kinds = {declared.name: declared.kind for declared in sketch.inputs}
    assert kinds == {"Age": "NUMBER", "job": "TEXT", "note": "TEXT", "day": "DATE", "at": "DATETIME"}
    assert sketch.target == Target("class", Kind.LABELS, ("good", "0"))
    assert [rule.outcome for rule in sketch.rules] == ["good", "good", "0"]


@pytest.mark.parametrize(
    ("evidence", "kind"),
    [("", "NUMBER"), ("EVIDENCE {count: 1, mean: 1, sd: 0}", "NUMBER"), ("EVIDENCE {0: 1, 1: 9}", "LABELS")],
)
def test_a_sketch_with_numeric_outcomes_decides_a_number(evidence, kind):
    assert parse_ruleset(f"IF a > 1 THEN x = 1 {evidence}").target.kind == kind


def test_statements_know_their_place():
    text = HEADER + "\n# Above\nRULE r:\n  IF age<1 THEN play = no EVIDENCE {no:1} @abc # Behind\nELSE play = yes\nEND"
    ruleset = parse_ruleset(text)
    statements = [ruleset.header, ruleset.inputs[1], ruleset.target, *ruleset.rules, ruleset.end]
    assert [statement.line for statement in statements] == [1, 3, 10, 13, 15, 16]
    assert text[slice(*ruleset.rules[1].span)] == "ELSE play = yes"
    start, end = ruleset.rules[0].evidence_span
    recounted = text[:start] + format_evidence({"no": 2.5}, "def") + text[end:]
    assert recounted == text.replace("{no:1} @abc", '{"no": 2.5} @def')


def test_threads_parse_side_by_side():
    texts = ["\n".join(f"# {n}\nIF a{n} > {i} THEN x = y{n}" for i in range(300)) for n in range(8)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(parse_ruleset, texts))
    finally:
        sys.setswitchinterval(interval)
    assert together == [parse_ruleset(text) for text in texts]


def run_python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_printing_and_decoding_do_not_load_lark():
    assert run_python("import sys, dss.rules.printer, dss.rules.source; print('lark' in sys.modules)") == "False"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")
class TestTheCacheOfTables:
    PARSE = "from dss.rules.parser import parse_ruleset; print(len(parse_ruleset('IF a > 1 THEN x = y').rules))"

    def test_is_private_and_spares_the_next_run(self, tmp_path):
        assert run_python(self.PARSE, XDG_CACHE_HOME=str(tmp_path)) == "1"
        (tables,) = (tmp_path / "dss/grammar").iterdir()
        assert tables.parent.stat().st_mode & 0o777 == 0o700
        without_compiler = f"import lark.lark; lark.lark.load_grammar = None; {self.PARSE}"
        assert run_python(without_compiler, XDG_CACHE_HOME=str(tmp_path)) == "1"
        tables.write_bytes(tables.read_bytes()[:500])
        assert run_python(self.PARSE, XDG_CACHE_HOME=str(tmp_path)) == "1"

    def test_is_not_kept_where_others_can_write(self, tmp_path):
        folder = tmp_path / "dss/grammar"
        folder.mkdir(parents=True)
        folder.chmod(0o777)
        assert run_python(self.PARSE, XDG_CACHE_HOME=str(tmp_path)) == "1"
        assert not list(folder.iterdir())

    def test_is_not_needed(self, tmp_path):
        (tmp_path / "file").touch()
        assert run_python(self.PARSE, XDG_CACHE_HOME=str(tmp_path / "file")) == "1"
