"""A route, declared once for Flask, for access control and for OpenAPI."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, NoReturn

from flask import Request
from marshmallow import Schema, fields

from dss.api import Rules
from dss.service.access import Access, Gate
from dss.service.live.folder import NAME_HINT, is_name
from dss.service.replies import JSON, Refusal, Reply
from dss.service.schemas.loading import load
from dss.service.scratch.tables import StoredTable
from dss.service.service import Service
from dss.text import nearest

View = Callable[..., Reply]
Register = Callable[[View], View]
# By media type. None stands for plain text.
Content = Mapping[str, type[Schema] | None]

RULESET = "/v1/rulesets/{name}"
TEXT: Content = {"text/plain": None}
TABLE: Content = {"text/csv": None, "application/octet-stream": None}


@dataclass(slots=True)
class Call:
    """What a view works with."""

    service: Service
    gate: Gate
    request: Request
    query: Mapping[str, Any]

    def rules(self, name: str) -> Rules:
        """The version that the query names, or else the live one."""
        catalog = self.service.catalog
        if version := self.query.get("version"):
            return self.old_rules(name, version)
        return catalog.snapshot.live.get(name) or self.missing(name)

    def old_rules(self, name: str, version: str) -> Rules:
        self.check_name(name)
        return self.service.catalog.version(name, version) or _no_version(name, version)

    def text(self, name: str, version: str | None = None) -> str:
        """Of that version, or else of the one that `rules` gives, with no need to parse it."""
        version = version or self.query.get("version")
        live = self.service.catalog.snapshot.live.get(name)
        if live and version in (None, live.version):
            return live.text
        if version is None:
            self.missing(name)
        self.check_name(name)
        return self.service.catalog.history.text(name, version) or _no_version(name, version)

    def table(self) -> StoredTable | None:
        """The stored table that the query names."""
        if "table" not in self.query:
            return None
        self.gate.admit(self.request.environ, Access.ADMIN)
        return self.service.tables.find(self.query["table"])

    def check_name(self, name: str) -> None:
        if not self.service.catalog.folder.covers(name):
            self.missing(name)

    def missing(self, name: str) -> NoReturn:
        snapshot = self.service.catalog.snapshot
        if name in snapshot.names():
            detail = f"the rule set {name!r} has no good version yet"
            raise Refusal(404, "no-ruleset", detail, "Its errors are in /v1/rulesets.")
        if not is_name(name):
            hint = NAME_HINT
        elif name in snapshot.heads:
            hint = "It was deleted, and a rollback restores it."
        elif only := self.service.catalog.folder.only:
            hint = f"This service has one file, and so only {only!r}. Serve a folder to have more."
        else:
            close = nearest(name, snapshot.live)
            hint = f"Did you mean {close!r}?" if close else "See /v1/rulesets."
        raise Refusal(404, "no-ruleset", f"there is no rule set {name[:200]!r}", hint)


def require_name(name: str) -> None:
    if not is_name(name):
        raise Refusal(422, "name", "a rule set cannot have this name", NAME_HINT)


def _no_version(name: str, version: str) -> NoReturn:
    detail = f"the rule set {name!r} never had a version {version}"
    raise Refusal(404, "no-version", detail, f"See /v1/rulesets/{name}/versions.")


@dataclass(frozen=True, kw_only=True)
class Operation:
    method: str
    path: str
    access: Access
    view: View
    replies: Content
    query: type[Schema] | None = None
    body: Content
    body_optional: bool
    headers: Mapping[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (200,)
    errors: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.view.__name__

    def read_query(self, request: Request) -> Mapping[str, Any]:
        """A misspelt parameter is refused: ignoring `?verison=` would answer from the wrong version."""
        if self.query is None and self.access is Access.PUBLIC:
            return {}
        schema = (self.query or Schema)()
        hint = f"This route takes: {', '.join(schema.fields) or 'no parameters'}."
        query: dict[str, Any] = {}
        for key, values in request.args.lists():
            repeatable = isinstance(schema.fields.get(key), fields.List)
            if len(values) > 1 and not repeatable:
                raise Refusal(422, "bad-query", "a query parameter is given twice", hint)
            query[key] = values if repeatable else values[0]
        return load(schema, query, "bad-query", hint)


class Routes(list[Operation]):
    def _add(
        self,
        method: str,
        path: str,
        access: Access,
        replies: Content | type[Schema],
        *,
        body: Content | type[Schema] | None = None,
        optional: Content | type[Schema] | None = None,
        **details: Any,
    ) -> Register:
        """A schema stands for JSON. An `optional` body may be left out. The view's docstring goes in /docs."""
        details |= {"replies": _content(replies), "body": _content(body or optional), "body_optional": bool(optional)}

        def register(view: View) -> View:
            self.append(Operation(method=method, path=path, access=access, view=view, **details))
            return view

        return register

    get: partialmethod[Register] = partialmethod(_add, "GET")
    post: partialmethod[Register] = partialmethod(_add, "POST")
    put: partialmethod[Register] = partialmethod(_add, "PUT")
    delete: partialmethod[Register] = partialmethod(_add, "DELETE")


def _content(given: Content | type[Schema] | None) -> Content:
    return {JSON: given} if isinstance(given, type) else given or {}
