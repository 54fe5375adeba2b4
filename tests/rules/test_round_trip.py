import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from dss.errors import RuleFileError
from dss.rules.conditions import Compare
from dss.rules.formatting import reformat
from dss.rules.model import Input, Rule, RuleSet, Target
from dss.rules.parser import _language, parse_ruleset
from dss.rules.printer import format_ruleset
from dss.rules.source import decode_source
from dss.rules.spelling import KEYWORDS
from dss.rules.values import Kind
from tests.rules.strategies import names, rulesets, texts


@pytest.fixture(scope="module")
def plain_lark():
    return Lark.open_from_package("dss_grammar", "rules.lark", parser="lalr", lexer="basic")


def tokens(text):
    return list(_language().scan(text, 0, len(text)))


@settings(max_examples=150)
@given(rulesets())
def test_printing_saving_and_parsing_changes_nothing(ruleset):
    text = format_ruleset(ruleset)
    parsed = parse_ruleset(decode_source(text.encode(), None))
    assert parsed == ruleset
    assert format_ruleset(parsed) == text


@settings(max_examples=400)
@given(names)
def test_any_name_can_also_be_its_own_label(name):
    labels = tuple(dict.fromkeys([name, "a", "A"]))
    rules = tuple(Rule(Compare(name, "=", label), label) for label in labels)
    ruleset = RuleSet(name, (Input(name, Kind.LABELS, labels),), Target("the target", Kind.LABELS, labels), rules)
    assert parse_ruleset(format_ruleset(ruleset).encode().decode()) == ruleset


@given(texts)
def test_text_in_a_comment_stays_a_comment(text):
    ruleset = parse_ruleset('RULESET "t" DECIDE x: {a} END')
    printed = format_ruleset(replace(ruleset, comments=(f"{text}\nIF TRUE THEN x = a{text}",)))
    parsed = parse_ruleset(printed.encode().decode())
    assert replace(parsed, comments=()) == ruleset
    assert format_ruleset(parsed) == printed


@settings(max_examples=150)
@given(rulesets(), st.integers(0, 10**6), st.sampled_from([0.03, 0.15, 0.9]))
def test_comments_survive_between_any_two_tokens(ruleset, seed, share):
    chance = random.Random(seed)
    pieces = []
    written = []
    for number, token in enumerate(tokens(format_ruleset(ruleset))):
        pieces.append(f"{token.text} ")
        if chance.random() < share:
            written.append(f"remark{number}")
            pieces.append(chance.choice(["", "\n", "\n\n", "\n      "]) + f"# {written[-1]}\n" + chance.choice("\n "))
    formatted = reformat("".join(pieces))
    assert sorted(re.findall(r"remark\d+", formatted)) == sorted(written)
    assert reformat(formatted) == formatted
    assert [token.text for token in tokens(formatted)] == [token.text for token in tokens(format_ruleset(ruleset))]


@settings(max_examples=40)
@given(ruleset=rulesets())
def test_the_scanner_agrees_with_larks_own_lexer(plain_lark, ruleset):
    text = format_ruleset(ruleset)
    expected = [(token.type, str(token), token.start_pos) for token in plain_lark.lex(text)]
    assert [(token.type, token.text, token.start) for token in tokens(text)] == expected
    assert plain_lark.parse(text).children


def test_the_printer_knows_the_grammars_keywords(plain_lark):
    assert {terminal.name for terminal in plain_lark.terminals if "i" in terminal.pattern.flags} == KEYWORDS


def test_a_sketch_reads_back_as_the_same_sketch():
    sketch = parse_ruleset("# About\n\n# Adults\nIF age > 17 THEN ok = yes\nELSE ok = no\n# Done")
    assert parse_ruleset(format_ruleset(sketch)) == sketch


def test_no_file_that_was_cut_off_parses(examples):
    text = (examples / "loans.rules").read_text().replace("housing", "endorsement").replace('"refer"', "ending")
    assert parse_ruleset(text).title
    for length in range(len(text.rstrip())):
        with pytest.raises(RuleFileError):
            parse_ruleset(text[:length])


@pytest.mark.parametrize("start", ["RULESET", "RULE minors"])
def test_a_damaged_file_is_refused_in_words_or_else_formats(examples, start):
    text = (examples / "loans.rules").read_text()
    text = text[text.index(start) :] if start == "RULESET" else text[text.index(start) : text.rindex("END")]
    words = re.findall(r'"[^"]*"|`[^`]*`|\s+|\w+|.', text)
    spares = [
        *words,
        *KEYWORDS,
        *"\"`'“\\#@-.…\0\ud800",
        "1e999",
        "2024-02-30",
        "2024-01-01T10:00",
        '"\\x"',
        "``",
        '""',
    ]
    spares += ["EVIDENCE {a: 1}", "EVIDENCE {}", "COST {refer: -1}", "`\\q`", '"\xa0a"', "# note\n"]
    chance = random.Random(1)
    problems = []
    for _ in range(600):
        damaged = list(words)
        for _ in range(chance.choice([1, 1, 2])):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randrange(3)] = chance.sample(sorted(spares), chance.randrange(2))
        try:
            formatted = reformat("".join(damaged))
        except RuleFileError as error:
            problems += error.problems
        else:
            assert reformat(formatted) == formatted
    assert len(problems) > 100
    for problem in problems:
        assert problem.line
        assert problem.hint
        assert not re.search(r"LPAR|RPAR|BRACE|SCALAR|STRING|STRAY|\$END|expected ,", problem.message)
