"""Options of any plugin. Kept apart from the tree options, which bring NumPy with them."""

from collections.abc import Mapping
from typing import Any

from marshmallow import Schema, fields

Options = Mapping[str, Any]


def option(kind: type[fields.Field[Any]], default: Any, description: str, *checks: Any) -> Any:
    """A field with what the command line and the API show of it."""
    return kind(load_default=default, validate=list(checks), metadata={"description": description})


def require_schema(name: str, options: object) -> None:
    if not (isinstance(options, type) and issubclass(options, Schema)):
        raise TypeError(f"the options of {name} must be a subclass of marshmallow's Schema")
