"""From what a request holds to checked values."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields as dataclass_fields
from typing import Any

from marshmallow import Schema, ValidationError

from dss.data.options import ReadOptions
from dss.service.replies import Refusal


def load(schema: Schema, data: Any, code: str, hint: str) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(data)
    except ValidationError as error:
        errors = [{"input": path, "code": code, "message": text} for path, text in _flatten(error.messages, "")]
        detail = ": ".join(filter(None, (errors[0]["input"], errors[0]["message"])))
        raise Refusal(422, code, detail, hint, errors=errors[:100]) from None
    return loaded


def _flatten(messages: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from _flatten(inner, path if key == "_schema" else f"{path}.{key}" if path else str(key))
    else:
        yield from ((path, str(message)) for message in messages)


def pairs(given: Iterable[str], last: bool = False) -> dict[str, str]:
    """From texts such as `KEY=VALUE`. With `last`, it is the key that may hold `=`, as the class `<=50K` does."""
    return {
        key.strip(): value
        for key, _, value in (each.rpartition("=") if last else each.partition("=") for each in given)
    }


def read_options(query: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that say how a table is read."""
    options = {each.name: query[each.name] for each in dataclass_fields(ReadOptions) if each.name in query}
    return options | {"types": pairs(query.get("type", ()), last=True)}
