"""Tables that are kept for a while, so that they need not be sent with each request."""

from functools import partial

from dss.service import jobs, table_jobs
from dss.service import learning_schemas as schemas
from dss.service.access import Access
from dss.service.operation import Call, Routes
from dss.service.replies import JSON, Reply, json_reply
from dss.service.review_schemas import ColumnsQuery
from dss.service.routes.reviewing import task_of
from dss.service.uploads import FORM

routes = Routes()

_TABLE = {JSON: schemas.StoredTable}


@routes.add("GET", "/v1/tables", Access.ADMIN, replies={JSON: schemas.StoredTables})
def list_tables(call: Call) -> Reply:
    """The uploaded tables, and the examples."""
    return json_reply({"tables": call.service.tables.listed()})


@routes.add(
    "POST",
    "/v1/tables",
    Access.ADMIN,
    query=schemas.UploadQuery,
    body={"text/csv": None, "application/octet-stream": None, FORM: schemas.UploadRequest},
    replies=_TABLE,
    statuses=(201,),
    errors=(409,),
)
def add_table(call: Call) -> Reply:
    """Keep a table until it is deleted or the service stops. It is not read yet."""
    task = task_of(call, "table", "data", "names")
    return call.service.offload.run(partial(jobs.perform, table_jobs.store, task, call.service.tables))


@routes.add("GET", "/v1/tables/{table}", Access.ADMIN, query=ColumnsQuery, replies={JSON: schemas.Profile})
def get_table(call: Call, table: str) -> Reply:
    """How the table is read with these options, and each column's distribution by class."""
    return call.service.offload.run(partial(table_jobs.profile, call.service.tables.find(table), call.query))


@routes.add("DELETE", "/v1/tables/{table}", Access.ADMIN, replies=_TABLE, errors=(409,))
def delete_table(call: Call, table: str) -> Reply:
    """Remove an uploaded table, and its runs."""
    about = call.service.tables.find(table).about()
    call.service.tables.remove(table)
    for run in call.service.runs.listed(table):
        call.service.runs.remove(run["id"])
    return json_reply(about)
