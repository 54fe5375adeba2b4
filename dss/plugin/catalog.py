"""What is installed, from where and with which options, as data for the command line and the API."""

from typing import Any

from marshmallow import fields, validate

from dss.plugin.algorithms import Algorithm
from dss.plugin.options import shared_options
from dss.plugin.registry import Registry

_TYPES = {fields.Boolean: "boolean", fields.Integer: "integer", fields.Number: "number"}


def catalog(registry: Registry) -> dict[str, list[dict[str, Any]]]:
    algorithms = [
        {
            "name": name,
            "package": offer.package,
            "description": offer.item.description,
            "regression": offer.item.regression,
            "trees": offer.item.trees,
            "options": options_of(offer.item),
        }
        for name, offer in registry.algorithms.items()
    ]
    loaders = [
        {"name": name, "package": o.package, "description": o.item.description, "extensions": list(o.item.extensions)}
        for name, o in registry.loaders.items()
    ]
    return {"algorithms": algorithms, "loaders": loaders, "problems": [p.to_dict() for p in registry.problems]}


def options_of(algorithm: Algorithm) -> list[dict[str, Any]]:
    return [
        _option(name, field) for name, field in (algorithm.options().fields | shared_options(algorithm).fields).items()
    ]


def _option(name: str, field: fields.Field[Any]) -> dict[str, Any]:
    option = {
        "name": name,
        "type": next((word for kind, word in _TYPES.items() if isinstance(field, kind)), "string"),
        "default": field.load_default if isinstance(field.load_default, str | int | float) else None,
        "description": field.metadata.get("description", ""),
    }
    for check in field.validators:
        if isinstance(check, validate.OneOf):
            option["choices"] = list(check.choices)
        elif isinstance(check, validate.Range):
            option |= {"minimum": check.min, "maximum": check.max}
    return option
