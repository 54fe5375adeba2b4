"""The exporters that come with dss. Each is imported when it runs, since some stand on large libraries."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

import dss

if TYPE_CHECKING:
    from dss.plugin.exporters import Exporter, Options, Rules

WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _from(module: str) -> Callable[[Rules, Options], str | bytes]:
    return lambda rules, options: import_module(f"{__name__}.{module}").export(rules, options)


@dss.hookimpl
def register_exporters() -> list[Exporter]:
    from dss.plugin.exporters import DRAWINGS, Exporter
    from dss_plugins.exporters.sql_options import SqlOptions

    def drawing(suffix: str) -> Callable[[Rules, Options], str]:
        return lambda rules, _: DRAWINGS[suffix](rules.tree())

    return [
        Exporter("sql", "One CASE expression", _from("sql"), (".sql",), "application/sql", SqlOptions),
        Exporter("python", "A module with no dependencies", _from("python"), (".py",), "text/x-python"),
        Exporter("pmml", "A PMML 4.4 model", _from("pmml"), (".pmml",), "application/xml"),
        Exporter("xlsx", "A decision table for Excel", _from("workbook"), (".xlsx",), WORKBOOK),
        Exporter("html", "One printable page", _from("page"), (".html", ".htm"), "text/html"),
        Exporter("svg", "The tree, as a picture", drawing(".svg"), (".svg",), "image/svg+xml"),
        Exporter("dot", "The tree, for Graphviz", drawing(".dot"), (".dot", ".gv"), "text/vnd.graphviz"),
    ]
