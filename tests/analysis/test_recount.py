import json
import re
import unicodedata
from pathlib import Path
from random import Random

import pytest

import dss
from dss.analysis import recount as recounting
from dss.engine.splits import weight_of
from dss.rules.model import Spread

POLICY = 'RULE heavy:\n  IF body_mass_g > 5000\n  THEN species = "Gentoo"\n\n'


@pytest.fixture
def penguins(examples):
    return examples / "penguins.csv"


@pytest.fixture
def learned(penguins):
    return dss.learn(penguins, target="species")


@pytest.fixture
def doubled(penguins):
    header, rows = penguins.read_bytes().split(b"\n", 1)
    return header + b"\n" + rows + rows


def with_policy(rules, policy=POLICY):
    return dss.parse(rules.text.replace("RULE r1:", policy + "RULE r1:"))


def without_evidence(text):
    return re.sub(r"EVIDENCE \{[^}]*\}", "", text)


def gappy_table(seed):
    random, rows = Random(seed), []
    for _ in range(200):
        row = {"u": random.randrange(50), "v": random.randrange(50), "w": random.choice("pqr")}
        y = "a" if row["u"] > 30 or (row["v"] > 20 and row["w"] == "p") else random.choice("bbbc")
        rows.append({name: None if random.random() < 0.15 else value for name, value in row.items()} | {"y": y})
    return rows


@pytest.mark.parametrize("algorithm", ["c45", "cart", "c45rules"])
@pytest.mark.parametrize("seed", range(3))
def test_the_training_table_changes_nothing(algorithm, seed):
    rules = dss.learn(gappy_table(seed), algorithm=algorithm)
    again, report = rules.recount(gappy_table(seed))
    assert (again.text, report.changed, report.rows) == (rules.text, [], 200)


def test_twice_the_rows_give_twice_the_evidence_and_change_no_other_text(learned, doubled):
    again, report = learned.recount(doubled)
    assert report.changed == learned.ruleset.rule_names()
    assert without_evidence(again.text) == without_evidence(learned.text)
    for old, new in zip(learned.ruleset.rules, again.ruleset.rules, strict=True):
        assert new.learned
        assert new.evidence == pytest.approx({label: 2 * weight for label, weight in old.evidence.items()}, abs=1e-3)


