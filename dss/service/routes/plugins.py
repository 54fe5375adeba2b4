"""What the installed plugins offer, and rules in other formats."""

from dss.service.access import Access
from dss.service.jobs import plugins as jobs
from dss.service.operation import RULESET, Call, Routes
from dss.service.replies import Reply
from dss.service.routes.tasks import run_job, task_of
from dss.service.schemas import plugins as schemas

routes = Routes()


@routes.get("/v1/algorithms", Access.READ, schemas.Algorithms)
def algorithms(call: Call) -> Reply:
    """The installed algorithms, each with the options that a request may set."""
    return call.service.offload.run(jobs.algorithms)


@routes.get("/v1/exporters", Access.READ, schemas.Formats)
def exporters(call: Call) -> Reply:
    """The installed export formats, each with the options that a request may set."""
    return call.service.offload.run(jobs.exporters)


@routes.get(f"{RULESET}/export", Access.READ, {"*/*": None}, query=schemas.ExportQuery)
def export(call: Call, name: str) -> Reply:
    """The live version as a file to download: SQL, Python, PMML, a workbook, a page or a tree."""
    return run_job(call, jobs.export, task_of(call, name), call.text(name))
