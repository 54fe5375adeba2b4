"""Kernels: plain Python functions that run as they are on tiny inputs, and compiled by Numba on larger ones."""

import hashlib
import logging
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


log = logging.getLogger("dss")
_kernels: dict[Callable[..., Any], bool] = {}
_compiled: dict[Callable[..., Any], Any] = {}
_lock = threading.Lock()


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Marks a function that Numba can compile. It may call the kernels that its module defines or imports by name."""
    _kernels[function] = True
    return function


def lean[F: Callable[..., Any]](function: F) -> F:
    """Marks a kernel that only other kernels call, and that neither allocates nor returns an array.

    It needs no reference counts, so it compiles and runs faster.
    """
    _kernels[function] = False
    return function


def compiled[F: Callable[..., Any]](function: F) -> F:
    """The kernel as machine code that releases the GIL, cached on disk."""
    with _lock:
        if function not in _compiled:
            _compiled[function] = _compile(function)
    result: F = _compiled[function]
    return result


def fastest[F: Callable[..., Any]](function: F, tiny: bool) -> F:
    """The plain kernel for an input so `tiny` that loading Numba would take longer, unless that is done already."""
    return function if tiny and function not in _compiled else compiled(function)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles again for an array that is read-only or strided. This gives a user's arrays one type."""
    view = array.view() if array.flags.c_contiguous else array.copy()
    view.flags.writeable = False
    return view


def _compile(function: Any) -> Any:
    import numba

    _announce_compiling()
    callees = _reachable(function)
    for callee in callees:
        _allow_calls_to(callee)
    # Numba checks only the kernel's own file for changes, so the cached name carries a digest of its callees' files.
    files = sorted({callee.__code__.co_filename for callee in callees})
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:10]
    twin = FunctionType(function.__code__, function.__globals__, function.__name__)
    twin.__qualname__ += f"_{digest}"
    dispatcher = numba.njit(twin, nogil=True, error_model="numpy")
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        log.warning("no folder can hold the compiled code; set NUMBA_CACHE_DIR so that it is compiled only once")
    if function.__module__.startswith(("dss.", "dss_plugins.")):
        _load_without_compiler(dispatcher._cache)
    return dispatcher


def _load_without_compiler(saved: Any) -> None:
    """Numba imports its whole compiler before it reads its cache, which takes longer than most commands.

    Our kernels need only its runtime. A third party's may call into the rest, so they load as usual.
    """
    from numba.core.runtime import rtsys

    def load(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return saved._load_overload(signature, context)

    if hasattr(saved, "_load_overload"):
        saved.load_overload = load


def _reachable(function: Any) -> list[Any]:
    found = [function]
    for caller in found:
        for value in vars(sys.modules[caller.__module__]).values():
            if isinstance(value, FunctionType) and value in _kernels and value not in found:
                found.append(value)
    return found


@cache
def _allow_calls_to(function: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=_kernels[function])(function)


@cache
def _announce_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, started: Any) -> None:
            if not self.announced and started.data["dispatcher"] in _compiled.values():
                self.announced = True
                log.warning("compiling dss for this machine; that takes up to a minute, once for each install")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