def test_a_number_is_counted_too():
    rows = [{"x": i, "y": i // 20 * 10 + i % 7 / 10} for i in range(40)]
    rules = dss.parse(dss.learn(rows, algorithm="cart").text.replace("RULE r1:", "IF x = 3 THEN y = 2.3\nRULE r1:"))
    assert rules.recount(rows)[0].text == rules.text
    again, report = rules.recount([{"x": 3, "y": 1.5}, {"x": 3, "y": 3.1}])
    assert again.ruleset.rules[1].evidence == Spread(2, 2.3, 0.8)
    assert again.ruleset.rules[-1].evidence == {}
    assert report.policies[0].fit.rmse == pytest.approx(0.8)


def test_policies_and_edited_rules_are_measured_and_leave_the_learned_evidence_alone(learned, penguins):
    edited = with_policy(dss.parse(learned.text.replace('THEN species = "Chinstrap"', 'THEN species = "Adelie"', 1)))
    again, report = edited.recount(penguins)
    assert again.text == edited.text
    heavy, r3 = report.policies
    assert (heavy.rule, heavy.cases, heavy.fit.accuracy, heavy.learned_fit.accuracy) == ("heavy", 61, 1, 1)
    assert (r3.rule, r3.cases, r3.fit.accuracy, r3.learned_fit) == ("r3", 4, 0, None)


def test_an_adopted_rule_takes_its_rows_and_the_tree_below_still_gives_the_estimate(learned, penguins):
    again, report = with_policy(learned).recount(penguins, adopt=["HEAVY"])
    assert report.adopted == ["heavy"]
    assert '  THEN species = "Gentoo"\n  EVIDENCE {' in again.text.split("RULE r1:")[0]
    assert all(rule.learned for rule in again.ruleset.rules)
    assert sum(weight_of(rule.evidence) for rule in again.ruleset.rules) == pytest.approx(344, abs=0.01)
    assert len(again.engine.layout.splits.leaves) == len(learned.ruleset.rules)
    with pytest.raises(dss.DssError, match='Did you mean "heavy"'):
        again.recount(penguins, adopt="hevy")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_stays_as_it_was_typed(run_dss, encoding, newline):
    def typed(first, second, third):
        text = f"""# Huế
RULESET "r"   INPUT town: {{"Huế", "#2", ...}} DECIDE y: {{"#a", b}}
if town = "Huế"   then y = "#a"{first}   # ế stays
rule two:
\tif town = "#2"
\tthen y = b{second}
ELSE y = b{third}
END"""
        return unicodedata.normalize("NFD", text).replace("\n", newline).encode(encoding)

    Path("r.rules").write_bytes(typed(' EVIDENCE {"#a": 9}', "", ' EVIDENCE {b: 1, # why\n "#a": 1}'))
    Path("t.csv").write_text("town,y\nHuế,#a\n#2,b\n#2,b\n", encoding="utf-8")
    assert run_dss("recount", "r.rules", "t.csv", "--adopt", "#1", "--adopt", "two", "--adopt", "ELSE").exit_code == 0
    tags = [rule.tag for rule in dss.load("r.rules").ruleset.rules]
    assert Path("r.rules").read_bytes() == typed(
        f' EVIDENCE {{"#a": 1}} @{tags[0]}',
        f'\n\tEVIDENCE {{"b": 2}} @{tags[1]}',
        f" EVIDENCE  # why\n  {{}} @{tags[2]}",
    )


def test_an_edit_made_meanwhile_is_not_overwritten(run_dss, learned, doubled, monkeypatch):
    learned.save("p.rules")
    count = recounting.with_evidence
    monkeypatch.setattr(
        recounting, "with_evidence", lambda *given: with_policy(learned).save("p.rules") or count(*given)
    )
    result = run_dss("recount", "p.rules", "-", stdin=doubled)
    assert (result.exit_code, "changed while" in result.stderr) == (1, True)
    assert [path.read_text() for path in Path().iterdir()] == [with_policy(learned).text]


def test_a_dry_run_reports_what_the_table_contradicts_and_what_was_left_out(run_dss, learned):
    learned.save("p.rules")
    rows = "species,island,bill_length_mm,flipper_length_mm,sex\nGentoo,Dream,40,190,\n,Dream,40,190,\nAdelie,,x,1,\n"
    report = json.loads(run_dss("recount", "p.rules", "-", "--dry-run", "--json", stdin=rows).stdout)
    assert (report["rows"], report["written"], report["contradicted"]) == (1, False, {"r1": "Gentoo"})
    assert len(report["notices"]) == 2
    assert Path("p.rules").read_text() == learned.text


def test_an_undeclared_class_is_refused(learned, penguins):
    with pytest.raises(dss.DssError, match='do not declare the class "Emperor"'):
        learned.recount(penguins.read_bytes().replace(b"Chinstrap", b"Emperor"))


def test_a_file_of_policies_is_only_measured(examples):
    sketch = dss.parse("IF Outlook = Sunny THEN PlayTennis = No")
    again, report = sketch.recount(examples / "play-tennis.txt")
    assert again.text == sketch.text
    assert report.text().endswith("#1 decides 5 cases: 60% right")


def test_evidence_that_breaks_a_test_is_written_only_by_force(run_dss):
    rules = dss.learn([{"x": x, "y": x.upper()} for x in "a" * 20 + "b" * 10])
    text = rules.text.replace("END", 'TEST "mostly A": GIVEN z = 1 EXPECT y = "A"\nEND')
    Path("y.rules").write_text(text := text.replace("DECIDE", "INPUT z: NUMBER\nDECIDE"))
    Path("new.csv").write_text("x,y\n" + "a,A\n" * 10 + "b,B\n" * 20)
    assert "mostly A" in run_dss("recount", "y.rules", "new.csv", "--dry-run").stderr
    assert (run_dss("recount", "y.rules", "new.csv").exit_code, Path("y.rules").read_text()) == (1, text)
    assert run_dss("recount", "y.rules", "new.csv", "--force").exit_code == 0
    assert Path("y.rules").read_text() != text
