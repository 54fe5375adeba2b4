"""Kernels: plain Python functions that run as they are on tiny inputs, and compiled by Numba on larger ones."""

import logging
import sys
import threading
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("dss")
_kernels: dict[str, dict[FunctionType, dict[str, Any]]] = {}
_lock = threading.Lock()


def kernel(function: F) -> F:
    """Marks a function that Numba can compile. It may call the other kernels that its module defines or imports."""
    _kernels.setdefault(function.__module__, {})[cast(FunctionType, function)] = {}
    return function


def compiled(function: F) -> F:
    """The kernel as machine code that releases the GIL, cached on disk."""
    with _lock:
        return cast(F, _compiled_module(function.__module__)[function.__name__])


@cache
def _compiled_module(name: str) -> dict[str, Any]:
    import numba

    namespace = dict(vars(sys.modules[name]))
    for key, value in namespace.items():
        if isinstance(value, FunctionType) and value in _kernels.get(value.__module__, ()):
            if value.__module__ != name:
                namespace[key] = _compiled_module(value.__module__)[value.__name__]
                continue
            # A twin whose globals hold compiled callees leaves the plain function plain.
            twin = FunctionType(value.__code__, namespace, value.__name__, value.__defaults__)
            namespace[key] = numba.njit(twin, nogil=True, cache=True, error_model="numpy")
    return namespace
