"""The OpenAPI document, made from the routes' declarations and the live rule sets."""

import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from http import HTTPStatus
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.common import resolve_schema_cls
from marshmallow import Schema

from dss.api import Rules
from dss.service.access import Access
from dss.service.operation import Content, Operation
from dss.service.replies import JSON, PROBLEM
from dss.service.routes import OPERATIONS
from dss.service.schemas.common import Problem
from dss.service.schemas.generated import schemas_for

_WHO = {
    Access.PUBLIC: "Open to all.",
    Access.DECIDE: "Open on loopback. Elsewhere it needs the decide token or the admin token.",
    Access.READ: "Open on loopback. Elsewhere it needs the admin token.",
    Access.ADMIN: "Needs the admin token.",
}


def document(live: Mapping[str, Rules], root: str = "") -> dict[str, Any]:
    spec = APISpec(
        "dss",
        version("dss-rules"),
        "3.1.0",
        [MarshmallowPlugin(schema_name_resolver=_component_name)],
        info={"description": "Explained decisions from rule files. Errors are RFC 9457 problem documents."},
        servers=[{"url": root or "/"}],
    )
    spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    by_name = {operation.name: operation for operation in OPERATIONS}
    for name, rules in sorted(live.items()):
        for operation in _typed(by_name["decide"], by_name["score"], rules):
            _add(spec, operation, f"{operation.name}_{name}", f"Rule set {name}")
    for operation in OPERATIONS:
        _add(spec, operation, operation.name, operation.view.__module__.rpartition(".")[2].capitalize())
    described = spec.to_dict()
    # A later release may add members to what it answers.
    for name, component in described["components"]["schemas"].items():
        if not name.endswith("Request"):
            component.pop("additionalProperties", None)
    return described


@lru_cache(4)
def public_document(root: str) -> dict[str, Any]:
    """Anyone may ask for it, and making it costs as much as thousands of decisions."""
    return document({}, root)


def _component_name(schema: Any) -> str:
    """A generated schema has none, and is spelt out where it is used."""
    kind = resolve_schema_cls(schema)
    assert isinstance(kind, type)
    return kind.__name__ if getattr(sys.modules[kind.__module__], kind.__name__, None) is kind else ""


def _typed(decide: Operation, score: Operation, rules: Rules) -> list[Operation]:
    made, name = schemas_for(rules), quote(rules.name, safe="")
    decide, score = _as_declared(decide), _as_declared(score)
    return [
        replace(decide, path=decide.path.format(name=name), body={JSON: made.decide}, replies={JSON: made.decision}),
        replace(score, path=score.path.format(name=name), body={**score.body, JSON: made.score}),
    ]


def _as_declared(operation: Operation) -> Operation:
    """Another version, or extra keys, would not fit the schemas, so only the general route offers those."""
    assert operation.query
    asked = {name: field for name, field in operation.query().fields.items() if name not in ("version", "extra")}
    return replace(operation, query=Schema.from_dict(asked))


def _add(spec: APISpec, operation: Operation, identifier: str, tag: str) -> None:
    text = {"type": "string"}
    parameters: list[dict[str, Any]] = [
        {"in": "path", "name": name, "required": True, "schema": text}
        for name in re.findall(r"{(\w+)}", operation.path)
    ]
    parameters += [
        {"in": "header", "name": name, "description": about, "schema": text}
        for name, about in operation.headers.items()
    ]
    if operation.query:
        parameters.append({"in": "query", "schema": operation.query})
    responses = {status: _content(operation.replies) for status in operation.statuses}
    responses |= {status: _content({PROBLEM: Problem}) for status in _errors(operation)}
    described: dict[str, Any] = {
        "operationId": identifier,
        "tags": [tag],
        "summary": operation.view.__doc__ or operation.name,
        "description": _WHO[operation.access],
        "parameters": parameters,
        "security": {Access.PUBLIC: [], Access.ADMIN: [{"token": []}]}.get(operation.access, [{}, {"token": []}]),
        "responses": {
            str(status): {"description": HTTPStatus(status).phrase, "content": content}
            for status, content in sorted(responses.items())
        },
    }
    if operation.body:
        described["requestBody"] = {"required": not operation.body_optional, "content": _content(operation.body)}
    spec.path(operation.path, operations={operation.method.lower(): described})


def _errors(operation: Operation) -> set[int]:
    errors = {400, 403, 503, *operation.errors}
    if operation.access is not Access.PUBLIC:
        errors |= {401, 422}
    if operation.path.startswith(("/v1/rulesets/", "/v1/tables/", "/v1/runs")):
        errors.add(404)
    if operation.body:
        errors |= {413, 415}
    return errors


def _content(content: Content) -> dict[str, dict[str, type[Schema] | dict[str, str]]]:
    return {
        media_type: {"schema": schema or {"type": "object" if media_type == JSON else "string"}}
        for media_type, schema in content.items()
    }
