import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import dss
from dss import learning
from dss.provenance import as_learned, learned_by
from dss.rules.printer import format_ruleset
from tests.engine.generators import CLASSES, FILLINGS, random_ruleset


def table(cut=30, towns=("Bern", "Oslo"), **more):
    return [
        {"age": age, "town": town, **more, "ok": "yes" if age > cut and town != "Oslo" else "no"}
        for age in range(10, 60, 2)
        for town in towns
    ]


def csv(rows):
    return "\n".join(",".join(map(str, row)) for row in [rows[0], *(row.values() for row in rows)])


def edited(*pairs, rows=None):
    text = dss.learn(rows or table()).text
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return dss.parse(text)


WORK = [
    ('RULESET "ok"', '# Owned by the credit desk\nRULESET "Credit"'),
    ("INPUT age: NUMBER", '# In years\nINPUT age: INTEGER 0..120 FIXED\nINPUT vip: {"yes", "no"} DEFAULT "no"'),
    ('"Oslo", ...}', '"Oslo", "Rome", ...}'),
    ('DECIDE ok: {"no", "yes"}', 'DECIDE ok: {"no", "yes", "refer"} COST {"yes": 2}'),
    (
        "RULE r1:",
        '# Policies\n\nRULE r4:\n  IF town = "Rome" OR vip = "yes"  # for now\n  THEN ok = "refer"\n'
        '  BECAUSE "A person looks"\n\n# Learned\n\nRULE r1:',
    ),
    ("END", 'ELSE ok = "refer"\n\nTEST "rome": GIVEN town = "Rome" EXPECT ok = "refer"\n\nEND\n# The end'),
]


def test_all_of_a_persons_work_is_kept_and_relearning_again_changes_nothing():
    old = edited(*WORK)
    new = dss.learn(table(cut=40, towns=("BERN", "Oslo", "Graz")), keep=old)
    lines = [line for _, text in WORK for line in text.splitlines() if "..." not in line and "r1" not in line]
    assert [line for line in lines if line not in new.text.splitlines()] == []
    assert new.text.index("# Policies") < new.text.index("RULE r4") < new.text.index("# Learned\n")
    assert new.ruleset.inputs[2].labels == ("Bern", "Oslo", "Rome", "Graz")
    assert [rule.learned for rule in new.ruleset.rules] == [False, *[True] * (len(new.ruleset.rules) - 2), False]
    assert (new.text.count("Learned by"), as_learned(new.text)) == (1, False)
    assert new.decide({"age": 36, "town": "Bern"}).decision == "no"
    assert dss.learn(table(cut=40, towns=("BERN", "Oslo", "Graz")), keep=new).text == new.text


def test_a_label_that_the_table_lacks_leaves_no_gap():
    new = dss.learn(table(towns=("Graz", "Oslo")), keep=edited(("END", "# mine\nEND")))
    assert new.decide({"age": 50, "town": "Bern"}).status == "decided"
    assert new.decide({"age": 50}).status == "estimated"


def test_an_unedited_file_stays_as_learned():
    old = dss.learn(table())
    assert dss.learn(table(), keep=old).text == old.text
    assert as_learned(dss.learn(table(cut=40), keep=old).text)


def test_a_name_follows_its_conditions_and_is_never_given_to_others():
    old = edited(("RULE r3:", "# Too cold\nRULE north:"), ("RULE r2:", "# About r2\nRULE r2:"))
    names = {rule.condition: rule.name for rule in old.ruleset.rules}
    same = dss.learn(table() * 2, keep=old)
    assert [(rule.name, rule.comments) for rule in same.ruleset.rules] == [
        (rule.name, rule.comments) for rule in old.ruleset.rules
    ]
    new = dss.learn(table(cut=40), keep=old)
    for rule in new.ruleset.rules:
        assert rule.name == names.get(rule.condition) or rule.name not in names.values()
    assert "# Too cold" in new.text
    assert "# About r2" in new.text


