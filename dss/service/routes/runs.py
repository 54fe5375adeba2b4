"""Learning in the background, and what it found."""

from functools import partial
from pathlib import Path
from typing import Any

from dss.service.access import Access
from dss.service.operation import TEXT, Call, Routes
from dss.service.replies import DRAWING_TYPES, JSON, Refusal, Reply, drawing_reply, json_reply, text_reply
from dss.service.schemas import runs as schemas

routes = Routes()

_DRAWING = {JSON: schemas.GrownTree, **dict.fromkeys(DRAWING_TYPES.values())}


@routes.post("/v1/runs", Access.ADMIN, schemas.Run, query=schemas.RunQuery, statuses=(202,), errors=(409,))
def start_run(call: Call) -> Reply:
    """Start to learn from a stored table, and to cross-validate. Nothing goes live."""
    table = call.service.tables.find(call.query["table"])
    return json_reply(call.service.runs.start(table, call.query), 202)


@routes.get("/v1/runs", Access.ADMIN, schemas.Runs, query=schemas.RunsQuery)
def list_runs(call: Call) -> Reply:
    """The runs, or those of one table."""
    return json_reply({"runs": call.service.runs.listed(call.query.get("table"))})


@routes.get("/v1/runs/{run}", Access.ADMIN, schemas.Run)
def get_run(call: Call, run: str) -> Reply:
    """A run's progress, and then its result or its error."""
    return json_reply(call.service.runs.status(run))


@routes.post("/v1/runs/{run}/cancel", Access.ADMIN, schemas.Run)
def cancel_run(call: Call, run: str) -> Reply:
    """End a run's process. A run that has ended stays as it is."""
    return json_reply(call.service.runs.cancel(run))


@routes.delete("/v1/runs/{run}", Access.ADMIN, schemas.Run)
def delete_run(call: Call, run: str) -> Reply:
    """Cancel a run if need be, and forget it."""
    return json_reply(call.service.runs.remove(run))


@routes.get("/v1/runs/{run}/source", Access.ADMIN, TEXT, errors=(409,))
def get_run_source(call: Call, run: str) -> Reply:
    """The rules that were learned from all the rows, ready for a PUT."""
    return text_reply(call.service.runs.read(run, "source"), "text/plain")


@routes.get("/v1/runs/{run}/evaluation", Access.ADMIN, {JSON: None}, query=schemas.EvaluationQuery, errors=(409,))
def get_run_evaluation(call: Call, run: str) -> Reply:
    """The cross-validation, as `dss evaluate --json` gives it."""
    return Reply(call.service.runs.read(run, f"evaluation.{call.query['format']}"), content_type=JSON)


@routes.get("/v1/runs/{run}/tree", Access.ADMIN, _DRAWING, query=schemas.RunTreeQuery, errors=(409,))
def get_run_tree(call: Call, run: str) -> Reply:
    """The tree that was grown, pruned or not."""
    form = call.query["format"]
    drawing = call.service.runs.read(run, f"{_tree(call, run).name}.{form}")
    return Reply(drawing, content_type=JSON) if form == "json" else drawing_reply(drawing, form)


@routes.get("/v1/runs/{run}/nodes/{node}", Access.ADMIN, schemas.NodeDetail, query=schemas.NodeQuery, errors=(409,))
def get_run_node(call: Call, run: str, node: str) -> Reply:
    """The training cases at one node of that tree, and its gain table."""
    stem, about = _tree(call, run), call.service.runs.status(run)
    if not (node.isdecimal() and len(node) < 10):
        raise Refusal(404, "no-node", "a node goes by its number", "Give a place in the tree's `nodes`.")
    table = call.service.tables.find(about["table"])
    return call.service.offload.run(partial(_node, stem, table, about["settings"], int(node), call.query))


def _tree(call: Call, run: str) -> Path:
    result = call.service.runs.finished(run)["result"]
    if result["leaves"] is None:
        detail = f"{result['algorithm']} makes a list of rules, and no tree"
        raise Refusal(409, "no-tree", detail, "Save the rules, and see the tree of that rule set.")
    unpruned = not call.query["pruned"] and result["unpruned_leaves"] is not None
    return call.service.runs.folder(run) / ("unpruned" if unpruned else "pruned")


def _node(*arguments: Any) -> Reply:
    # Only the other process is to load the learner.
    from dss.service.jobs.runs import node

    return node(*arguments)
