"""Threads for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor

# For a smaller one, starting threads takes longer than they save.
SMALL_JOB = 20_000


def cores() -> int:
    """Those that this process may use, which in a container can be far fewer than the machine has."""
    return os.process_cpu_count() or 1


class _AtOnce(Executor):
    def submit[**P, R](self, job: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        done: Future[R] = Future()
        done.set_result(job(*args, **kwargs))
        return done


def pool_for(size: int) -> Executor:
    """A thread for each core or, for a job of few rows or cells, the caller's own."""
    return _AtOnce() if size < SMALL_JOB else ThreadPoolExecutor(cores())


def in_parallel[T, R](job: Callable[[T], R], parts: Iterable[T], rows: int) -> list[R]:
    """The results in order, for the parts of a table with this many rows."""
    with pool_for(rows) as pool:
        return list(pool.map(job, parts))
