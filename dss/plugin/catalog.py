"""What is installed, from where and with which options, as data for the command line and the API."""

import math
from decimal import Decimal
from enum import Enum
from typing import TYPE_CHECKING, Any

from marshmallow import fields, validate

from dss.plugin.registry import Offer, Registry

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm
    from dss.plugin.exporters import Exporter

_TYPES = {fields.Boolean: "boolean", fields.Integer: "integer", fields.Number: "number"}


def catalog(registry: Registry) -> dict[str, list[dict[str, Any]]]:
    algorithms = [described(offer) for offer in registry.algorithms.values()]
    loaders = [
        {"name": name, "package": o.package, "description": o.item.description, "extensions": list(o.item.extensions)}
        for name, o in registry.loaders.items()
    ]
    exporters = [described_exporter(offer) for offer in registry.exporters.values()]
    problems = [problem.to_dict() for problem in registry.problems]
    return {"algorithms": algorithms, "loaders": loaders, "exporters": exporters, "problems": problems}


def described(offer: Offer[Algorithm]) -> dict[str, Any]:
    return {
        "name": offer.item.name,
        "package": offer.package,
        "description": offer.item.description,
        "regression": offer.item.regression,
        "trees": offer.item.trees,
        "options": options_of(offer.item),
    }


def described_exporter(offer: Offer[Exporter]) -> dict[str, Any]:
    return {
        "name": offer.item.name,
        "package": offer.package,
        "description": offer.item.description,
        "suffixes": list(offer.item.suffixes),
        "media_type": offer.item.media_type,
        "options": [_option(name, field) for name, field in offer.item.options().fields.items()],
    }


def options_of(algorithm: Algorithm) -> list[dict[str, Any]]:
    from dss.plugin.options import shared_options

    return [
        _option(name, field) for name, field in (algorithm.options().fields | shared_options(algorithm).fields).items()
    ]


def _option(name: str, field: fields.Field[Any]) -> dict[str, Any]:
    option: dict[str, Any] = {
        "name": name,
        "type": next((word for kind, word in _TYPES.items() if isinstance(field, kind)), "string"),
        "default": _plain(field.load_default, field),
        "description": str(field.metadata.get("description", "")),
    }
    if isinstance(field, fields.Enum):
        option["choices"] = [_plain(member, field) for member in field.enum]
    for check in field.validators:
        if isinstance(check, validate.OneOf):
            option["choices"] = [_plain(choice, field) for choice in check.choices]
        elif isinstance(check, validate.Range):
            option |= {"minimum": _plain(check.min, field), "maximum": _plain(check.max, field)}
    return option


def _plain(value: object, field: fields.Field[Any]) -> str | int | float | None:
    """The value as a user would set it, or None if JSON cannot hold it."""
    if isinstance(value, Enum):
        value = value.value if getattr(field, "by_value", True) else value.name
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, str | int) else None
