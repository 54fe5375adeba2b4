import json
import re
from pathlib import Path

import pytest

from dss.rules.formatting import reformat
from dss.rules.parser import parse_ruleset

COMMENTED = (Path(__file__).parent / "commented.rules").read_text()
SKETCH = "# About the file\n\n# Adults\nif (Age>35) and (salary>50.0) then class=good\nelse class = bad\n# Last\n"
COMPLETED = """# About the file
RULESET "draft"

INPUT Age: NUMBER
INPUT salary: NUMBER
DECIDE class: {"good", "bad"}

# Adults
IF Age > 35 AND salary > 50
  THEN class = "good"

ELSE class = "bad"

# Last
END
"""


def test_the_example_is_in_the_standard_layout(examples):
    text = (examples / "loans.rules").read_text()
    comment, _, rest = text.partition("\n")
    assert reformat(f"{comment}\n{' '.join(rest.split())}") == text


def test_comments_stay_where_they_are():
    assert reformat(COMMENTED) == COMMENTED
    assert reformat(re.sub(r"(?m)^ +", "\t", COMMENTED).replace(" = ", "=").replace("  #", " #")) == COMMENTED


def test_a_comment_follows_its_condition_to_a_new_line():
    formatted = reformat("IF (a > 1) AND (b > 2) #second\nAND (c > 3) THEN x = y")
    assert "IF a > 1\n    AND b > 2  # second\n    AND c > 3\n" in formatted


def test_long_lists_and_conditions_wrap():
    labels = ", ".join(f'"label {i}"' for i in range(30))
    bounds = " AND ".join(f"size > {i}" for i in range(9, 0, -1))
    weights = labels.replace(",", ": 1,") + ": 1"
    formatted = reformat(f"""RULESET "t" INPUT size: NUMBER INPUT kind: {{{labels}, ...}} DECIDE x: {{{labels}}}
        RULE r: IF {bounds} AND kind IN ({labels}) THEN x = "label 1" EVIDENCE {{{weights}}} @abcdef END""")
    assert max(map(len, formatted.split("\n"))) <= 100
    assert 'INPUT kind: {\n  "label 0", "label 1",' in formatted
    assert "  IF size > 9\n    AND size > 8\n" in formatted
    assert '    AND kind IN (\n      "label 0", ' in formatted
    assert '"label 29"\n    )\n  THEN' in formatted


@pytest.mark.parametrize("tag", [" @000000", ""])
def test_stale_evidence_stays_and_stays_stale(tag):
    formatted = reformat(f"IF b > 1 AND a > 1 THEN x = y EVIDENCE {{y: 3.50}}{tag}")
    assert f'IF b > 1 AND a > 1\n  THEN x = "y"\n  EVIDENCE {{"y": 3.5}}{tag}\n' in formatted
    assert not parse_ruleset(formatted).rules[0].learned


def test_a_sketch_is_completed_in_place(run_dss):
    Path("draft.rules").write_bytes(SKETCH.replace("\n", "\r\n").encode("utf-16"))
    assert run_dss("fmt", "draft.rules").output == "reformatted draft.rules\n"
    assert Path("draft.rules").read_bytes() == COMPLETED.encode()
    assert run_dss("fmt", "draft.rules").output == ""


def test_check_changes_nothing(run_dss):
    Path("draft.rules").write_text(SKETCH)
    Path("done.rules").write_text(COMPLETED)
    result = run_dss("fmt", "--check", "draft.rules", "done.rules")
    assert (result.exit_code, result.output) == (1, "would reformat draft.rules\n")
    assert Path("draft.rules").read_text() == SKETCH
    assert run_dss("fmt", "--check", "done.rules").exit_code == 0


def test_a_dash_reads_standard_input(run_dss):
    expected = COMPLETED.replace("draft", "class")
    assert run_dss("fmt", "-", stdin=SKETCH).stdout == expected
    assert json.loads(run_dss("fmt", "-", "--json", stdin=SKETCH).stdout)["files"][0]["text"] == expected


def test_a_bad_file_is_left_alone_and_the_rest_are_formatted(run_dss):
    Path("bad.rules").write_text("IF a == 1 THEN x = y")
    Path("draft.rules").write_text(SKETCH)
    result = run_dss("fmt", "bad.rules", "absent.rules", "draft.rules", "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert report["files"] == [{"file": "draft.rules", "changed": True}]
    assert [error["code"] for error in report["errors"]] == ["syntax", "file-access"]
    assert "error: bad.rules:1:6: ==" in result.stderr
    assert Path("bad.rules").read_text() == "IF a == 1 THEN x = y"


def test_nothing_is_written_if_the_meaning_would_change(run_dss, monkeypatch):
    monkeypatch.setattr("dss.rules.formatting.format_ruleset", lambda _: COMPLETED.replace("35", "36"))
    Path("draft.rules").write_text(SKETCH)
    assert "would not read back" in run_dss("fmt", "draft.rules").stderr
    assert Path("draft.rules").read_text() == SKETCH


def test_comments_follow_a_reason_that_moves_above_the_evidence():
    evidence = '  # counted in May\n  EVIDENCE {"y": 1} @abc123  # few\n'
    reason = '  # from the audit\n  BECAUSE "why"  # reword\n'
    assert reason + evidence in reformat(f"IF a > 1 THEN x = y\n{evidence}{reason}")
