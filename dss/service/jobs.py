"""What `Offload` runs: a check, a comparison, a tree, a recount or learning. None of them changes what is live."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from dss.api import Rules, parse
from dss.engine.testing import failed_tests
from dss.errors import DataError, RuleFileError
from dss.provenance import learned_by
from dss.rules.source import decode_source
from dss.service.folder import SUFFIX
from dss.service.replies import PAGE_POLICY, VERSION_HEADER, Refusal, Reply, json_reply, text_reply
from dss.service.schemas import pairs, read_options
from dss.service.scratch import StoredTable
from dss.service.uploads import Part, form_parts
from dss.service.vetting import prepare
from dss.store.database import Database
from dss.store.decisions import DecisionLog

if TYPE_CHECKING:
    from dss.analysis.as_tree import RuleTree
    from dss.analysis.diff import Logged
    from dss.data.source import Upload
    from dss.learner import Learner

DRAWING_TYPES = {"txt": "text/plain", "svg": "image/svg+xml", "dot": "text/vnd.graphviz"}


@dataclass
class Task:
    """A request, as the other process gets it. A body that is no form, and so has no `boundary`, is `takes[0]`."""

    name: str
    query: Mapping[str, Any]
    takes: tuple[str, ...]
    body: bytes = field(repr=False)
    boundary: str | None
    hint: str
    table: StoredTable | None = None

    @cached_property
    def parts(self) -> dict[str, Part]:
        if self.boundary is not None:
            return form_parts(self.body, self.boundary, self.takes)
        return {self.takes[0]: Part(self.takes[0], self.body)} if self.body else {}

    def text(self, stored: str | None) -> str:
        """The unsaved text if there is one, and otherwise `stored`."""
        if "text" in self.parts:
            return decode_source(self.parts["text"].content, f"{self.name}{SUFFIX}")
        if stored is None:
            raise Refusal(422, "bad-body", "there are no rules to work on", "Send a text, or name a version.")
        return stored

    def rules(self, text: str) -> Rules:
        return _parsed(self.name, text)

    def data(self, needed: bool = False) -> "Upload | None":
        if self.table and "data" in self.parts:
            raise Refusal(422, "bad-body", "both a table and `table` are given", "Send only one of them.")
        if self.table:
            return self.table.upload()
        if "data" in self.parts:
            from dss.data.source import Upload

            return Upload(self.parts["data"].filename, self.parts["data"].content)
        if needed:
            raise Refusal(
                422, "bad-body", "there is no table", "Send it as the body or the part `data`, or name a `table`."
            )
        return None


def perform(job: Callable[..., Reply], task: Task, *stored: Any) -> Reply:
    try:
        return job(task, *stored)
    except (RuleFileError, DataError) as error:
        raise Refusal.of(422, error, task.hint) from None


def check(task: Task, stored: str | None) -> Reply:
    from dss.analysis.findings import Finding, Report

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
        raise Refusal(422, "bad-body", "both a text and `new` are given", "Send only one of them.")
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


def drawing_reply(drawing: str | bytes, form: str, headers: Mapping[str, str] | None = None) -> Reply:
    return text_reply(drawing, DRAWING_TYPES[form], {"Content-Security-Policy": PAGE_POLICY, **(headers or {})})


def recount(task: Task, stored: str) -> Reply:
    old = task.rules(stored)
    new, report = old.recount(task.data(needed=True), task.query.get("adopt", ()), **read_options(task.query))
    return _proposal(task, old, new, report.to_dict())


def learn(task: Task, stored: str | None) -> Reply:
    from dss.data.options import ReadOptions
    from dss.learning import learn_from

    query, data = task.query, task.data(needed=True)
    old = None if stored is None else task.rules(stored)
    learner = learner_asked(query, old)
    with caught_notices() as notices:
        learned = learn_from(data, ReadOptions(**read_options(query)), learner, old)
    new = learned.rules
    report = {
        "algorithm": learner.algorithm.name,
        "target": new.ruleset.target.name,
        "rows": learned.rows,
        "rules": len(new.ruleset.rules),
        "conditions": new.ruleset.condition_count(),
        "notices": notices,
        "diff": old and old.diff(new).to_dict(),
    }
    return _proposal(task, old, new, report)


def learner_asked(query: Mapping[str, Any], old: Rules | None) -> "Learner":
    from dss.learning import learner_for

    options: dict[str, Any] = pairs(query.get("set", ()))
    options |= {key: query[key] for key in ("prune", "max_rules") if key in query}
    recorded = learned_by(old.ruleset.comments) if old and "algorithm" not in query else None
    # The options in a stored header came over HTTP too.
    _refuse_free_text(*((recorded[0], recorded[1] | options) if recorded else (query.get("algorithm", ""), options)))
    return learner_for(query.get("algorithm"), options | {"cost": pairs(query.get("cost", ()), last=True)}, old)


def algorithms() -> Reply:
    from dss.plugin.catalog import described
    from dss.plugin.registry import installed

    listed = [described(offer) for offer in installed().algorithms.values()]
    for each in listed:
        each["options"] = [option for option in each["options"] if is_settable(option, each["package"])]
    return json_reply({"algorithms": listed})


def is_settable(option: Mapping[str, Any], package: str) -> bool:
    """Free text for another package's option, and its default, might name a file on the server."""
    from dss.plugin.registry import OWN_PACKAGE

    # Spark's master would have the server connect to a host of the caller's choosing.
    trusted = package == OWN_PACKAGE and option["name"] != "master"
    return trusted or option["type"] != "string" or "choices" in option


def _refuse_free_text(algorithm: str, given: Mapping[str, Any]) -> None:
    from dss.plugin.catalog import options_of
    from dss.plugin.registry import installed

    if offer := installed().algorithms.get(algorithm):
        for option in options_of(offer.item):
            if option["name"] in given and not is_settable(option, offer.package):
                detail = f"{option['name']} cannot be set over HTTP, since free text might name a file or a host"
                raise Refusal(422, "bad-option", detail, "Leave it out, or use `dss learn`.")


def _proposal(task: Task, old: Rules | None, new: Rules, report: dict[str, Any]) -> Reply:
    failures = [problem.to_dict() for problem in failed_tests(new.engine)]
    versions = {"base": old and old.version, "version": new.version}
    return json_reply({"ruleset": task.name, **versions, "text": new.text, "failed_tests": failures, "report": report})


@lru_cache(2)
def _parsed(name: str, text: str) -> Rules:
    """An editor compares each of its edits with the same live text."""
    return parse(text, name=name, source=f"{name}{SUFFIX}")


@lru_cache(1)
def _tree_of(rules: Rules) -> "RuleTree":
    """Each case that is asked about has its path found in the same tree."""
    from dss.analysis.as_tree import rule_tree

    return rule_tree(rules.engine)


def _logged(url: sa.URL, old: Rules, new: Rules, count: int) -> "Iterator[Logged]":
    from dss.analysis.past import past_decisions

    with closing(Database(url)) as database:
        yield from past_decisions(DecisionLog(database), new.name, old.engine, new.engine, count)


@contextmanager
def caught_notices() -> Iterator[list[str]]:
    """Once the block ends, the list holds the warnings that it logged."""
    logger, handler = logging.getLogger("dss"), BufferingHandler(sys.maxsize)
    notices: list[str] = []
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield notices
    finally:
        logger.removeHandler(handler)
    notices += dict.fromkeys(record.getMessage() for record in handler.buffer)
