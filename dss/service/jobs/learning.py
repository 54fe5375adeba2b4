"""New rules, or new evidence, from a table."""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING, Any

from dss.api import Rules
from dss.engine.testing import failed_tests
from dss.provenance import learned_by
from dss.service.jobs import plugins
from dss.service.jobs.task import Task
from dss.service.replies import Reply, json_reply
from dss.service.schemas.loading import pairs, read_options

if TYPE_CHECKING:
    from dss.data.source import Upload
    from dss.learner import Learner
    from dss.learning import Learned


def recount(task: Task, stored: str) -> Reply:
    old = task.rules(stored)
    new, report = old.recount(task.data(needed=True), task.query.get("adopt", ()), **read_options(task.query))
    return _proposal(task, old, new, report.to_dict())


def learn(task: Task, stored: str | None) -> Reply:
    data, old = task.data(needed=True), None if stored is None else task.rules(stored)
    learned, report = learn_and_report(data, task.query, learner_asked(task.query, old), old)
    return _proposal(task, old, learned.rules, report | {"diff": old and old.diff(learned.rules).to_dict()})


def learn_and_report(
    data: Upload | None, query: Mapping[str, Any], learner: Learner, old: Rules | None = None
) -> tuple[Learned, dict[str, Any]]:
    """For a request that waits, and for a run alike."""
    from dss.data.options import ReadOptions
    from dss.learning import learn_from

    with _caught_notices() as notices:
        learned = learn_from(data, ReadOptions(**read_options(query)), learner, old)
    ruleset = learned.rules.ruleset
    return learned, {
        "algorithm": learner.algorithm.name,
        "target": ruleset.target.name,
        "rows": learned.rows_learned,
        "rules": len(ruleset.rules),
        "conditions": ruleset.condition_count(),
        "notices": notices,
    }


def learner_asked(query: Mapping[str, Any], old: Rules | None) -> Learner:
    from dss.learning import learner_for

    options: dict[str, Any] = pairs(query.get("set", ()))
    options |= {key: query[key] for key in ("prune", "max_rules") if key in query}
    recorded = learned_by(old.ruleset.comments) if old and "algorithm" not in query else None
    # The options in a stored header came over HTTP too.
    plugins.check_algorithm(
        *((recorded[0], recorded[1] | options) if recorded else (query.get("algorithm", ""), options))
    )
    return learner_for(query.get("algorithm"), options | {"cost": pairs(query.get("cost", ()), last=True)}, old)


def _proposal(task: Task, old: Rules | None, new: Rules, report: dict[str, Any]) -> Reply:
    failures = [problem.to_dict() for problem in failed_tests(new.engine)]
    versions = {"base": old and old.version, "version": new.version}
    return json_reply({"ruleset": task.name, **versions, "text": new.text, "failed_tests": failures, "report": report})


@contextmanager
def _caught_notices() -> Iterator[list[str]]:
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
