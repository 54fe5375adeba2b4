"""The kinds of field that many schemas have. Those of a document are required."""

from typing import Any

from marshmallow import Schema, fields, validate

from dss.service.limits import MAX_PAGE_ROWS


def about(text: str) -> dict[str, str]:
    return {"description": text} if text else {}


def string(text: str = "", *, null: bool = False) -> fields.String:
    return fields.String(required=True, allow_none=null, metadata=about(text))


def strings(text: str = "") -> fields.List[str]:
    return fields.List(fields.String(), required=True, metadata=about(text))


def many(schema: type[Schema], text: str = "") -> fields.List[Any]:
    return fields.List(fields.Nested(schema), required=True, metadata=about(text))


def nullable(kind: type[fields.Field[Any]], text: str = "") -> fields.Field[Any]:
    return kind(required=True, allow_none=True, metadata=about(text))


def outcome() -> fields.Raw:
    return fields.Raw(required=True, allow_none=True, metadata={"type": ["string", "number"]})


def repeated(text: str, **details: Any) -> fields.List[str]:
    return fields.List(fields.String(**details), metadata=about(f"{text} Repeatable."))


def repeated_pairs(text: str) -> fields.List[str]:
    return repeated(text, validate=validate.Regexp(r"^[^=]*=", error="Needs an = and a value."))


def file_part(text: str, **details: Any) -> fields.String:
    return fields.String(metadata={"format": "binary", **about(text)}, **details)


def version_field(text: str) -> fields.String:
    return fields.String(validate=validate.Regexp(r"^[0-9a-f]{1,64}$", error="Not a version."), metadata=about(text))


def table_field(**details: Any) -> fields.String:
    return fields.String(metadata=about("The id of a table in /v1/tables. It needs the admin token."), **details)


def page_size(default: int = 100) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(1, MAX_PAGE_ROWS), metadata=about("Page size."))
