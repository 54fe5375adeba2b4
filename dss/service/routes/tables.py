"""Tables that are kept for a while, so that they need not be sent with each request."""

from functools import partial

from dss.service.access import Access
from dss.service.jobs import tables as jobs
from dss.service.jobs.forms import FORM
from dss.service.operation import TABLE, Call, Routes
from dss.service.replies import Reply, json_reply
from dss.service.routes.tasks import run_job, task_of
from dss.service.schemas import tables as schemas
from dss.service.schemas.common import ColumnsQuery

routes = Routes()


@routes.get("/v1/tables", Access.ADMIN, schemas.StoredTables)
def list_tables(call: Call) -> Reply:
    """The uploaded tables, and the examples."""
    return json_reply({"tables": call.service.tables.listed()})


@routes.post(
    "/v1/tables",
    Access.ADMIN,
    schemas.StoredTable,
    query=schemas.UploadQuery,
    body={**TABLE, FORM: schemas.UploadRequest},
    statuses=(201,),
    errors=(409,),
)
def add_table(call: Call) -> Reply:
    """Keep a table until it is deleted or the service stops. It is not read yet."""
    return run_job(call, jobs.store, task_of(call, "table", "data", "names"), call.service.tables)


@routes.get("/v1/tables/{table}", Access.ADMIN, schemas.Profile, query=ColumnsQuery)
def get_table(call: Call, table: str) -> Reply:
    """How the table is read with these options, and each column's distribution by class."""
    return call.service.offload.run(partial(jobs.profile, call.service.tables.find(table), call.query))


@routes.delete("/v1/tables/{table}", Access.ADMIN, schemas.StoredTable, errors=(409,))
def delete_table(call: Call, table: str) -> Reply:
    """Remove an uploaded table, and its runs."""
    about = call.service.tables.find(table).about()
    call.service.tables.remove(table)
    for run in call.service.runs.listed(table):
        call.service.runs.remove(run["id"])
    return json_reply(about)
