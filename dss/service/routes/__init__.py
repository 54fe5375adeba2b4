"""The API, in the order in which its documentation lists it."""

from dss.service.routes import deciding, editing, log, reviewing, status

OPERATIONS = [*deciding.routes, *editing.routes, *reviewing.routes, *log.routes, *status.routes]
