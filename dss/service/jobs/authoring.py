"""What an editor asks: the rules as a list, completion, changed lines, a merge, a new TEST."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from dss.api import Rules
from dss.drawing.style import main_classes
from dss.engine.splits import weight_of
from dss.engine.wording import record
from dss.rules import completion
from dss.rules.model import Rule, RuleTest, Spread
from dss.rules.printer import format_condition, format_test
from dss.rules.source import normalise_source, version_of
from dss.rules.values import Value, from_number
from dss.service.jobs import lines
from dss.service.jobs.task import Task
from dss.service.limits import MAX_DIFF_LINES
from dss.service.replies import Refusal, Reply, json_reply

_targets: WeakKeyDictionary[Rules, dict[str, Any]] = WeakKeyDictionary()


def described_target(rules: Rules) -> dict[str, Any]:
    """Kept, since it reads every rule and a process that decides is asked for it too."""
    if rules not in _targets:
        weights: Counter[Any] = Counter()
        for rule in rules.ruleset.rules:
            weights.update(rule.evidence if isinstance(rule.evidence, Mapping) else {rule.outcome: 1})
        target = rules.ruleset.target
        classes = main_classes({label: weights[label] for label in target.labels})
        _targets[rules] = {"name": target.name, "labels": target.labels, "classes": classes}
    return _targets[rules]


def list_rules(task: Task, stored: str | None) -> Reply:
    rules, wanted = task.rules(task.text(stored)), set(task.query.get("rule", ()))
    named = zip(rules.ruleset.rule_names(), rules.ruleset.rules, strict=True)
    listed = [_listed(name, rule) for name, rule in named if not wanted or name in wanted]
    target = described_target(rules)
    return json_reply({"ruleset": task.name, "version": rules.version, "target": target, "rules": listed})


def _listed(name: str, rule: Rule) -> dict[str, Any]:
    evidence = rule.evidence if rule.learned else None
    cases = None if evidence is None else weight_of(evidence)
    right = None if evidence is None or isinstance(evidence, Spread) else evidence.get(str(rule.outcome), 0)
    return {
        "name": name,
        "line": rule.line,
        "condition": None if rule.otherwise else format_condition(rule.condition),
        "outcome": rule.outcome,
        "because": rule.because,
        "kind": "policy" if rule.evidence is None else "edited" if evidence is None else "learned",
        "cases": cases,
        "accuracy": right / cases if cases and right is not None else None,
        "evidence": None if evidence is None else record(evidence, rule.outcome),
    }


def complete(task: Task) -> Reply:
    # Not normalised, since the columns must be those of the editor's own text.
    text = task.body.decode(errors="replace")
    *above, line = text.split("\n", task.query["line"])[: task.query["line"]]
    line_start = sum(map(len, above)) + len(above)
    start, end, options = completion.complete(text, line_start + min(task.query["column"] - 1, len(line)))
    columns = {"start": start - line_start + 1, "end": end - line_start + 1}
    return json_reply({**columns, "options": [option._asdict() for option in options]})


def changed_lines(task: Task, old: str, new: str | None) -> Reply:
    found = list(lines.changed_lines(old, task.text(new)))
    added, removed = (sum(line[side] is None for line in found) for side in ("old", "new"))
    more = max(len(found) - MAX_DIFF_LINES, 0)
    return json_reply({"added": added, "removed": removed, "lines": found[:MAX_DIFF_LINES], "more": more})


def merge(task: Task, base: str | None, live: str) -> Reply:
    mine = task.text(None)
    text, clashes = lines.merge("" if base is None else base, mine, live)
    return json_reply({"ruleset": task.name, "base": version_of(live), "text": text, "clashes": clashes})


def add_test(task: Task, stored: str, title: str, case: Mapping[str, Any]) -> Reply:
    rules = task.rules(stored)
    test = format_test(_test_of(rules, title, case), rules.ruleset.target.name)
    ruleset, end = rules.ruleset, rules.ruleset.end.span
    assert end, "every served text has an END"
    last_line = max((each.line or 0 for each in ruleset.rules), default=0)
    follows_test = bool(ruleset.tests) and (ruleset.tests[-1].line or 0) > last_line
    gap = "\n" if follows_test else "\n\n"
    text = normalise_source(f"{stored[: end[0]].rstrip()}{gap}{test}\n\n{stored[end[0] :]}")
    return json_reply({"ruleset": task.name, "base": rules.version, "text": text, "test": test})


def _test_of(rules: Rules, title: str, case: Mapping[str, Any]) -> RuleTest:
    """It expects the answer that the case gets now."""
    decision = rules.decide(case)
    if decision.errors:
        raise Refusal(422, "invalid", decision.errors[0]["message"], errors=decision.errors)
    point, shown, _ = rules.engine.locate(case)
    given: dict[str, Value] = {
        declared.name: from_number(declared.kind, place) if declared.kind.ordered and place is not None else value
        for declared, place, value in zip(rules.ruleset.inputs, point, shown, strict=False)
        if value is not None
    }
    # An estimated number moves with every recount.
    if decision.decision is None or (decision.status == "estimated" and not rules.ruleset.target.labels):
        return RuleTest(title, given, status=decision.status)
    return RuleTest(title, given, decision.decision)
