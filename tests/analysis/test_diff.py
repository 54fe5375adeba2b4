import json
from contextlib import closing

import pytest

import dss
from dss.analysis.diff import diff, search
from dss.service.live.folder import Folder
from dss.service.live.home import Home
from dss.store.decisions import DecisionLog

ADULTS = "IF age >= 18 THEN y = p ELSE y = q"
OLDER = "IF age >= 21 THEN y = p ELSE y = q"


def compare(old, new, **more):
    return diff(dss.parse(old).engine, dss.parse(new).engine, **more)


def test_a_moved_threshold_is_one_region():
    assert compare(ADULTS, OLDER).to_dict()["changes"] == [
        {
            "when": "18 <= age < 21",
            "old": "p",
            "new": "q",
            "example": {"age": 20},
            "old_status": "decided",
            "new_status": "decided",
        }
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ADULTS, "IF NOT AGE < 18 THEN z = p IF age < 18 THEN z = q"),
        (f"INPUT age: INTEGER {ADULTS}", "INPUT age: INTEGER FIXED IF age > 17 THEN y = p ELSE y = q"),
        ("INPUT a: {u, v} IF a = u THEN y = p ELSE y = q", "INPUT a: {V, U} IF a = V THEN y = q ELSE y = p"),
        ('IF a = "Huế" THEN y = p', 'IF a IN ("HUẾ", "x") AND a != "x" THEN y = p'),
        (f"INPUT age: NUMBER INPUT a: {{u, ...}} {ADULTS}", f"INPUT a: {{v, ...}} INPUT age: NUMBER {ADULTS}"),
    ],
)
def test_other_words_for_the_same_rules_are_equivalent(old, new):
    assert not compare(old, new).differs


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("INPUT a: NUMBER", "INPUT a: NUMBER INPUT b: TEXT"),
        ("INPUT a: NUMBER", "INPUT a: INTEGER"),
        ("INPUT a: NUMBER", "INPUT a: NUMBER 0.."),
        ("INPUT a: NUMBER", "INPUT a: TEXT"),
        ("INPUT a: NUMBER", "INPUT a: DATE"),
        ("INPUT a: INTEGER 1..2", 'INPUT a: {"1", "3"}'),
        ("INPUT a: DATE", "INPUT a: DATETIME"),
        ("INPUT a: {u}", "INPUT a: {u, ...}"),
        ("INPUT a: {u}", "INPUT a: {u, v}"),
        ("INPUT a: {u}", "INPUT a: TEXT"),
        ("INPUT a: {...}", "INPUT a: NUMBER"),
    ],
)
def test_a_case_that_only_one_file_accepts_is_shown(old, new):
    files = [dss.parse(f"{inputs} IF TRUE THEN y = p") for inputs in (old, new)]
    for first, second in (files, files[::-1]):
        difference = diff(first.engine, second.engine)
        assert not difference.equivalent
        example = next(each.example for each in difference.changes + difference.declarations if each.example)
        assert {first.decide(example).status, second.decide(example).status} == {"decided", "invalid"}


def test_a_label_is_not_the_number_that_it_spells():
    (change,) = compare('DECIDE y: {"1"} IF a > 0 THEN y = "1"', "IF a > 0 THEN y = 1").changes
    assert (change.old, change.new) == ("1", 1.0)


@pytest.mark.parametrize(
    ("new", "code"),
    [
        (f"INPUT age: NUMBER DEFAULT 30 {ADULTS}", "default-changed"),
        (f"IF age IS MISSING THEN y = q {ADULTS}", "missing-changed"),
    ],
)
def test_a_change_for_unknowns_alone_is_a_difference(new, code):
    difference = compare(ADULTS, new)
    assert (difference.equivalent, difference.differs) == (True, True)
    (note,) = difference.unknowns
    assert note.code == code
    assert dss.parse(ADULTS).decide(note.example).decision is None
    assert dss.parse(new).decide(note.example).decision is not None


def test_rules_that_lose_their_evidence_lose_their_estimates(examples):
    learned = dss.learn(examples / "play-tennis.txt")
    bare = dss.parse("\n".join(line for line in learned.text.splitlines() if "EVIDENCE" not in line))
    difference = diff(learned.engine, bare.engine)
    (note,) = difference.unknowns
    assert difference.equivalent
    assert (learned.decide(note.example).status, bare.decide(note.example).status) == ("estimated", "undetermined")


def test_a_policy_that_changes_no_outcome_can_still_change_an_answer(examples):
    learned = dss.learn(examples / "play-tennis.txt")
    policy = f'IF Outlook = "Overcast" THEN `{learned.ruleset.target.name}` = "Yes"\nRULE r1:'
    header = "INPUT a: {u, v, ...} INPUT b: NUMBER"
    guarded = [f"{header} IF b > 0 {guard} THEN y = p ELSE y = q" for guard in ("", "AND a IN (u, v)")]
    for old, new in ((learned.text, learned.text.replace("RULE r1:", policy)), guarded):
        difference = compare(old, new)
        (note,) = difference.unknowns
        assert (difference.equivalent, note.code) == (True, "policies-changed")
        assert dss.parse(old).decide(note.example).decision is not None
        assert dss.parse(new).decide(note.example).status == "undetermined"


