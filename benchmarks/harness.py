"""What every benchmark shares. Each module offers `run(rows)`, which yields `Result`s."""

import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

WORK = Path(__file__).parent / ".work"
WORK.mkdir(exist_ok=True)
DSS = Path(sys.executable).with_name("dss")

# A child's rusage starts from its parent's peak, so the child reports its own.
_PEAK = """
import re, sys
from dss.cli.main import main
main(sys.argv[1:], standalone_mode=False)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@dataclass
class Result:
    """Our figure and the peers' for one job. Lower is better, except for a unit that ends in `/s`."""

    job: str
    unit: str
    ours: float
    peers: dict[str, float]


def once(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds(job, repeats=5):
    """The median time of `job()`, after one run to warm it up."""
    job()
    return statistics.median(once(job) for _ in range(repeats))


def command_seconds(*command, repeats=5):
    return seconds(lambda: subprocess.run(command, capture_output=True, check=True), repeats)


def last_line(command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]


def peak_megabytes(*arguments):
    """Of one `dss` command, on Linux."""
    return int(last_line([sys.executable, "-c", _PEAK, *arguments])) / 1024
