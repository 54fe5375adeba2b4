"""What an operator asks: what is live, whether all is well, and how the API reads."""

from typing import Any

from flask import render_template

from dss.errors import Problem
from dss.service.access import Access
from dss.service.live.catalog import Snapshot
from dss.service.live.reconcile import Standing
from dss.service.operation import TEXT, Call, Routes
from dss.service.replies import JSON, PAGE_POLICY, Refusal, Reply, json_reply, text_reply
from dss.service.schemas import status as schemas

routes = Routes()


@routes.get("/v1/rulesets", Access.DECIDE, schemas.RuleSets)
def list_rulesets(call: Call) -> Reply:
    """The rule sets, each with its live version and the state of its file."""
    return json_reply({"rulesets": _listing(call, call.service.catalog.snapshot)})


@routes.post("/v1/reload", Access.ADMIN, schemas.RuleSets)
def reload(call: Call) -> Reply:
    """Read the files now, wait until every worker agrees, and list the rule sets."""
    call.service.editor.reload()
    return list_rulesets(call)


@routes.get("/healthz", Access.PUBLIC, schemas.Health)
def healthz(call: Call) -> Reply:
    """Whether the process answers."""
    return json_reply({"status": "ok"})


@routes.get("/readyz", Access.PUBLIC, schemas.Readiness)
def readyz(call: Call) -> Reply:
    """Whether it can decide. A rejected save shows in the body, but the last good version is still ready."""
    snapshot, trouble = call.service.catalog.snapshot, call.service.trouble()
    rulesets = _listing(call, snapshot)
    if not call.gate.allows(call.request.environ, Access.DECIDE):
        rulesets = [ruleset | {"title": None} for ruleset in rulesets if ruleset["errors"]]
    errors = [_shown(call, problem) for problem in (trouble, *call.service.idle_masks()) if problem]
    recorder = call.service.recorder
    if recorder and (recorder.failure or (trouble and trouble.code == "database")):
        raise Refusal(503, "log-unavailable", "the decision log cannot be written", errors=errors, rulesets=rulesets)
    if rulesets and not snapshot.live:
        raise Refusal(503, "nothing-live", "no rule file has a good version", errors=errors, rulesets=rulesets)
    degraded = errors or any(ruleset["errors"] for ruleset in rulesets)
    return json_reply({"status": "degraded" if degraded else "ready", "errors": errors, "rulesets": rulesets})


@routes.get("/metrics", Access.DECIDE, TEXT)
def metrics(call: Call) -> Reply:
    """Prometheus metrics, summed over the workers."""
    return text_reply(call.service.metrics.exposition(call.service.catalog.snapshot), "text/plain; version=0.0.4")


@routes.get("/openapi.json", Access.DECIDE, {JSON: None})
def openapi(call: Call) -> Reply:
    """This API in OpenAPI 3.1, with typed routes for each live rule set."""
    return json_reply(_document(call))


@routes.get("/docs", Access.PUBLIC, {"text/html": None})
def docs(call: Call) -> Reply:
    """This API as a page. It names the rule sets only to those who may use them."""
    page = render_template("docs.html", api=_document(call))
    return text_reply(page, "text/html", {"Content-Security-Policy": PAGE_POLICY})


@routes.get("/v1/access", Access.PUBLIC, schemas.Allowed)
def access(call: Call) -> Reply:
    """What this caller may do, with the token that it sent or with none."""
    environ = call.request.environ
    levels = {level.name.lower(): call.gate.allows(environ, level) for level in Access if level is not Access.PUBLIC}
    one_file = call.service.catalog.folder.only is not None
    return json_reply(levels | {"signed_in": call.gate.knows(environ), "one_file": one_file})


def _document(call: Call) -> dict[str, Any]:
    from dss.service.openapi import document, public_document

    if call.gate.allows(call.request.environ, Access.DECIDE):
        return document(call.service.catalog.snapshot.live, call.request.script_root)
    return public_document(call.request.script_root)


def _listing(call: Call, snapshot: Snapshot) -> list[dict[str, Any]]:
    listing = []
    for name in snapshot.names():
        rules, head = snapshot.live.get(name), snapshot.heads.get(name)
        standing = snapshot.standings.get(name, Standing())
        listing.append(
            {
                "name": name,
                "title": rules and rules.ruleset.title,
                "version": rules and rules.version,
                "rules": rules and len(rules.ruleset.rules),
                "since": head.time if rules and head and head.version == rules.version else None,
                "state": standing.state,
                "errors": [_shown(call, problem) for problem in standing.problems],
            }
        )
    return listing


def _shown(call: Call, problem: Problem) -> dict[str, Any]:
    """A message quotes the rules, or names the database."""
    if call.gate.allows(call.request.environ, Access.READ):
        return problem.to_dict()
    return {"code": problem.code, "line": problem.line, "column": problem.column}
