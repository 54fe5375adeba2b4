"""The hooks that a plugin may implement. Each returns, or yields, what it offers."""

# Some annotations name what is imported only for the type checker, on which `inspect.signature` would fail.
from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm
    from dss.plugin.exporters import Exporter
    from dss.plugin.loaders import Loader

hookspec = pluggy.HookspecMarker("dss")


@hookspec
def register_loaders() -> Iterable[Loader]:
    """Readers of table files."""
    return ()


@hookspec
def register_algorithms() -> Iterable[Algorithm]:
    """Learners of trees or rule sets."""
    return ()


@hookspec
def register_exporters() -> Iterable[Exporter]:
    """Writers of rule sets in other formats."""
    return ()
