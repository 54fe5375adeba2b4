"""The API, in the order in which its documentation lists it."""

from dss.service.routes import authoring, deciding, editing, log, plugins, reviewing, runs, status, tables

OPERATIONS = [
    *deciding.routes,
    *editing.routes,
    *reviewing.routes,
    *authoring.routes,
    *plugins.routes,
    *tables.routes,
    *runs.routes,
    *log.routes,
    *status.routes,
]
