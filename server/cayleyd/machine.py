"""The memory and the cores that this process may use, within its cgroups and its SLURM job."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

import psutil

PROCESS = Path("/proc/self")


def usable_memory() -> int:
    """In bytes."""
    return min([psutil.virtual_memory().total, *_cgroup_memory(), *_slurm_memory()])


def usable_cores() -> int:
    """A quota of CPU time counts as the cores that it takes to spend it."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(filter(None, [allowed or 1, *_cgroup_cores(), _slurm_cores()]))


def _cgroup_memory() -> Iterator[int]:
    for group in _cgroups("memory"):
        for name in "memory.max", "memory.high", "memory.limit_in_bytes":
            yield from _numbers(group / name, r"^(\d+)")
        # Version 1 also tells the limits of ancestors that a container hides.
        yield from _numbers(group / "memory.stat", r"^hierarchical_memory_limit (\d+)")


def _cgroup_cores() -> Iterator[int]:
    for group in _cgroups("cpu"):
        names = "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"
        match [it for name in names for it in _numbers(group / name, r"(?:^| )(\d+)")]:
            case [quota, period]:  # no quota is written `max` or -1
                yield math.ceil(quota / period)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's groups and of their ancestors, whose limits all hold."""
    paths = {}
    for controllers, path in re.findall(r"^\d+:([^:]*):(.*)", _text(PROCESS / "cgroup"), re.M):
        if not controllers or controller in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = Path(path)
    mount = r"^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)"
    for root, folder, kind, options in re.findall(mount, _text(PROCESS / "mountinfo"), re.M):
        if kind in paths and (kind == "cgroup2" or controller in options.split(",")):
            # A container mounts its own group, and may still be told the host's name for it.
            path, root = paths[kind], _unescaped(root)
            inner = path.relative_to(root) if path.is_relative_to(root) else Path()
            yield from (_unescaped(folder) / it for it in (inner, *inner.parents))


def _unescaped(path: str) -> Path:
    return Path(re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path))


def _numbers(path: Path, pattern: str) -> list[int]:
    return [int(it) for it in re.findall(pattern, _text(path), re.M)]


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _slurm_memory() -> Iterator[int]:
    """Not every cluster enforces its allocations with cgroups. Zero stands for the whole node."""
    for unit, count in ("NODE", 1), ("CPU", _slurm_cores()), ("GPU", _slurm("GPUS_ON_NODE")):
        if mebibytes := _slurm(f"MEM_PER_{unit}") * count:
            yield mebibytes << 20


def _slurm_cores() -> int:
    return _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE") or _slurm("JOB_CPUS_PER_NODE")


def _slurm(name: str) -> int:
    """Zero if it is not set. Of a list by node, such as `8(x2),4`, the first."""
    number = re.match(r"[0-9]+", os.environ.get(f"SLURM_{name}", ""))
    return int(number[0]) if number else 0