def test_rows_that_flip_with_accuracy_and_cost():
    header = "DECIDE y: {p, q} COST {q: 5}\n"
    data = b"age,y\n10,q\n19,q\n20,p\n20,q\n40,p\n,p\n19,\n"
    rows = compare(header + ADULTS, header + OLDER, data=data).to_dict()["data"]
    assert (rows["rows"], rows["flipped"], [flip["row"] for flip in rows["flips"]]) == (7, 4, [2, 3, 4, 7])
    assert rows["transitions"] == [{"old": "p", "new": "q", "count": 4}]
    assert rows["accuracy"] == pytest.approx({"old": 3 / 6, "new": 4 / 6})
    assert rows["cost"] == {"old": 11, "new": 2}


def test_rows_without_answers_without_rows_and_with_numbers():
    rows = compare(ADULTS, OLDER, data=b"age\n19\n50\n").data
    assert (rows.flipped, rows.measures, len(rows.notices)) == (1, {}, 1)
    assert compare(ADULTS, OLDER, data=b"age,y\n").data.cases == 0
    rows = compare("IF a > 0 THEN y = 1", "IF a > 0 THEN y = 3 ELSE y = 0", data=b"a,y\n1,3\n-1,0\n").data
    assert (dict(rows.counts), rows.measures["mae"]) == ({(1, 3): 1, (None, 0): 1}, (2, 0))


def test_many_changes_are_counted_and_a_limit_is_owned_up_to(monkeypatch):
    old, new = ("\n".join(f"IF a = {i} THEN y = {i + step}" for i in range(200)) for step in (0, 1))
    difference = compare(f"{old} ELSE y = 0", f"{new} ELSE y = -1")
    assert (len(difference.changes), difference.changes[0].new) == (201, -1)
    assert "And 181 smaller regions" in difference.text()
    monkeypatch.setattr(search, "MAX_REGIONS", 50)
    assert "not proved that these are all" in compare(old, new).text()


def test_the_log_is_replayed(run_dss, tmp_path, monkeypatch):
    monkeypatch.delenv("DSS_DATABASE", raising=False)
    (tmp_path / "live.rules").write_text(f"INPUT age: NUMBER INPUT name: TEXT {ADULTS}")
    (tmp_path / "draft.rules").write_text(f"INPUT age: NUMBER INPUT name: TEXT {OLDER}")
    assert "no decision of the rule set" in run_dss("diff", "live.rules", "draft.rules", "--log").stderr
    assert not (tmp_path / ".dss").exists()

    live = dss.load("live.rules")
    with closing(Home(Folder(tmp_path), None).database) as database:
        log = DecisionLog(database)
        sent = [({"age": 19}, ["name"]), ({"age": 50}, []), ({"age": 20}, ["age"]), ({"age": 50, "typo": 1}, [])]
        rows = [
            log.row(live.decide(case).to_dict(), {} if "age" in masked else {"age": case["age"]}, masked)
            for case, masked in sent
        ]
        log.write(rows)
    elsewhere = ["--database", f"sqlite:///{tmp_path}/.dss/history.db", "--name", "live"]
    for more in ([], elsewhere):
        result = run_dss("diff", "live.rules", "draft.rules", "--log", "--json", *more)
        replayed = json.loads(result.stdout)["log"]
        assert (result.exit_code, replayed["decisions"], replayed["masked"]) == (1, 2, 1)
        assert replayed["flips"] == [{"id": rows[0]["id"], "old": "p", "new": "q"}]
    assert "1 more could not be replayed" in run_dss("diff", "live.rules", "draft.rules", "--log").stdout
    assert run_dss("diff", "live.rules", "live.rules", "--log").exit_code == 0
    assert run_dss("diff", "live.rules", "live.rules", "--name", "live").exit_code == 2


def test_the_report_shows_a_few_regions_for_is_missing_with_their_answers():
    rules = " ".join(f"IF age IS MISSING AND n = {n} AND m = {n} THEN y = q" for n in range(6))
    rest = "IF age > 0 AND n > 0 AND m > 0 THEN y = p ELSE y = p"
    difference = compare(rest, f"{rules} {rest}")
    assert len(difference.unknowns) == 6
    assert difference.text().count('which was "p", now "q"') == 3
    assert difference.text().endswith("and 3 more, which --json lists")


def test_a_new_range_does_not_bury_a_changed_outcome():
    rules = " ".join(f"IF n = {n} THEN y = {n}" for n in range(30))
    old = f"INPUT age: NUMBER INPUT n: INTEGER IF age = 50 AND n = 0 THEN y = 77 {rules}"
    difference = compare(old, old.replace("NUMBER", "NUMBER 0..120").replace("77", "78"))
    assert (difference.changes[0].old, difference.changes[0].new) == (77, 78)
    assert difference.text().count("now invalid") == 3
    assert "more regions that one file's declarations refuse" in difference.text()
