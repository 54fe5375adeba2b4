"""For plugins with loops that must be fast: plain Python on tiny tables, and compiled by Numba on larger ones."""

from dss.jit import fastest, kernel, lean
from dss.rules.conditions import Or

__all__ = ["Or", "fastest", "kernel", "lean"]
