"""Writes rules in another format, through the exporter plugins."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from marshmallow import ValidationError

from dss.api import Rules
from dss.errors import OptionError, Problem
from dss.plugin.exporters import Exporter
from dss.plugin.registry import Registry


def export_rules(rules: Rules, exporter: Exporter, options: Mapping[str, Any]) -> str | bytes:
    schema = exporter.options()
    hint = f"{exporter.name} takes: {', '.join(schema.fields) or 'no options'}."
    if unknown := [key for key in options if key not in schema.fields]:
        raise OptionError(*(Problem("unknown-option", f'there is no option "{key}"', hint) for key in unknown))
    try:
        loaded = schema.load(options)
    except ValidationError as error:
        faults = [(key, " ".join(map(str, texts))) for key, texts in error.messages_dict.items()]
        raise OptionError(
            *(Problem("bad-option", f"the option {key} is wrong", text) for key, text in faults)
        ) from None
    return exporter.export(rules, loaded)


def formats_for(path: str, registry: Registry) -> list[str]:
    """The formats that claim the ending of a file's name."""
    suffix = Path(path).suffix.lower()
    return [name for name, offer in registry.exporters.items() if suffix in offer.item.suffixes]
