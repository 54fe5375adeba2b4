"""Each executable export, run by another program, beside the engine."""

import csv
import itertools
import math
import random
import unicodedata
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache
from pathlib import Path

import pytest

import dss
from dss.data.reading import read_dataset
from dss.rules.printer import format_name, format_ruleset, format_value
from tests.engine import generators
from tests.exports.runners import check

TEXTS = ["it's", 'a "b"', "c:\\new\\", "100%", "a_b", "x\ny", "*/", '"""', "${java.home}", "-- ?", "<&>", "{0}", "😀"]


def ruled(declarations, *conditions):
    """Rules that decide the number of the first condition that holds, or else 0."""
    rules = "\n".join(f"IF {condition} THEN y = {i}" for i, condition in enumerate(conditions, 1))
    return dss.parse(f'RULESET "t"\n{declarations}\nDECIDE y: NUMBER\n{rules}\nELSE y = 0\nEND')


def each(name, values):
    return [{name: value} for value in values]


@cache
def random_rules(count):
    return [dss.parse(format_ruleset(generators.random_ruleset(random.Random(seed)))) for seed in range(count)]


def random_cases(count):
    chance, cases = random.Random(0), []
    for i in range(count):
        case = {name: chance.choice(values) for name, values in generators.FILLINGS.items()}
        for declared, _, _ in generators.INPUTS:
            if chance.random() < (0, 0.15, 0.5)[i % 3]:
                gaps = [None] if declared.kind.ordered else [None, "", " \t"[: i % 2] + " "]
                case[declared.name] = chance.choice(gaps + [generators.NEW_LABEL] * 2 * declared.open)
        cases.append(case)
    return cases


def test_random_rules(runner):
    count = {"python": 150, "sqlite": 60, "spark": 2, "pmml": 15}.get(runner.dialect, 30)
    check(runner, random_rules(150)[:count], random_cases(120))


