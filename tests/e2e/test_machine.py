"""The limits of cgroups and of SLURM, on trees laid out as the kernel lays them out."""

import os
from types import SimpleNamespace

import pytest

from cayley import Client
from cayleyd import machine

GIB, NO_LIMIT = 1 << 30, 9223372036854771712
V2 = [("/", "all groups", "cgroup2", "rw,nsdelegate")]


def v1(root="/"):
    return [
        (root, "memory", "cgroup", "rw,memory"),
        (root, "cpuset", "cgroup", "rw,cpuset"),
        (root, "cpu,cpuacct", "cgroup", "rw,cpu,cpuacct"),
        ("/", "unified", "cgroup2", "rw"),
    ]


@pytest.fixture
def node(tmp_path, monkeypatch):
    """Has 256 GiB and 64 cores."""
    monkeypatch.setattr(machine, "PROCESS", tmp_path)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(total=256 * GIB))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    for name in [it for it in os.environ if it.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    return tmp_path


CGROUPS = {
    "no limit": ("0::/a", V2, {"a/memory.max": "max", "a/cpu.max": "max 100000"}, 256, 64),
    "a container": ("0::/", V2, {"memory.max": 8 * GIB, "cpu.max": "250000 100000"}, 8, 3),
    "more than there is": ("0::/", V2, {"memory.max": 999 * GIB, "cpu.max": "99000 1000"}, 256, 64),
    "a part of a core": ("0::/", V2, {"memory.high": GIB, "cpu.max": "10000 100000"}, 1, 1),
    "ancestors, and no sibling": (
        "0::/job/step:0/task",
        V2,
        {
            "job/memory.max": 4 * GIB,
            "job/step:0/memory.max": 16 * GIB,
            "job/step:0/cpu.max": "400000 50000",
            "job/step:0/task/memory.max": "max",
            "job/other/memory.max": GIB,
        },
        4,
        8,
    ),
    "version 1": (
        "5:cpuset:/\n4:memory:/slurm/job\n2:cpu,cpuacct:/slurm/job\n0::/",
        v1(),
        {
            "memory/slurm/memory.limit_in_bytes": 8 * GIB,
            "memory/slurm/job/memory.limit_in_bytes": NO_LIMIT,
            "cpu,cpuacct/slurm/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/slurm/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/slurm/job/cpu.cfs_quota_us": 600000,
            "cpu,cpuacct/slurm/job/cpu.cfs_period_us": 100000,
        },
        8,
        6,
    ),
    "a container of version 1, in a pod": (
        "4:memory:/pod/box\n2:cpu,cpuacct:/pod/box",
        v1("/pod/box"),
        {
            "memory/memory.limit_in_bytes": NO_LIMIT,
            "memory/memory.stat": f"cache 0\nhierarchical_memory_limit {2 * GIB}\ntotal_rss 9",
            "cpu,cpuacct/cpu.cfs_quota_us": 200000,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
        },
        2,
        2,
    ),
}


@pytest.mark.parametrize("case", CGROUPS)
def test_the_tightest_cgroup_holds(node, case):
    membership, mounts, files, gibibytes, cores = CGROUPS[case]
    lines = ["22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw"]
    for root, folder, kind, options in mounts:
        escaped = str(node / folder).replace(" ", r"\040")
        lines.append(f"30 22 0:26 {root} {escaped} rw,nosuid shared:4 - {kind} cgroup {options}")
    (node / "mountinfo").write_text("\n".join(lines))
    (node / "cgroup").write_text(f"{membership}\n")
    for name, content in files.items():
        path = node / ("all groups" if mounts is V2 else "") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{content}\n")
    assert (machine.usable_memory(), machine.usable_cores()) == (gibibytes * GIB, cores)


@pytest.mark.parametrize(
    ("variables", "gibibytes", "cores"),
    [
        ({}, 256, 64),
        ({"MEM_PER_NODE": "8192", "CPUS_ON_NODE": "4"}, 8, 4),
        ({"MEM_PER_NODE": "0", "CPUS_ON_NODE": "128"}, 256, 64),
        ({"MEM_PER_CPU": "2048", "CPUS_ON_NODE": "16", "CPUS_PER_TASK": "4"}, 8, 4),
        ({"MEM_PER_CPU": "1024", "JOB_CPUS_PER_NODE": "12(x2),4"}, 12, 12),
        ({"MEM_PER_GPU": "10240", "GPUS_ON_NODE": "2", "CPUS_PER_TASK": ""}, 20, 64),
    ],
)
def test_a_slurm_allocation_holds_without_cgroups(node, monkeypatch, variables, gibibytes, cores):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert (machine.usable_memory(), machine.usable_cores()) == (gibibytes * GIB, cores)


def test_binding_variables_do_not_pin_the_daemon(serve):
    served = serve(OMP_PROC_BIND="true", OMP_PLACES="cores", GOMP_CPU_AFFINITY="0")
    with Client(served.address) as client:
        assert client.status().threads == machine.usable_cores()
    assert os.sched_getaffinity(served.process.pid) == os.sched_getaffinity(0)


def test_the_budget_and_the_threads_follow_the_allocation(serve):
    with Client(serve(SLURM_MEM_PER_NODE="1024", SLURM_CPUS_PER_TASK="1").address) as client:
        assert client.status().threads == 1
        assert GIB // 4 < client.status().memory_limit < GIB // 2


def test_shifts_give_what_pdep_and_pext_do(serve, client):
    def answers(daemon):
        for puzzle in "lrx_4", "pancake_8", "topspin_10/4", "topspin_20/4":
            (state,) = client.scramble(puzzle, length=12, seed=1)
            for method in ["bidirectional"] if "20" in puzzle else ["bidirectional", "ici"]:
                yield daemon.solve(puzzle, state, method=method, seed=1, time=60).moves

    with Client(serve(CAYLEY_NO_PDEP="1").address) as shifting:
        assert list(answers(shifting)) == list(answers(client))