def test_an_edited_rule_goes_on_top_as_a_policy_under_its_name():
    old = edited(('THEN ok = "yes"', 'THEN ok = "no"'))
    (policy,) = [rule for rule in old.ruleset.rules if not rule.learned]
    new = dss.learn(table(), keep=old)
    assert new.ruleset.rules[0] == replace(policy, evidence=None, tag=None)
    assert old.diff(new).equivalent


@pytest.mark.parametrize("seed", range(25))
def test_no_policy_is_lost_or_overruled(seed):
    random = Random(seed)
    while not (ruleset := random_ruleset(random)).target.labels or any(
        each.kind in ("DATE", "DATETIME") for each in ruleset.inputs
    ):
        pass
    old = dss.parse(
        format_ruleset(replace(ruleset, inputs=tuple(replace(i, low=None, high=None) for i in ruleset.inputs)))
    )
    rows = [{each.name: random.choice(FILLINGS[each.name]) for each in ruleset.inputs} for _ in range(40)]
    rows = [row | {"y": CLASSES[len(str(row)) % 3]} for row in rows]
    new = dss.learn(rows, keep=old)
    policies = [[(r.condition, r.outcome) for r in each.ruleset.rules if not r.learned] for each in (old, new)]
    assert policies[0] == policies[1]
    learned = [rule.learned for rule in new.ruleset.rules if not rule.otherwise]
    assert learned == sorted(learned)
    assert dss.learn(rows, keep=new).text == new.text


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([row | {"age": "old" if row["age"] > 30 else "young"} for row in table()], {}, "a whole number here"),
        ([row | {"age": row["age"] + 0.5} for row in table()], {}, "has fractions"),
        ([row | {"town": len(row["town"]) * row["age"]} for row in table()], {}, "--type town=label"),
        (table(), {"target": "town"}, 'decide "ok", and not "town"'),
    ],
)
def test_a_conflict_is_an_error(rows, options, message):
    with pytest.raises(dss.DssError, match=message):
        dss.learn(rows, keep=edited(*WORK), **options)


def test_a_column_that_comes_or_goes_is_reported(caplog):
    rows = [{"age": row["age"], "rich": row["age"] % 3, "ok": row["ok"]} for row in table()]
    new = dss.learn(rows, keep=edited(*WORK))
    assert [each.name for each in new.ruleset.inputs] == ["age", "vip", "town", "rich"]
    assert 'learning from "rich" too' in caplog.text
    assert 'kept "vip" and "town"' in caplog.text


def test_a_column_that_was_ignored_stays_out_until_it_is_asked_for():
    rows = [row | {"paid": row["ok"]} for row in table()]
    old = dss.learn(rows, target="ok", ignore="paid")
    assert dss.learn(rows, keep=old).ruleset.rules == old.ruleset.rules
    assert dss.learn(rows, keep=old, use="paid").engine.tested == {"paid"}


def test_the_command_rewrites_the_old_file_in_its_style_and_ends_with_the_diff(run_dss):
    Path("ok.rules").write_bytes(edited(*WORK).text.replace("\n", "\r\n").encode("utf-8-sig"))
    result = run_dss("learn", "-", "--keep", "ok.rules", "-o", "./ok.rules", stdin=csv(table(cut=40)))
    assert result.exit_code == 0
    assert "Kept what a person wrote: r4 and ELSE." in result.stdout
    assert 'was "yes", now "no"' in result.stdout
    expected = dss.learn(csv(table(cut=40)).encode(), keep=edited(*WORK)).text
    assert Path("ok.rules").read_bytes() == expected.replace("\n", "\r\n").encode("utf-8-sig")
    assert "--keep" in run_dss("learn", "-", "-o", "ok.rules", stdin=csv(table())).stderr


