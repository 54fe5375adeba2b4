"""Judging rules before they go live. These views only gather a request's parts: the work is in `dss.service.jobs`."""

from dataclasses import replace

from dss.service.access import Access
from dss.service.bodies import parse_json, read_body
from dss.service.jobs import learning
from dss.service.jobs import reviewing as jobs
from dss.service.jobs.forms import FORM
from dss.service.limits import MAX_CASE_BYTES, REPLAYED_DECISIONS
from dss.service.operation import RULESET, TABLE, TEXT, Call, Routes
from dss.service.replies import DRAWING_TYPES, JSON, Reply
from dss.service.routes.tasks import run_job, stored_text, task_of
from dss.service.schemas import reviewing as schemas
from dss.service.schemas.common import VersionQuery
from dss.service.schemas.deciding import CaseQuery, DecideRequest
from dss.service.schemas.loading import load

routes = Routes()

_TEXT_AND_TABLE = {**TEXT, FORM: schemas.TextAndTableRequest}
_TABLE = {**TABLE, FORM: schemas.TableRequest}
_DRAWING = {JSON: schemas.Tree, **dict.fromkeys(DRAWING_TYPES.values())}


@routes.get(f"{RULESET}/check", Access.READ, schemas.Check, query=VersionQuery)
def get_check(call: Call, name: str) -> Reply:
    """Run the tests of the live version, and find its faults and gaps."""
    return run_job(call, jobs.check, task_of(call, name), call.text(name))


@routes.post(f"{RULESET}/check", Access.READ, schemas.Check, query=schemas.CheckQuery, optional=_TEXT_AND_TABLE)
def check(call: Call, name: str) -> Reply:
    """The same for an unsaved text, or with a table. A form needs the admin token."""
    task = task_of(call, name, "text", "data")
    return run_job(call, jobs.check, task, stored_text(call, task))


@routes.post(f"{RULESET}/diff", Access.READ, schemas.Comparison, query=schemas.DiffQuery, optional=_TEXT_AND_TABLE)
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


@routes.get(f"{RULESET}/tree", Access.READ, _DRAWING, query=schemas.TreeQuery)
def get_tree(call: Call, name: str) -> Reply:
    """The live version as an equivalent decision tree."""
    return run_job(call, jobs.tree, task_of(call, name), call.text(name))


@routes.post(f"{RULESET}/tree", Access.READ, _DRAWING, query=schemas.TreeQuery, optional=TEXT)
def tree(call: Call, name: str) -> Reply:
    """The same for an unsaved text."""
    task = task_of(call, name, "text")
    return run_job(call, jobs.tree, task, stored_text(call, task))


@routes.post(f"{RULESET}/tree/path", Access.READ, schemas.TreePath, query=CaseQuery, body=DecideRequest)
def tree_path(call: Call, name: str) -> Reply:
    """The nodes of that tree which a case reaches. An unknown takes every branch, and nothing is logged."""
    text, document = call.text(name), parse_json(read_body(call.request, MAX_CASE_BYTES))
    case = load(DecideRequest(), document, "bad-body", 'Send {"input": {"NAME": VALUE, ...}}.')["input"]
    return run_job(call, jobs.path, task_of(call, name), text, case)


@routes.post(f"{RULESET}/recount", Access.ADMIN, schemas.Recounted, query=schemas.RecountQuery, optional=_TABLE)
def recount(call: Call, name: str) -> Reply:
    """The live text with its evidence counted again on a table. Nothing goes live."""
    return run_job(call, learning.recount, task_of(call, name, "data"), call.text(name))


@routes.post(f"{RULESET}/learn", Access.ADMIN, schemas.Learned, query=schemas.LearnQuery, optional=_TABLE)
def learn(call: Call, name: str) -> Reply:
    """Rules learned from a table, with the live version's policies and tests kept. Nothing goes live."""
    task = task_of(call, name, "data")
    return run_job(call, learning.learn, task, call.text(name) if call.query["keep"] else None)
