"""How much memory a process takes, of what there is. Only Linux tells."""

import os
from contextlib import suppress
from pathlib import Path


def resident_bytes(pid: int) -> int:
    """A cap on address space would count what libraries reserve and never use."""
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def total_bytes(root: Path = Path("/")) -> int:
    """The machine's memory or, if it is less, the limit of this process's control group or of any above that."""
    limits, groups = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")], []
    with suppress(OSError):
        groups = [line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()]
    for _, controllers, path in groups:
        if controllers in ("", "memory"):
            file, group = "memory.limit_in_bytes" if controllers else "memory.max", Path(path.lstrip("/"))
            # A container has its own group at the top, whatever the path says.
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):
                    limits.append(int((root / "sys/fs/cgroup" / controllers / level / file).read_text()))
    return min(limits)