@cache
def learned_from(path):
    data = read_dataset(path).dataset
    columns = {
        column.name: [
            None if gap else float(value) if column.kind.ordered else column.labels[value]
            for value, gap in zip(column.values, column.missing(), strict=True)
        ]
        for column in data.inputs
    }
    cases = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return dss.learn(path, algorithm="cart" if data.target.kind.ordered else "c45"), cases[:: len(cases) // 60 + 1]


def test_rules_learned_from_real_tables(runner, corpus):
    paths = [corpus / "data" / f"{name}.arff" for name in ("uci/credit-a", "uci/labor", "uci-regression/autoMpg")]
    if runner.dialect == "spark":
        del paths[1:]
    if runner.dialect in ("sqlite", "python"):
        paths += sorted((corpus / "data" / "uci").glob("*.arff"))
    for rules, cases in map(learned_from, paths):
        (answers,) = check(runner, [rules], cases)
        # An unknown that is not on a case's path through the tree costs it nothing.
        assert all(a is not None for a, case in zip(answers, cases, strict=True) if rules.decide(case).rule)


def test_an_unknown_stops_at_a_policy_and_only_where_it_matters(runner, examples):
    steady = {"age": 41, "monthly income": 3200, "housing": "own", "flagged": "no"}
    expected = [
        (steady, "approve"),
        (steady | {"age": None}, None),
        (steady | {"flagged": None}, "approve"),
        (steady | {"housing": "rnet"}, None),
        (steady | {"housing": "  "}, None),
        (steady | {"housing": None, "age": 70}, "refer"),
        (steady | {"housing": "rnet", "monthly income": 500}, "decline"),
        ({"age": 17}, "decline"),
        (steady | {"age": 121}, None),
        (steady | {"age": 17.5}, None),
        (steady | {"age": 17, "flagged": "maybe"}, None),
        (steady | {"monthly income": math.inf}, None),
        (steady | {"monthly income": math.nan}, None),
        (steady | {"age": math.nan}, None),
        (steady | {"housing": " OWN ", "flagged": "False"}, "approve"),
    ]
    cases, answers = zip(*expected, strict=True)
    assert check(runner, [dss.load(examples / "loans.rules")], cases) == [list(answers)]


def test_the_edges_of_thresholds(runner):
    chance = random.Random(1)
    cuts = [-1e300, -2.5, 0.0, 1e-320, 1e-7, 0.1, 0.1 + 0.2, 2.0**53, 1e23, 1e300]
    cuts += [chance.uniform(0, 9) for _ in range(20)] + [round(chance.uniform(0, 1), 6) for _ in range(20)]
    rules = ruled("INPUT x: NUMBER", *(f"x {sign} {cut!r}" for cut in sorted(cuts) for sign in ("<", "<=")))
    values = [value for cut in cuts for value in (math.nextafter(cut, -math.inf), cut, math.nextafter(cut, math.inf))]
    (answers,) = check(runner, [rules], each("x", values))
    assert len(set(answers)) == 2 * len(cuts) + 1


def test_dates_and_instants(runner):
    instant = datetime(2024, 3, 31, 23, 59, 59, 999999, UTC)
    rules = ruled(
        "INPUT day: DATE INPUT at: DATETIME",
        "day > 2024-02-29",
        "at < 2024-04-01T06:59:59.999999+07:00",
        "at IN (2024-03-31T23:59:59.999999Z, 2020-01-01)",
    )
    zones = [UTC, timezone(timedelta(hours=-9, minutes=-30))]
    instants = [(instant + timedelta(microseconds=step)).astimezone(zone) for step in (-1, 0, 1) for zone in zones]
    cases = [{"day": day, "at": at} for day in (date(2024, 2, 29), date(2024, 3, 1), None) for at in [*instants, None]]
    (answers,) = check(runner, [rules], cases)
    assert set(answers) == {0, 1, 2, 3, None}


@pytest.mark.parametrize("kind", ["TEXT", "{%s, ...}"])
def test_spellings(runner, kind):
    words = ["Huế", "Straße", "Москва", "ΟΔΟΣ", "izmir", "İstanbul", "two words", "yes", "東京"]
    tests = [f'w = "{word}"' for word in words]
    rules = ruled(f"INPUT w: {kind.replace('%s', ', '.join(map(format_value, words)))}", "w IS MISSING", *tests)
    usual = [change(word) for word in words for change in (str, str.upper, str.lower, str.title, " {}  ".format)]
    usual += [unicodedata.normalize("NFD", word) for word in words]
    usual += ["TRUE", "", " ", None, "Hue", "Huệ", "Québec", "Köln", "Самара", "İzmir", "two  words", "京都", "%"]
    usual += ["Strasse", "Straßes", "Rast", "Оса", "Σοδος", "Huê", "HUÊ", "京東", "İnan"]
    if runner.dialect != "standard":
        usual += ["мОсКвА", "\tHuế\r\n", "yes\u00a0", "\t"]
    check(runner, [rules], each("w", usual))
    rare = [
        "Hu\u200bế",
        "\ufeffyes",
        "\u3000",
        "\x1cyes",
        "yeſ",
        "STRAẞE",
        "two\u00a0words",
        "Huê\u0301",
        "\t",
    ]
    check(runner, [rules], each("w", rare), exact=runner.dialect == "python")


def test_a_text_made_of_the_same_letters_is_another_text(runner):
    words = ["Hà Nội", "thành phố đà nẵng", "Ростов-на-Дону", "Weiße", "한국", "कमला", "é*[?"]
    rules = ruled("INPUT w: TEXT", *(f'w = "{word}"' for word in words))
    same = ["HÀ NỘI", "Thành phố Đà Nẵng", "ростов-на-Дону", "WEISSE", "한국", "कमला", "É*[?"]
    others = ["Hội An", "HÀ NÔI", "Hà Nọi", "Đà Nẵng", "Дон", "Weißes", "국한", "하구", "कलाम", "éa[b"]
    if runner.dialect in ("postgresql", "duckdb"):
        others += [unicodedata.normalize("NFD", text) for text in others]
    assert check(runner, [rules], each("w", same + others)) == [[*range(1, 8), *[0] * len(others)]]


def test_no_slip_in_a_text_gets_another_decision(runner):
    words, chance = ["Việt", "oﬃce", "Maße", "ᾴσ", "Kiş", "한국", "a b", "Да", "არა"], random.Random(2)
    rules = ruled("INPUT w: TEXT", "w IS MISSING", *(f'w = "{word}"' for word in words))
    changes = [str, str, str.upper, str.casefold, lambda char: unicodedata.normalize("NFD", char)[::-1]]
    changes += [lambda char: char + chance.choice("\u200b\u00ad\u2003\n e"), lambda char: char.replace("K", "\u212a")]
    texts = ["".join(chance.choice(changes)(char) for char in chance.choice(words)) for _ in range(600)]
    (answers,) = check(runner, [rules], each("w", texts), exact=runner.dialect == "python")
    assert set(answers) >= {0, *range(2, len(words) + 2)}


def test_labels_that_differ_only_in_case(runner):
    rules = ruled('INPUT w: {"ab", "AB", "cd"}', 'w = "ab"', 'w = "AB"')
    assert check(runner, [rules], each("w", ["ab", " AB", "Ab", "CD", "áb"])) == [[1, 2, None, 0, None]]


def test_awkward_names_and_labels(runner):
    names = [text for text in [*TEXTS, "select", "a.b", "`"] if text not in ("${java.home}", "😀")]
    labels = ", ".join(map(format_value, TEXTS))
    inputs = "".join(
        f"INPUT {format_name(name)}: {'TEXT' if i % 2 else f'{{{labels}}}'}\n" for i, name in enumerate(names)
    )
    lines = [
        f"RULE {format_name(text)}: IF {format_name(name)} IN ({quoted}, {format_value(TEXTS[-1])})"
        f" THEN y = {quoted} BECAUSE {quoted}"
        for name, text in zip(names, TEXTS[:-1], strict=False)
        for quoted in [format_value(text)]
    ]
    rules = dss.parse(f'RULESET "*/ \\n \\\\"\n{inputs}DECIDE y: {{{labels}}}\n' + "\n".join(lines) + "\nEND")
    (answers,) = check(runner, [rules], [dict.fromkeys(names, text) for text in TEXTS])
    assert answers == [*TEXTS[:-1], TEXTS[0]]


def test_rules_learned_from_awkward_names(runner):
    with (Path(__file__).parents[1] / "data/faults/03-awkward-names.csv").open() as stream:
        cases = [row | {"size, cm": float(row["size, cm"])} for row in csv.DictReader(stream)]
    names = list(cases[0])[:-1]
    tables = [[{name: case[name], "result": case["result"]} for case in cases] for name in names]
    answers = check(runner, [dss.learn(table, algorithm="id3") for table in tables], cases)
    assert answers == [[case["result"] for case in cases]] * len(names)


def test_sketches_and_files_with_next_to_nothing(runner):
    texts = ["if (Age > 35) and (job = clerk) then c = good else c = bad", "IF TRUE THEN c = a"]
    texts += ['RULESET "none" DECIDE c: {"a"} END', 'RULESET "else" DECIDE c: NUMBER ELSE c = -0.1 END']
    cases = [{"Age": 40, "job": "Clerk"}, {"Age": 40, "job": "cook"}]
    assert check(runner, [*map(dss.parse, texts)], cases) == [["good", "bad"], ["a", "a"], [None, None], [-0.1, -0.1]]


def test_long_and_deep_conditions(runner):
    deep = "x > 0"
    for level in range(20):
        deep = f"x {'<' if level % 2 else '>'} {100 + level} {'AND' if level % 2 else 'OR'} ({deep})"
    long = " OR ".join(f"x = {n}" for n in range(1000, 2200))
    assert check(runner, [ruled("INPUT x: NUMBER", deep, long)], each("x", [1, 2199, 2200])) == [[1, 2, 0]]


@cache
def many_rules():
    boxes = itertools.product(range(100), repeat=2)
    lines = "\n".join(f"IF a = {a} AND b = {b} THEN y = {a * b}" for a, b in boxes)
    return dss.parse(f'RULESET "many" INPUT a: INTEGER INPUT b: INTEGER DECIDE y: NUMBER\n{lines}\nEND')


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "python"])
def test_ten_thousand_rules(name, request):
    cases = [{"a": 99, "b": 98}, {"a": 1, "b": None}, {"a": 100, "b": 0}]
    assert check(request.getfixturevalue(name), [many_rules()], cases) == [[9702, None, None]]


def test_the_header_s_marks_for_a_gap_are_unknowns(runner):
    declarations = 'INPUT n: NUMBER INPUT m: NUMBER DEFAULT 5 INPUT k: {"a", "b", ...} INPUT t: TEXT'
    conditions = "n < 0", "n IS MISSING AND m > 1", "k IS NOT MISSING AND m < 0", 't != "x"'
    marked = '# Table read with {"missing": ["-999", "NA"]}\n'
    files = [dss.parse(marked + ruled(declarations, *conditions[start:]).text) for start in range(4)]
    columns = {"n": (-999.0, -1.0, 1.0), "m": (-999.0, -1.0), "k": ("a", "NA"), "t": ("x", "NA", "y")}
    check(runner, files, [dict(zip(columns, row, strict=True)) for row in itertools.product(*columns.values())])
