"""What every benchmark shares. Each module offers `run(rows)`, which yields `Result`s."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path

WORK = Path(__file__).parent / ".work"
WORK.mkdir(exist_ok=True)


@dataclass
class Result:
    """Our figure and the peers' for one job. Lower is better, except for a unit that ends in `/s`."""

    job: str
    unit: str
    ours: float
    peers: dict[str, float]


def seconds(job, repeats=5):
    """The median time of `job()`, after one run to warm it up."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
