"""Threads for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

# With fewer rows, starting threads takes longer than they save.
_FEW_ROWS = 20_000


def cores() -> int:
    """Those that this process may use, which in a container can be far fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel[T, R](job: Callable[[T], R], parts: Iterable[T], rows: int) -> list[R]:
    """The results in order, for the parts of a table with this many rows."""
    if rows < _FEW_ROWS:
        return [job(part) for part in parts]
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(job, parts))
