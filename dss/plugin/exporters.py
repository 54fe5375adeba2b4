"""What an exporter plugin builds on."""

from collections.abc import Callable
from dataclasses import dataclass

from marshmallow import Schema

__all__ = ["Exporter"]


@dataclass(frozen=True)
class Exporter:
    name: str
    description: str
    export: Callable[..., str | bytes]
    suffixes: tuple[str, ...]
    media_type: str = "text/plain"
    options: type[Schema] = Schema
