import random
import re

import pytest

import dss
from dss.rules.completion import complete
from dss.rules.typecheck import STATUSES
from dss.service.jobs import lines
from dss.service.live.reconcile import State
from dss.service.schemas import glossary
from tests.service.support import ADMIN, broken, edit, eventually, version

BANDS = "/v1/rulesets/bands"
HEAD = """RULESET "All"
INPUT age: INTEGER 0..120
INPUT `thời tiết`: {"nắng", "say \\"hi\\"", ...}
INPUT `end`: DATE DEFAULT 2020-01-01
INPUT seen: DATETIME
INPUT note: TEXT
DECIDE `the offer`: {"yes", "no"}
"""
INPUTS = ["age", "`thời tiết`", "`end`", "seen", "note"]
LABELS = ['"nắng"', '"say \\"hi\\""']


@pytest.mark.parametrize(
    ("typed", "replaced", "words"),
    [
        ("IF |", "", INPUTS),
        ("IF age < 3 AND `th| THEN", "`th", INPUTS),
        ("IF a|ge < 3", "age", INPUTS),
        ("IF `thời tiết` = |", "", LABELS),
        ('IF `THỜI TIẾT` NOT IN ("nắng",\n  "s|', '"s', LABELS),
        ('IF `thời tiết` = "n|ắng" THEN', '"nắng"', LABELS),
        ('IF `thời tiết` = "| THEN `the offer` = "yes"', '"', LABELS),
        ('IF `thời tiết` = "nắng" AND age > |', "", []),
        ("IF broken broken\nIF age < 3 THEN |", "", ["`the offer`"]),
        ("ELSE `the offer` = |", "", ['"yes"', '"no"']),
        ('TEST "t": EXPECT |', "", ["`the offer`", *STATUSES]),
        ("IF # a|", "", []),
        ("RULE a|", "a", []),
    ],
)
def test_completion_offers_what_fits_quoted_as_it_must_be(typed, replaced, words):
    text = HEAD + typed
    start, end, options = complete(text.replace("|", ""), text.index("|"))
    assert text.replace("|", "")[start:end] == replaced
    assert [option.text for option in options if option.kind != "keyword"] == words


def test_completion_never_fails_on_a_cut_or_damaged_text(examples):
    text, chance = (examples / "loans.rules").read_text(), random.Random(1)
    for place in range(0, len(text), 3):
        cut = chance.randrange(len(text))
        for each in (text, text[:place], text[:cut] + chance.choice('"`#({') + text[cut:]):
            start, end, _ = complete(each, place)
            assert start <= place <= end


def test_completion_counts_columns_in_code_points(start):
    answer = start().post(f"{BANDS}/complete?line=8&column=20", HEAD + 'IF note = "🙂" AND ag\nEND').json
    assert (answer["start"], answer["end"]) == (19, 21)
    assert {"text": "age", "kind": "input", "detail": "integer"} in answer["options"]


def edited(chance, base, span):
    new = list(base)
    for at in sorted(chance.sample(span, 3), reverse=True):
        new[at : at + chance.randrange(2)] = [f"new {chance.random()}" for _ in range(chance.randrange(3))]
    return new


@pytest.mark.parametrize("seed", range(30))
def test_changed_lines_lead_from_one_text_to_the_other_and_a_merge_loses_none(seed):
    chance, base = random.Random(seed), [f"IF {n}" for n in range(20)]
    mine, theirs = edited(chance, base, range(9)), edited(chance, base, range(11, 20) if seed % 2 else range(20))
    found = list(lines.changed_lines("\n".join(base), "\n".join(mine)))
    for side, text in (("old", base), ("new", mine)):
        numbers = [line[side] for line in found if line[side]]
        assert numbers == sorted(set(numbers))
        assert all(text[line[side] - 1] == line["text"] for line in found if line[side])
    assert {line["text"] for line in found if None in line.values()} == {*base} ^ {*mine}

    merged, clashes = lines.merge(*("\n".join(each) for each in (base, mine, theirs)))
    assert {*mine, *theirs} - {*base} <= {*merged.split("\n")}
    assert merged.count("<<<<<<<") == clashes
    if seed % 2:
        assert merged.split("\n") == mine[: mine.index("IF 10")] + theirs[theirs.index("IF 10") :]


def rule_lines(rules):
    return "\n".join(f"IF {first}\n  AND b\n  AND {last}\n  THEN {outcome}\n" for first, last, outcome in rules)


