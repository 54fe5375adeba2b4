"""Gathering a request's parts for a job in another process."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dss.service.access import Access
from dss.service.bodies import line_break_hint, read_body
from dss.service.jobs.forms import FORM
from dss.service.jobs.task import Task, perform
from dss.service.limits import MAX_UPLOAD_BYTES
from dss.service.operation import Call, require_name
from dss.service.replies import Refusal, Reply


def task_of(call: Call, name: str, *takes: str) -> Task:
    require_name(name)
    request = call.request
    is_form = "data" in takes and request.mimetype == FORM
    if is_form:
        # It may hold a table, and taking it apart is work for the other process.
        call.gate.admit(request.environ, Access.ADMIN)
    body = read_body(request, MAX_UPLOAD_BYTES, is_form) if takes else b""
    if body and request.is_json:
        raise Refusal(415, "json", "this route takes no JSON", f"Send the {takes[0]} itself as the body.")
    boundary = request.mimetype_params.get("boundary", "") if is_form else None
    return Task(name, call.query, takes, body, boundary, line_break_hint(request, body) if body else "", call.table())


def stored_text(call: Call, task: Task) -> str | None:
    """What to work on if the body holds no text. A text may be for a rule set that does not exist yet."""
    is_new = task.body and "version" not in call.query and task.name not in call.service.catalog.snapshot.live
    return None if is_new else call.text(task.name)


def run_job(call: Call, job: Callable[..., Reply], task: Task, *stored: Any) -> Reply:
    return call.service.offload.run(partial(perform, job, task, *stored))
