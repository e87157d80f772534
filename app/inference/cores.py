"""How many cores this process may really use."""

import math
import os
from contextlib import suppress
from pathlib import Path

_sharers = 1


def share_cores(processes: int) -> None:
    """This process is one of several that serve side by side. Call it before any pool of threads is made."""
    global _sharers
    _sharers = processes


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """A container sees all of the host's cores, so its CPU quota counts as well as its affinity."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min([cores, *_quotas(cgroups, membership)]) / _sharers)


def _quotas(cgroups: Path, membership: Path) -> list[int]:
    limits = [[cgroups / "cpu.max"], [cgroups / "cpu/cpu.cfs_quota_us", cgroups / "cpu/cpu.cfs_period_us"]]
    with suppress(OSError):
        # Outside a container's own namespace, as under systemd, any ancestor group may hold the limit.
        own = Path(membership.read_text().splitlines()[-1].split(":", 2)[2].lstrip("/"))
        limits += [[cgroups / group / "cpu.max"] for group in (own, *own.parents)]
    quotas = []
    for files in limits:
        with suppress(OSError):
            quota, period = " ".join(file.read_text() for file in files).split()
            if quota not in ("max", "-1"):
                quotas.append(math.ceil(int(quota) / int(period)))
    return quotas