def test_a_merge_never_moves_an_edit_to_a_rule_that_looks_alike():
    chance, clean = random.Random(1), 0
    for _ in range(500):
        base = [(chance.choice("pq"), f"c{n}", chance.choice("xy")) for n in range(5)]
        gone, changed = chance.randrange(5), chance.randrange(5)
        theirs = [list(rule) for rule in base]
        theirs[changed][chance.choice([0, 2])] = "new"
        merged, clashes = lines.merge(*map(rule_lines, (base, base[:gone] + base[gone + 1 :], theirs)))
        clean += not clashes
        assert clashes or (gone != changed and merged == rule_lines(theirs[:gone] + theirs[gone + 1 :]))
    assert clean > 250


def test_many_small_edits_never_reach_the_matcher_together(monkeypatch):
    sizes, matcher = [], lines.SequenceMatcher
    monkeypatch.setattr(lines, "SequenceMatcher", lambda _, old, new: sizes.append(len(old)) or matcher(_, old, new))
    old, new = (rule_lines((n, n, n + shift) for n in range(200)).split("\n") for shift in (0, 0.5))
    assert (len(lines.edits(old, new)), max(sizes)) == (200, 1)


def test_a_merge_joins_an_edit_with_what_went_live(start):
    service = start()
    service.put(edit(0).replace("0..120", "0..130"), version(0))
    merged = service.post(f"{BANDS}/merge?base={version(0)}", edit(0).replace("30", "35")).json
    assert (merged["clashes"], merged["text"]) == (0, edit(0).replace("30", "35").replace("0..120", "0..130"))
    assert service.put(merged["text"], merged["base"]).status == 200
    clashing = service.post(f"{BANDS}/merge?base={version(0)}", edit(0).replace("30", "40")).json
    assert clashing["clashes"] == 1
    assert service.put(clashing["text"], clashing["base"]).status == 422
    changed = service.post(f"{BANDS}/diff/lines?old={version(0)}").json
    assert (changed["added"], changed["removed"], changed["more"]) == (3, 3, 0)


@pytest.mark.parametrize(
    ("case", "written"),
    [
        ({"age": "7", "end": "2021-02-03"}, 'GIVEN age = 7, `end` = 2021-02-03 EXPECT `the offer` = "no"'),
        ({"seen": "2021-02-03T10:00+02:00", "note": 'a"\nEND'}, 'seen = 2021-02-03T08:00:00Z, note = "a\\"\\nEND"'),
        ({"thời tiết": "mưa", "age": ""}, 'GIVEN `thời tiết` = "mưa" EXPECT undetermined'),
        ({"seen": "9999-12-31T23:59:59.999999"}, "seen = 9999-12-31T23:59:59.999999Z"),
        ({}, ": EXPECT undetermined"),
    ],
)
def test_a_case_becomes_a_test_that_passes(start, case, written):
    service = start()
    service.put(HEAD + 'IF age < 18 THEN `the offer` = "no"\nELSE `the offer` = "yes" END', name="all")
    tested = service.post("/v1/rulesets/all/tests", {"title": 'a "case"', "input": case}).json
    assert written in tested["test"]
    assert service.put(tested["text"], tested["base"], name="all").status == 200
    assert dss.parse(tested["text"]).ruleset.tests[0].title == 'a "case"'


def test_rules_are_listed_with_their_evidence(start, examples):
    service, text = start(), dss.learn(examples / "play-tennis.txt").text
    first, *rest = service.post(f"{BANDS}/rules", text.replace('Outlook = "Sunny"', 'Outlook != "Rain"', 1)).json[
        "rules"
    ]
    assert (first["kind"], first["cases"], first["evidence"]) == ("edited", None, None)
    assert {(rule["kind"], rule["accuracy"]) for rule in rest} == {("learned", 1)}
    [only] = service.get(f"{BANDS}/rules?rule=old_0").json["rules"]
    assert (only["line"], only["condition"], only["kind"]) == (6, "age >= 30", "policy")


def test_the_language_covers_every_status_state_and_word(start):
    assert (set(glossary.STATUSES), set(glossary.STATES)) == (set(STATUSES), set(State))
    language = start().get("/v1/language").json
    words = re.findall("|".join(language["tokens"].values()), 'IF `a b` > -1.5 THEN c = "#" # d')
    assert words == ["IF", "`a b`", "-1.5", "THEN", "c", '"#"', "# d"]


def test_a_rejected_file_can_be_read_by_the_admin(start, file):
    service = start()
    file.write_text(broken(1))
    eventually(lambda: service.listed()["state"] == "rejected")
    assert service.get(f"{BANDS}/file", ADMIN).text == broken(1)
    assert service.get("/v1/rulesets/other/file", ADMIN).json["code"] == "no-file"
