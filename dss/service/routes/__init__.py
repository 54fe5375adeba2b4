"""The API, in the order in which its documentation lists it."""

from dss.service.routes import authoring, deciding, editing, exporting, log, reviewing, runs, status, tables

OPERATIONS = [
    *deciding.routes,
    *editing.routes,
    *reviewing.routes,
    *authoring.routes,
    *exporting.routes,
    *tables.routes,
    *runs.routes,
    *log.routes,
    *status.routes,
]
