"""Learn IF-THEN rules from a table, edit them as text, and get explained decisions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dss.api import Rules, load, parse
    from dss.engine.decision import Decision
    from dss.errors import DssError
    from dss.evaluation.api import evaluate
    from dss.learning import learn
    from dss.plugin import hookimpl

__all__ = ["Decision", "DssError", "Rules", "evaluate", "hookimpl", "learn", "load", "parse"]

# Imported on first use, so that deciding one case loads nothing of the learner.
_HOMES = {
    "Decision": "dss.engine.decision",
    "DssError": "dss.errors",
    "Rules": "dss.api",
    "evaluate": "dss.evaluation.api",
    "hookimpl": "dss.plugin",
    "learn": "dss.learning",
    "load": "dss.api",
    "parse": "dss.api",
}


def __getattr__(name: str) -> Any:
    if name == "sklearn":
        return import_module("dss.sklearn")
    if name not in _HOMES:
        raise AttributeError(f"module 'dss' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
