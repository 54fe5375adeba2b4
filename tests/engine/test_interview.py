import json
from random import Random

import pytest

from dss.engine.engine import Engine
from dss.engine.interview import next_question
from tests.engine.generators import FILLINGS, random_ruleset


@pytest.fixture
def ask(run_dss, examples):
    def run(answers, *given):
        result = run_dss("decide", examples / "loans.rules", "--ask", "--json", *given, stdin=answers)
        assert result.exit_code == 0
        asked = [line.partition(" (")[0] for line in result.stderr.splitlines() if not line.startswith(" ")]
        return asked, json.loads(result.stdout)

    return run


def test_an_interview_that_gets_every_answer_ends_in_the_outcome_of_the_whole_case():
    for seed in range(400):
        random = Random(seed)
        engine = Engine(random_ruleset(random))
        truth = {each.name: random.choice(FILLINGS[each.name]) for each in engine.ruleset.inputs}
        case = {}
        while declared := next_question(engine, case):
            assert declared.name not in case
            case[declared.name] = truth[declared.name]
        assert engine.decide(case).decision == engine.decide(truth).decision, seed


def test_it_stops_once_the_outcome_is_certain(ask):
    asked, decision = ask("17\nno\n")
    assert (asked, decision["rule"]) == (["age"], "minors")
    assert ask("", "age=17")[0] == []


def test_an_input_with_a_default_is_asked_for_while_it_matters(ask):
    asked, decision = ask("yes\n", "age=40", "monthly income=9000", "housing=own")
    assert (asked, decision["rule"]) == (["flagged"], "watchlist")


def test_a_bad_value_or_a_new_label_is_asked_again(ask):
    given = "monthly income=9000", "flagged=no"
    asked, decision = ask(b"old\n200\n\xff\n40\nrnet\nrent\n", *given)
    assert (asked, decision["decision"]) == (["age"] * 4 + ["housing"] * 2, "approve")
    assert ask("boat\nboat\n", "age=40", *given)[1]["warnings"]


def test_a_blank_is_unknown_and_the_end_of_input_ends_the_interview(ask):
    asked, decision = ask("\n\n\n\n\n\n")
    assert (len(asked), len(set(asked)), decision["status"]) == (4, 4, "undetermined")
    asked, decision = ask("40")
    assert (len(asked), decision["status"]) == (2, "undetermined")
