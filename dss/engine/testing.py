"""Runs the TESTs that a rule file holds."""

from dss.engine.engine import Engine
from dss.engine.wording import quoted, value_text
from dss.errors import DssError, Problem
from dss.rules.model import Outcome
from dss.text import counted


def failed_tests(engine: Engine) -> list[Problem]:
    """A test that expects an outcome passes whether that outcome is decided or estimated."""
    problems = []
    for test in engine.ruleset.tests:
        decision = engine.decide(test.given)
        if decision.status == test.status if test.outcome is None else decision.decision == test.outcome:
            continue
        expected = test.status if test.outcome is None else _shown(test.outcome)
        got = decision.status if decision.decision is None else f"{_shown(decision.decision)} ({decision.status})"
        by = f" from rule {decision.rule}" if decision.rule else ""
        message = f"the test {quoted(test.title)} expects {expected} but gets {got}{by}"
        hint = f"Mend the rules or the test. The answer was: {decision.explanation}"
        problems.append(Problem("test-failed", message, hint, engine.ruleset.source, test.line))
    return problems


def not_replaced(path: str, failures: list[Problem]) -> DssError:
    """The service would refuse rules that fail a test, so they must not take the place of a file that it may serve."""
    message = f"the new rules fail {counted(len(failures), 'test')}, so this file is left as it is"
    hint = "Mend the test, add a policy, or replace the file anyway with --force."
    unplaced = (Problem(each.code, each.message) for each in failures)
    return DssError(*unplaced, Problem("not-replaced", message, hint, path))


def _shown(outcome: Outcome) -> str:
    return quoted(outcome) if isinstance(outcome, str) else value_text(outcome)
