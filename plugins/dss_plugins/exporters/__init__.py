"""The built-in exporters."""

from typing import TYPE_CHECKING

from dss import hookimpl

if TYPE_CHECKING:
    from dss.plugin.exporters import Exporter


@hookimpl
def register_exporters() -> "list[Exporter]":
    return []
