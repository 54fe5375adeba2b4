"""Judging rules before they go live. These views only gather a request's parts: the work is in `jobs`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dss.service import jobs
from dss.service import review_schemas as schemas
from dss.service.access import Access
from dss.service.bodies import line_break_hint, parse_json, read_body
from dss.service.folder import NAME_HINT, is_name
from dss.service.limits import MAX_CASE_BYTES, MAX_UPLOAD_BYTES, REPLAYED_DECISIONS
from dss.service.operation import Call, Routes
from dss.service.replies import JSON, Refusal, Reply
from dss.service.schemas import CaseQuery, DecideRequest, VersionQuery, load
from dss.service.uploads import FORM

routes = Routes()

_CHECK, _TREE = "/v1/rulesets/{name}/check", "/v1/rulesets/{name}/tree"
_TEXT = {"text/plain": None}
_TEXT_AND_TABLE = {**_TEXT, FORM: schemas.TextAndTableRequest}
_TABLE = {"text/csv": None, "application/octet-stream": None, FORM: schemas.TableRequest}
_DRAWING = {JSON: schemas.Tree, **dict.fromkeys(jobs.DRAWING_TYPES.values())}


@routes.add("GET", _CHECK, Access.READ, query=VersionQuery, replies={JSON: schemas.Check})
def get_check(call: Call, name: str) -> Reply:
    """Run the tests of the live version, and find its faults and gaps."""
    return run_job(call, jobs.check, task_of(call, name), call.text(name, call.query.get("version")))


@routes.add(
    "POST",
    _CHECK,
    Access.READ,
    query=schemas.CheckQuery,
    body=_TEXT_AND_TABLE,
    body_optional=True,
    replies={JSON: schemas.Check},
)
def check(call: Call, name: str) -> Reply:
    """The same for an unsaved text, or with a table. A form needs the admin token."""
    task = task_of(call, name, "text", "data")
    return run_job(call, jobs.check, task, stored_text(call, task))


@routes.add(
    "POST",
    "/v1/rulesets/{name}/diff",
    Access.READ,
    query=schemas.DiffQuery,
    body=_TEXT_AND_TABLE,
    body_optional=True,
    replies={JSON: schemas.Comparison},
)
def diff(call: Call, name: str) -> Reply:
    """Which cases an unsaved text, or another version, decides otherwise. A form or the log needs the admin token."""
    query, environ, service = call.query, call.request.environ, call.service
    if query.get("logged"):
        call.gate.admit(environ, Access.ADMIN)
    unasked = REPLAYED_DECISIONS if service.settings.log and call.gate.allows(environ, Access.ADMIN) else 0
    task = replace(task_of(call, name, "text", "data"), query={"logged": unasked, **query})
    old = call.text(name, query.get("old"))
    # With nothing named, a text that was left out by mistake must not pass as equivalent.
    new = call.text(name, query.get("new")) if query.keys() & {"old", "new"} else None
    return run_job(call, jobs.diff, task, old, new, service.home.database.url if task.query["logged"] else None)


@routes.add("GET", _TREE, Access.READ, query=schemas.TreeQuery, replies=_DRAWING)
def get_tree(call: Call, name: str) -> Reply:
    """The live version as an equivalent decision tree."""
    return run_job(call, jobs.tree, task_of(call, name), call.text(name, call.query.get("version")))


@routes.add("POST", _TREE, Access.READ, query=schemas.TreeQuery, body=_TEXT, body_optional=True, replies=_DRAWING)
def tree(call: Call, name: str) -> Reply:
    """The same for an unsaved text."""
    task = task_of(call, name, "text")
    return run_job(call, jobs.tree, task, stored_text(call, task))


@routes.add(
    "POST", f"{_TREE}/path", Access.READ, query=CaseQuery, body={JSON: DecideRequest}, replies={JSON: schemas.TreePath}
)
def tree_path(call: Call, name: str) -> Reply:
    """The nodes of that tree which a case reaches. An unknown takes every branch, and nothing is logged."""
    text, document = call.text(name, call.query.get("version")), parse_json(read_body(call.request, MAX_CASE_BYTES))
    case = load(DecideRequest(), document, "bad-body", 'Send {"input": {"NAME": VALUE, ...}}.')["input"]
    return run_job(call, jobs.path, task_of(call, name), text, case)


@routes.add(
    "POST",
    "/v1/rulesets/{name}/recount",
    Access.ADMIN,
    query=schemas.RecountQuery,
    body=_TABLE,
    body_optional=True,
    replies={JSON: schemas.Recounted},
)
def recount(call: Call, name: str) -> Reply:
    """The live text with its evidence counted again on a table. Nothing goes live."""
    return run_job(call, jobs.recount, task_of(call, name, "data"), call.text(name, call.query.get("version")))


@routes.add(
    "POST",
    "/v1/rulesets/{name}/learn",
    Access.ADMIN,
    query=schemas.LearnQuery,
    body=_TABLE,
    body_optional=True,
    replies={JSON: schemas.Learned},
)
def learn(call: Call, name: str) -> Reply:
    """Rules learned from a table, with the live version's policies and tests kept. Nothing goes live."""
    task = task_of(call, name, "data")
    return run_job(call, jobs.learn, task, call.text(name, call.query.get("version")) if call.query["keep"] else None)


@routes.add("GET", "/v1/algorithms", Access.READ, replies={JSON: schemas.Algorithms})
def algorithms(call: Call) -> Reply:
    """The installed algorithms, each with the options that a request may set."""
    # Listing them runs the plugins' code, which has no place in a process that decides.
    return call.service.offload.run(jobs.algorithms)


def task_of(call: Call, name: str, *takes: str) -> jobs.Task:
    request = call.request
    if not is_name(name):
        raise Refusal(422, "name", "a rule set cannot have this name", NAME_HINT)
    is_form = "data" in takes and request.mimetype == FORM
    if is_form:
        # It may hold a table, and taking it apart is work for the other process.
        call.gate.admit(request.environ, Access.ADMIN)
    body = read_body(request, MAX_UPLOAD_BYTES, is_form) if takes else b""
    if body and request.is_json:
        raise Refusal(415, "json", "this route takes no JSON", f"Send the {takes[0]} itself as the body.")
    boundary = request.mimetype_params.get("boundary", "") if is_form else None
    return jobs.Task(
        name, call.query, takes, body, boundary, line_break_hint(request, body) if body else "", call.table()
    )


def stored_text(call: Call, task: jobs.Task) -> str | None:
    """What to work on if the body holds no text. A text may be for a rule set that does not exist yet."""
    version = call.query.get("version")
    is_new = task.body and not version and task.name not in call.service.catalog.snapshot.live
    return None if is_new else call.text(task.name, version)


def run_job(call: Call, job: Callable[..., Reply], task: jobs.Task, *stored: Any) -> Reply:
    return call.service.offload.run(partial(jobs.perform, job, task, *stored))
