"""Responses, and errors as RFC 9457 problem documents."""

import logging
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import orjson
from flask import Response
from werkzeug.exceptions import HTTPException

from dss.errors import OUT_OF_MEMORY, DssError, Problem
from dss.service.live.home import BusyError
from dss.store.database import StoreError

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIEnvironment

JSON = "application/json"
PROBLEM = "application/problem+json"
VERSION_HEADER = "DSS-Version"
STATUSES_HEADER = "DSS-Statuses"
NOTICES_HEADER = "DSS-Notices"
PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
DRAWING_TYPES = {"txt": "text/plain", "svg": "image/svg+xml", "dot": "text/vnd.graphviz"}

_ROUTING = {
    400: ("bad-request", "the request is malformed", ""),
    404: ("no-route", "there is no such route", "See /docs."),
    405: ("wrong-method", "this route does not take that method", "See the Allow header."),
}


class Reply(Response):
    """A body that is already in memory. Granian sends a list of bytes in one step, but streams anything else."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self.status, self.headers.to_wsgi_list())
        return [] if environ["REQUEST_METHOD"] == "HEAD" else self.response  # type: ignore[return-value]


def json_reply(document: Any, status: int = 200, content_type: str = JSON) -> Reply:
    return Reply(orjson.dumps(document, option=orjson.OPT_UTC_Z), status, content_type=content_type)


def text_reply(body: str | bytes, media_type: str, headers: dict[str, str] | None = None) -> Reply:
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache", **(headers or {})}
    return Reply(body, headers=headers, content_type=f"{media_type}; charset=utf-8")


def drawing_reply(drawing: str | bytes, form: str, headers: Mapping[str, str] | None = None) -> Reply:
    return text_reply(drawing, DRAWING_TYPES[form], {"Content-Security-Policy": PAGE_POLICY, **(headers or {})})


class Refusal(Exception):
    """A request that gets an error. `members` extend its problem document."""

    def __init__(self, status: int, code: str, detail: str, hint: str = "", **members: Any) -> None:
        super().__init__(detail)
        self.status = status
        self.document = {
            "type": "about:blank",
            "title": HTTPStatus(status).phrase,
            "status": status,
            "detail": detail,
            "code": code,
            "hint": hint,
            "errors": [],
            **members,
        }

    @classmethod
    def of(cls, status: int, error: DssError, hint: str = "") -> Refusal:
        problems = list(map(_for_a_caller, error.problems))
        first = problems[0]
        detail = f"{first.place}: {first.message}" if first.place else first.message
        return cls(status, first.code, detail, hint or first.hint, errors=[each.to_dict() for each in problems])

    def reply(self) -> Reply:
        reply = json_reply(self.document, self.status, PROBLEM)
        if self.status == 401:
            reply.headers["WWW-Authenticate"] = "Bearer"
        elif self.status == 503:
            reply.headers["Retry-After"] = "1"
        return reply


def _for_a_caller(problem: Problem) -> Problem:
    """A plugin's place on the server is for the log. Its message is not, since it may quote the data."""
    if problem.code != "broken-plugin" or problem.source is None:
        return problem
    logging.getLogger("dss").error("a plugin failed at %s", problem.place)
    return replace(problem, hint=f"{problem.hint} The server's log says where.", source=None, line=None)


def both_given(sent: str, parameter: str) -> Refusal:
    return Refusal(422, "bad-body", f"both {sent} and `{parameter}` are given", "Send only one of them.")


def error_reply(error: Exception) -> Reply:
    match error:
        case Refusal():
            return error.reply()
        case StoreError():
            # Where the database lives is not for every caller to know.
            return Refusal(503, "store-unavailable", "the history cannot be used just now", "See /readyz.").reply()
        case BusyError():
            return Refusal.of(503, error).reply()
        case MemoryError():
            return Refusal.of(503, DssError(OUT_OF_MEMORY)).reply()
        case DssError():
            return Refusal.of(422, error).reply()
        case HTTPException(code=int(status)):
            reply = Refusal(status, *_ROUTING.get(status, ("http", error.name.lower(), ""))).reply()
            reply.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
            return reply
    # The exception's own message is left out, since it may quote an input.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("dss").error("a request failed with %s\n%s", type(error).__name__, frames)
    return Refusal(500, "internal", "dss failed on this request", "The server's log says where.").reply()
