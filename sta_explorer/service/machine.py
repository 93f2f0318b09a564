"""How much of this machine the process may use: its container's or its SLURM job's share."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil
from loky import cpu_count

MOST_USUAL_WORKERS = 4
OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
NETWORK_FILE_SYSTEM = re.compile(r"nfs|cifs|smb|afp|afs|lustre|gpfs|beegfs|ceph|gluster|sshfs|9p")


def usable_cores() -> int:
    """loky knows of affinity and of a container's quota, but not of a service's or a job's."""
    limits = [cpu_count(), _variable("SLURM_CPUS_PER_TASK") or _variable("SLURM_CPUS_ON_NODE")]
    for folder in _cgroups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                limits.append(math.ceil(int(quota) / int(period)))
    return int(min(limit for limit in limits if limit > 0))


def usual_workers() -> int:
    return min(usable_cores(), MOST_USUAL_WORKERS)


def usable_memory() -> int:
    per_core = _variable("SLURM_MEM_PER_CPU") * _variable("SLURM_CPUS_ON_NODE")
    limits = [psutil.virtual_memory().total, (_variable("SLURM_MEM_PER_NODE") or per_core) * 2**20]
    for folder in _cgroups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                limits.append(int((folder / name).read_text()))
    return min(limit for limit in limits if limit > 0)


def allow_open_files(wanted: int) -> int:
    """Raise the process's limit, which is 256 on macOS, and say how many of `wanted` it allows."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def is_on_a_network(folder: Path) -> bool:
    folder = folder.resolve()
    if folder.drive.startswith("\\\\"):  # On Windows, a mapped drive resolves to its share.
        return True
    above = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    # Of two at one place, such as autofs and what it mounted, the later one counts.
    nearest = max(reversed(above), key=lambda mount: len(mount.mountpoint), default=None)
    return bool(nearest and NETWORK_FILE_SYSTEM.search(nearest.fstype))


def _variable(name: str) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdecimal() else 0


def _cgroups(controller: str) -> Iterator[Path]:
    """The process's own group and every one above it, in version 2 or version 1."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            root = CGROUP_ROOT / controller if controllers else CGROUP_ROOT
            yield from (root / group for group in (own, *own.parents))
