"""What is particular to Vulkan: its limits, its lifetimes and its absence."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cayleyd.compute.cpu import Cpu
from cayleyd.compute.interface import METRICS, Metric, Space
from cayleyd.errors import DeviceError, OutOfMemory, OutOfTime, PastLimit
from cayleyd.families.recognise import named


def permutations(cells, count, seed=0):
    return np.random.default_rng(seed).random((count, cells)).argsort().astype(np.uint16)


def matrix(compute, space, metric, states, budget):
    batch = compute.upload(space, space.moves.pack(states), budget)
    return compute.matrix(metric, states[:2], batch, budget)


def test_the_validation_layer_is_listening(vulkan, budget, complaints):
    from cayleyd.compute.vulkan.commands import Job

    device = vulkan().device
    buffer = device.buffer(64)
    buffer.size = buffer.allocation.capacity + 4
    device.run([Job("merge", (buffer, device.buffer(64)), (1, 1, 1, 1), 1, 1)], budget)
    assert any("VkDescriptorBufferInfo" in record.getMessage() for record in complaints)
    complaints.clear()


@pytest.mark.parametrize("name", METRICS)
def test_the_longest_states_outlast_the_loops_of_lavapipe(vulkan, budget, name):
    space, states = Space(named("lrx_65535"), 65535), permutations(65535, 3)
    metric = Metric(name, ring=True, permutations=True)
    ours, theirs = (matrix(c, space, metric, states, budget) for c in (vulkan(), Cpu()))
    assert np.array_equal(ours, theirs)


def test_a_cycle_outlasts_the_loops_of_lavapipe(vulkan, budget):
    space, (origin,) = Space(named("lrx_7"), 7), permutations(7, 1)
    cycle = space, origin, np.zeros((1, 1), np.int32), np.array([70_000]), budget
    assert np.array_equal(vulkan().cycles(*cycle).keys, Cpu().cycles(*cycle).keys)


def test_work_past_a_limit_is_refused(vulkan, budget):
    compute, space = vulkan(binding_bytes=1024, trips=8), Space(named("lrx_9"), 9)
    states = permutations(9, 2)
    with pytest.raises(PastLimit, match="limit of 1,024"):
        compute.cycles(space, states[0], np.zeros((1, 5), np.int32), np.array([500]), budget)
    with pytest.raises(PastLimit, match="limit of 8"):
        matrix(compute, space, Metric("breakpoints"), states // 2, budget)


def test_buffers_are_reused_and_return_to_the_budget(vulkan, budget):
    compute, space, states = vulkan(), Space(named("lrx_9"), 9), permutations(9, 5000)
    matrix(compute, space, Metric("hamming"), states, budget)
    warm = set(compute.device._pool._all)
    for _ in range(20):
        matrix(compute, space, Metric("hamming"), states, budget)
    assert compute.device._pool._all <= warm
    assert compute.device.memory.used == sum(r.nbytes for r in compute.device.residents.held())


def test_the_budget_binds_the_device(vulkan, budget, monkeypatch):
    space, states = Space(named("lrx_9"), 9), permutations(9, 5000)
    with monkeypatch.context() as patch, pytest.raises(OutOfMemory, match="device's memory"):
        patch.setattr(vulkan().device.memory, "limit", 10_000)
        matrix(vulkan(), space, Metric("hamming"), states, budget)
    budget.cancel()
    with pytest.raises(OutOfTime):
        matrix(vulkan(), space, Metric("hamming"), states, budget)


def test_threads_share_the_device(vulkan, budget):
    compute, space = vulkan(staged=True), Space(named("lrx_20"), 20)

    def agrees(seed):
        task = space, Metric("manhattan"), permutations(20, 300, seed), budget
        return np.array_equal(matrix(compute, *task), matrix(Cpu(), *task))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(agrees, range(40)))


def test_a_closed_device_refuses_work(budget):
    from cayleyd.compute.vulkan import Device

    device = Device()
    buffer = device.upload(np.arange(4), budget)
    device.close()
    with pytest.raises(DeviceError, match="closed"):
        device.download(buffer, np.empty(4, np.int64), budget)


ASK_FOR_VULKAN = """
from cayleyd.compute import Devices
from cayleyd.errors import DeviceError

print(Devices().choose("auto").name)
try:
    Devices().choose("vulkan")
except DeviceError as error:
    print(error)
"""
HIDE_THE_LOADER = """
from cffi import FFI
import sys, types

class NoLibraries(FFI):
    def dlopen(self, name):
        return super().dlopen("absent-" + name)

sys.modules["vulkan._vulkancache"] = types.SimpleNamespace(ffi=NoLibraries())
"""


@pytest.mark.parametrize(
    ("prelude", "advice"), [(HIDE_THE_LOADER, "libvulkan1"), ("", "install your GPU's driver")]
)
def test_a_missing_loader_or_driver_says_what_to_install(tmp_path, prelude, advice):
    nothing = str(tmp_path / "none.json")
    environment = os.environ | {"VK_ICD_FILENAMES": nothing, "VK_DRIVER_FILES": nothing}
    command = [sys.executable, "-c", prelude + ASK_FOR_VULKAN]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    default, message = done.stdout.splitlines()
    assert default == "cpu"
    assert advice in message