def test_another_edited_file_and_an_edit_made_meanwhile_are_safe(run_dss, monkeypatch):
    for name in ("a.rules", "b.rules"):
        edited(*WORK).save(name)
    assert run_dss("learn", "-", "--keep", "a.rules", "-o", "b.rules", stdin=csv(table())).exit_code == 1
    keeping = learning.keeping
    monkeypatch.setattr(learning, "keeping", lambda *given: Path("a.rules").write_text("# mine") and keeping(*given))
    assert run_dss("learn", "-", "--keep", "a.rules", "-o", "a.rules", stdin=csv(table())).exit_code == 1
    assert (Path("a.rules").read_text(), Path("b.rules").read_text()) == ("# mine", edited(*WORK).text)


def test_a_kept_test_that_now_fails_is_reported(run_dss):
    edited(("END", 'TEST "36": GIVEN age = 36, town = "Bern" EXPECT ok = "yes"\nEND')).save("ok.rules")
    result = run_dss("learn", "-", "--keep", "ok.rules", "-o", "new.rules", "--json", stdin=csv(table(cut=40)))
    (failure,) = json.loads(result.stdout)["failed_tests"]
    assert (result.exit_code, failure["source"]) == (1, "new.rules")
    assert Path("new.rules").read_text().splitlines()[failure["line"] - 1].startswith('TEST "36"')


def test_the_summary_points_to_compact_and_gives_a_numbers_fit_as_rmse(run_dss):
    rows = [{"x": f"k{i % 40}", "z": f"m{i % 3}", "y": "ab"[i % 40 % 3 == i % 3]} for i in range(480)]
    assert "--algorithm compact" in run_dss("learn", "-", "-a", "cls", "-o", "a.rules", stdin=csv(rows)).stdout
    assert "compact" not in run_dss("learn", "-", "-o", "b.rules", stdin=csv(table())).stdout
    rows = [{"x": i // 30, "y": i // 30 * 100 + (0.5, 4.5)[i % 2]} for i in range(60)]
    result = run_dss("learn", "-", "-a", "cart", "--type", "y=number", "-o", "c.rules", stdin=csv(rows))
    assert "RMSE on those rows is 2;" in result.stdout


def test_rules_that_fail_a_kept_test_replace_a_file_only_by_force(run_dss):
    old = edited(("END", 'TEST "36": GIVEN age = 36, town = "Bern" EXPECT ok = "yes"\nEND'))
    old.save("ok.rules")
    command = ("learn", "-", "--keep", "ok.rules", "-o", "ok.rules")
    result = run_dss(*command, stdin=csv(table(cut=40)))
    assert (result.exit_code, Path("ok.rules").read_text()) == (1, old.text)
    assert 'the test "36" expects' in result.stderr
    assert run_dss(*command, "--force", stdin=csv(table(cut=40))).exit_code == 1
    assert "age > 40" in Path("ok.rules").read_text()


def test_the_algorithm_and_its_options_are_kept_unless_one_is_named(run_dss):
    old = dss.learn(table(), algorithm="cart", prune="none", max_depth=3)
    assert dss.learn(table(), keep=old).text == old.text
    assert 'by cart (max_depth=1, prune="none")' in dss.learn(table(), keep=old, max_depth=1).text
    assert "by c45 (default options)" in dss.learn(table(), keep=old, algorithm="c45").text
    old.save("ok.rules")
    assert (
        json.loads(run_dss("learn", "-", "--keep", "ok.rules", "--json", stdin=csv(table())).stdout)["text"] == old.text
    )
    with pytest.raises(dss.DssError, match="name an algorithm"):
        dss.learn(table(), keep=dss.parse(old.text.replace("by cart", "by gone")))


def test_a_recorded_option_may_hold_what_looks_like_another():
    header = r'Learned by c45 (first=["a, b=\"c\"", "(d)"], purity=0.9) from 1 row, hash 0123456789ab'
    assert learned_by([header]) == ("c45", {"first": ['a, b="c"', "(d)"], "purity": 0.9})
    assert learned_by([header.replace("0.9", "most")]) is None
