"""In each case, `^` stands where the error must point."""

import pytest

from dss.errors import RuleFileError
from dss.rules.parser import parse_ruleset

HEADER = """RULESET "t"
INPUT age: INTEGER 0..120
INPUT day: DATE
INPUT town: TEXT
INPUT housing: {"own", "rent", "Flat", "FLAT"}
DECIDE offer: {"approve", "decline"}
"""


def problems_of(text):
    with pytest.raises(RuleFileError) as raised:
        parse_ruleset(text, "f.rules")
    return raised.value.problems


def check(marked, words):
    before = marked[: marked.index("^")].split("\n")
    (problem,) = problems_of(marked.replace("^", ""))
    assert words in f"{problem.code}: {problem.message}. {problem.hint}"
    assert (problem.line, problem.column) == (len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("age ^== 1", "Write = instead"),
        ("age ^<> 1", "Write != instead"),
        ("age ^=> 1", "Write >= instead"),
        ("age ^≥ 1", "Write >= instead"),
        ("age > 1 ^&& age < 9", "Write AND instead"),
        ("housing = ^“own”", 'curly quotes are not used in rules. Use straight double quotes: "own"'),
        ("housing = ^'with parents'", '"with parents"'),
        ('housing = ^"own', "not closed"),
        ("housing = with ^parents", 'goes in double quotes: "with parents"'),
        ("housing = self^-built AND age > 1", 'goes in double quotes: "self-built"'),
        ("housing = 10^-20", 'goes in double quotes: "10-20"'),
        ("monthly ^income > 1", "goes in backticks: `monthly income`"),
        ("start ^date > 2024-01-01", "goes in backticks: `start date`"),
        ('age > 1 AND ^"my town" = x', "goes in backticks: `my town`"),
        ("age > 2^,500", "no separator"),
        ("age > 2^,5", "with a point"),
        ("age > 18 ^years", "no unit"),
        ("age > 50^k", "in full"),
        ("age > ^- 5", "minus sign"),
        ("age IN (1^..5)", "18 <= age <= 65"),
        ('town ^contains "x"', "only compared whole"),
        ("temp_^°C > 1", "goes in backticks"),
        ("age = ^12345678901234567890", "more digits than a number holds"),
        ("age NOT IN (1, ^9007199254740993)", "let age be TEXT"),
        ("age ^+ 1 > 2", "no arithmetic"),
        ("len^(town) > 2", "no functions"),
        ("^date > 2024-01-01", "date is a keyword. To use it as a name, write `date`"),
        ("housing = ^default", 'write "default"'),
        ("day > 01^/02/2024", "year-month-day"),
        ("65 ^> age > 18", "from low to high"),
        ("age > 18 AND ^< 65", "Name the input in each"),
        ('housing = "own" OR ^"rent"', "IN ("),
        ("age ^BETWEEN 1 AND 2", "18 <= age <= 65"),
        ("age IS ^NULL", "IS MISSING"),
        ('housing IN ^["own"]', "round brackets"),
        ('housing IN ("own" ^"rent")', "comma"),
        ("age^\u200b > 1", "U+200B ZERO WIDTH SPACE"),
        ("^agee > 1", "unknown-input: there is no input called agee. Did you mean age?"),
        ("^offer = approve", "what the rules decide"),
        ("housing = ^rnet", 'unknown-label: "rnet" is not a label of housing. Did you mean "rent"?'),
        ("housing = ^flat", '"Flat" or "FLAT"'),
        ("town = ^housing", "input-as-label"),
        ("town = ^`Rome`", 'Write "Rome"'),
        ('town = ^""', "town IS MISSING"),
        ('town = "New^\xa0York"', "hidden no-break space"),
        ('town = "C:^\\dir"', "bad-escape"),
        ("town = ^5", "double quotes"),
        ('^housing < "rent"', "not-ordered"),
        ("1 < ^town < 2", "not-ordered"),
        ('age > ^"18"', "Take away the quotes"),
        ("age > ^old", "takes a whole number"),
        ("age > ^2024-01-01", "wrong-type"),
        ("day > ^5", "takes a date"),
        ("day > ^2024-01-01T10:00", "time of day"),
        ("day > ^2023-02-29", "bad-date"),
        ("age > ^1e999", "too large"),
        ("^65 < age < 18", "empty-range"),
        ("^5 <= age < 5", "empty-range"),
        ("age IN (2, 500) OR age IN (^2,500)", "may be one number or several"),
        ("age IN (1, ^100,200)", "may be one number or several"),
    ],
)
def test_conditions(condition, words):
    check(f"{HEADER}IF {condition} THEN offer = approve\nEND", words)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("IF age > 1 ^offer = approve END", "expected AND, OR or THEN, but found offer. Put THEN before"),
        ("IF age > 1 ^THNE offer = approve END", "Did you mean THEN?"),
        ("IF (age > 1 ^THEN offer = approve END", 'expected AND, OR or ")", but found THEN. Close the bracket'),
        ("IF TRUE THEN approve ^END", "Name what is decided"),
        ("IF TRUE THEN offer = approve^;\nEND", "no mark at its end"),
        ("IF TRUE THEN offer = approve ^AND rate = 2 END", "one outcome"),
        ("IF TRUE THEN offer = approve BECAUSE ^it is so\nEND", '"it is so"'),
        ("IF TRUE THEN offer = approve^\n# note\n", "missing-end"),
        ("IF TRUE THEN offer = approve\n^OTHERWISE offer = decline END", "Write ELSE."),
        ("IF age >^", "the file ends where a value should follow"),
        ("END ^thanks", "only comments may follow END"),
        ("END\n^IF TRUE THEN offer = approve", "only comments may follow END"),
        ("ELSE offer = approve\n^IF TRUE THEN offer = decline END", "the ELSE on line 7"),
        ("ELSE offer = approve\n^ELSE offer = decline END", "the ELSE on line 7"),
        ("ELSE offer = approve\n^INPUT b: TEXT END", "Move it above"),
        ('^RULESET "again" END', "only once"),
        ("^DECIDE rate: NUMBER END", "already a DECIDE on line 6"),
        ("# note^\u2028ELSE offer = approve\nEND", "U+2028"),
        ("ELSE ^ofer = approve END", "Did you mean offer?"),
        ("ELSE offer = ^aprove END", 'Did you mean "approve"?'),
        ("RULE r: IF TRUE THEN offer = approve\nRULE ^r: IF TRUE THEN offer = approve END", "already on line 7"),
        ("IF TRUE THEN offer = approve RULE ^`#1`: IF TRUE THEN offer = approve END", "duplicate"),
        ("ELSE offer = approve EVIDENCE {^refer: 1} END", "unknown-label"),
        ("ELSE offer = approve EVIDENCE {approve: ^-1} END", "a weight cannot be negative"),
        ("ELSE offer = approve EVIDENCE {approve: 1, ^APPROVE: 1} END", "twice"),
        ("ELSE offer = approve EVIDENCE {approve: ^1e308, decline: 1e308} END", "too large"),
        ("COST {approve: ^-1} END", "a cost cannot be negative"),
        ("COST {^refer: 1} END", "unknown-label"),
        ("INPUT ^age: NUMBER END", "already on line 2"),
        ("INPUT b: {x, ^x} END", "twice"),
        ("INPUT b: {^} END", "at least one label"),
        ("INPUT b: ^int END", "Write INTEGER"),
        ("INPUT b: NUMBER 0^-120 END", "0..120"),
        ("INPUT b: NUMBER ^5..1 END", "empty-range"),
        ("INPUT b: INTEGER ^0.2..0.8 END", "empty-range"),
        ("INPUT b: NUMBER 0..1 DEFAULT ^2 END", "out-of-range"),
        ("INPUT b: INTEGER DEFAULT ^2.5 END", "whole number"),
        ("INPUT b: {x, ...} DEFAULT ^y END", "unknown-label"),
        ('TEST "t": GIVEN ^agee = 1 EXPECT invalid END', "Did you mean age?"),
        ('TEST "t": GIVEN age = 1, ^AGE = 2 EXPECT invalid END', "twice"),
        ('TEST "t": GIVEN age = ^200 EXPECT decided END', "write EXPECT invalid"),
        ('TEST "t": GIVEN age = 1 ^AND town = x EXPECT decided END', "commas"),
        ('TEST "t": EXPECT ^undetermind END', "Did you mean undetermined?"),
        ('TEST "t": EXPECT ^approve END', 'Did you mean offer = "approve"?'),
    ],
)
def test_statements(body, words):
    check(HEADER + body, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("^", "no-rules"),
        ("^# Only a comment", "no-rules"),
        ("^age,income,class\n1,2,good", "A rule file holds rules"),
        ("IF a > 1 THEN x = y ^END", "no RULESET"),
        ("IF a > 1 THEN x = y IF a = ^b THEN x = y", "takes a number"),
        ("IF a > 1 THEN x = y IF b = ^A THEN x = y", "input-as-label"),
        ("IF `a^\\q` > 1 THEN x = y", "bad-escape"),
        ("IF a > 1 THEN x = y IF a > 2 THEN ^z = y", "decides one thing"),
        ("INPUT age: NUMBER IF ^agee > 1 THEN x = y", "unknown-input"),
        ("IF a > 1 THEN ^a = 2", "both an input and what the rules decide"),
        ('RULESET "t" ^IF a > 1 THEN x = y END', "missing-decide"),
        ('RULESET "t" DECIDE x: ^TEXT END', "a set of labels, or NUMBER"),
        ('RULESET "t" DECIDE x: NUMBER COST {^a: 1} END', "Remove COST"),
        ('RULESET "t" DECIDE x: NUMBER ELSE x = ^high END', "takes a number"),
        ('RULESET "t" DECIDE x: NUMBER ELSE x = 1 EVIDENCE {^count: 1} END', "count, mean and sd"),
        ('RULESET "t" DECIDE x: NUMBER ELSE x = 1 EVIDENCE {count: 1, mean: 1, sd: ^-1} END', "negative"),
        ('RULESET "t" INPUT a: DATETIME DEFAULT ^0001-01-01T00:00+05:00 DECIDE x: NUMBER END', "bad-date"),
    ],
)
def test_files(text, words):
    check(text, words)


def test_all_type_errors_come_in_one_run():
    body = "IF agee > 1 AND housing IN (onw, rnet) THEN offer = aprove\nIF agee > 1 THEN offer = decline\nEND"
    problems = problems_of(HEADER + body)
    assert [(problem.line, problem.column) for problem in problems] == [(7, 4), (7, 29), (7, 34), (7, 53), (8, 4)]
    assert str(problems[-1]).split("\n") == [
        "f.rules:8:4: there is no input called agee",
        "    IF agee > 1 THEN offer = decline",
        "       ^",
        "  Did you mean age?",
    ]
