"""The API, in the order in which its documentation lists it."""

from dss.service.routes import deciding, editing, log, status

OPERATIONS = [*deciding.routes, *editing.routes, *log.routes, *status.routes]
