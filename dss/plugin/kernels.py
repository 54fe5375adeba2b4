"""For plugins with loops that must be fast: plain Python on tiny tables, and compiled by Numba on larger ones."""

from dss.jit import fastest, kernel, lean

__all__ = ["fastest", "kernel", "lean"]
