"""Checking, comparing and drawing rules."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from dss.api import Rules
from dss.errors import RuleFileError
from dss.service.jobs.task import Task
from dss.service.live.vetting import prepare
from dss.service.replies import VERSION_HEADER, Refusal, Reply, both_given, drawing_reply, json_reply
from dss.service.schemas.loading import read_options
from dss.store.database import Database
from dss.store.decisions import DecisionLog

if TYPE_CHECKING:
    from dss.analysis.as_tree import RuleTree
    from dss.analysis.diff import Logged


def check(task: Task, stored: str | None) -> Reply:
    from dss.analysis.check.findings import Finding, Report

    try:
        # As strict as a PUT, which takes no sketch.
        rules = prepare(task.name, task.text(stored))
    except RuleFileError as error:
        findings = [Finding.of(problem) for problem in error.problems]
        version, report = None, Report(findings, notices=[task.hint] if task.hint else [])
    else:
        version, report = rules.version, rules.check(task.data(), **read_options(task.query))
    return json_reply({"ruleset": task.name, "version": version, **report.to_dict()})


def diff(task: Task, old_text: str, new_text: str | None, log: sa.URL | None) -> Reply:
    from dss.analysis.diff import diff
    from dss.data.options import ReadOptions

    if "new" in task.query and "text" in task.parts:
        raise both_given("a text", "new")
    old, new = task.rules(old_text), task.rules(task.text(new_text))
    logged = _logged(log, old, new, task.query["logged"]) if log else None
    found = diff(old.engine, new.engine, task.data(), ReadOptions(**read_options(task.query)), logged)
    return json_reply({"ruleset": task.name, "old": old.version, "new": new.version, **found.to_dict()})


def tree(task: Task, stored: str | None) -> Reply:
    from dss.analysis.as_tree import tree_nodes
    from dss.drawing.formats import DRAWINGS
    from dss.drawing.style import main_classes

    rules, form = task.rules(task.text(stored)), task.query["format"]
    root = _tree_of(rules).root
    if form != "json":
        return drawing_reply(DRAWINGS[f".{form}"](root), form, {VERSION_HEADER: rules.version})
    # Rules that were written by hand have no cases, but their classes want colours too.
    classes = main_classes({label: root.weights.get(label, 0) + 1 for label in rules.ruleset.target.labels})
    return json_reply({"ruleset": task.name, "version": rules.version, "classes": classes, "nodes": tree_nodes(root)})


def path(task: Task, stored: str, case: Mapping[str, Any]) -> Reply:
    rules = task.rules(stored)
    if errors := rules.decide(case, ignore_extra="extra" in task.query).errors:
        raise Refusal(422, "invalid", errors[0]["message"], errors=errors)
    return json_reply({"ruleset": task.name, "version": rules.version, "nodes": _tree_of(rules).reached(case)})


@lru_cache(1)
def _tree_of(rules: Rules) -> RuleTree:
    """Each case that is asked about has its path found in the same tree."""
    from dss.analysis.as_tree import rule_tree

    return rule_tree(rules.engine)


def _logged(url: sa.URL, old: Rules, new: Rules, count: int) -> Iterator[Logged]:
    from dss.analysis.diff.past import past_decisions

    with closing(Database(url)) as database:
        yield from past_decisions(DecisionLog(database), new.name, old.engine, new.engine, count)
