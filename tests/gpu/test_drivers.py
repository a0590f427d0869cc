"""What lavapipe cannot show, with stand-ins for the answers of other drivers."""

import math
import threading
from dataclasses import replace
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest
import vulkan as vk

from cayleyd.compute.beams import Widths
from cayleyd.compute.vulkan import Device, adapters, allocation, buffers, queue
from cayleyd.compute.vulkan.adapters import Adapter, MemoryType
from cayleyd.compute.vulkan.buffers import Place, shares_memory
from cayleyd.compute.vulkan.commands import Job, fill
from cayleyd.compute.vulkan.pacing import SUBMISSION_SECONDS, Pace
from cayleyd.errors import DeviceError, DeviceLost, OutOfTime
from cayleyd.families.recognise import named
from cayleyd.native.budget import Budget
from configs import config_for
from devices import fail
from helpers import scrambled

NVIDIA, AMD = 0x10DE, 0x1002
VARIABLES = (
    *(f"{kind}_VISIBLE_DEVICES" for kind in ("CUDA", "ROCR", "HIP")),
    *(f"SLURM_{it}" for it in ("JOB_ID", "JOB_GPUS", "STEP_GPUS")),
)


def card(bus, vendor=NVIDIA, **others):
    uuid = UUID(f"{bus:02x}" * 16)
    facts = None, str(bus), "discrete GPU", vendor, uuid, (0, bus, 0), frozenset(), 0, 1 << 31
    return replace(Adapter(*facts, 65535, (), 0, 1 << 34, ""), **others)


@pytest.fixture
def environment(monkeypatch, tmp_path):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(allocation, "NVIDIA_NODE", tmp_path / "nvidiactl")

    def put(settings):
        for name, value in settings.items():
            monkeypatch.setenv(name, value)

    return put


@pytest.mark.parametrize(
    ("vendor", "settings", "ours"),
    [
        (NVIDIA, {}, "17 34 51"),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "1"}, "34"),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": " 2, 0"}, "17 51"),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": ""}, ""),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "NoDevFiles"}, ""),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "0,-1,2"}, "17"),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "7,1"}, ""),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "GPU-3333"}, "51"),
        (NVIDIA, {"CUDA_VISIBLE_DEVICES": "GPU-"}, ""),
        (NVIDIA, {"HIP_VISIBLE_DEVICES": "0"}, "17 34 51"),
        (NVIDIA, {"SLURM_JOB_ID": "9"}, ""),
        (NVIDIA, {"SLURM_JOB_ID": "9", "SLURM_JOB_GPUS": "1,2", "SLURM_STEP_GPUS": "2"}, "51"),
        (NVIDIA, {"SLURM_JOB_GPUS": "2", "CUDA_VISIBLE_DEVICES": "0"}, "17"),
        (AMD, {"CUDA_VISIBLE_DEVICES": "1"}, "34"),
        (AMD, {"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, "51"),
    ],
)
def test_only_the_allocated_cards_are_used(environment, vendor, settings, ours):
    environment(settings)
    found = [card(1, 0, kind="software"), *(card(bus, vendor) for bus in (51, 17, 34))]
    assert [it.name for it in allocation.usable(found)] == [*ours.split(), "1"]


def test_each_card_that_is_passed_over_has_its_reason(environment):
    environment({"CUDA_VISIBLE_DEVICES": "5"})
    allocation.NVIDIA_NODE.touch()
    with pytest.raises(
        DeviceError, match=r"1 is left out by CUDA.*2 lacks Vulkan 1.2.*libegl1.*graphics"
    ):
        allocation.usable([card(1, AMD), card(2, AMD, lacks="Vulkan 1.2")])


def test_the_doctor_fails_a_card_that_vulkan_does_not_see(environment, engine):
    allocation.NVIDIA_NODE.touch()
    if engine._devices.vulkan(0).device.adapter.vendor == NVIDIA:
        pytest.skip("it sees this machine's")
    check = next(it for it in engine.doctor(engine.budget(60)) if not it.passed)
    assert "VK_DRIVER_FILES" in check.detail


@pytest.mark.parametrize(
    ("kind", "types", "shared", "chosen"),
    [
        ("discrete GPU", [(1, 0), (6, 1), (14, 1), (15, 2)], False, (0, 2)),
        ("discrete GPU", [(0, 1), (1, 0), (6, 1), (14, 1), (7, 2)], False, (1, 3)),
        ("discrete GPU", [(0xC1, 0), (7, 0), (1, 0), (0xCE, 1), (14, 1)], False, (2, 4)),
        ("integrated GPU", [(1, 0), (6, 1), (14, 1), (15, 0)], True, (0, 2, 3)),
        ("integrated GPU", [(1, 0), (6, 1), (7, 0), (14, 1)], False, (0, 3)),
    ],
)
def test_buffers_lie_in_the_cards_own_memory(kind, types, shared, chosen):
    adapter = card(1, kind=kind, memory_types=tuple(MemoryType(*it) for it in types))
    assert shares_memory(adapter) == shared
    assert tuple(place.memory_type(adapter, 0xFF) for place in Place)[: len(chosen)] == chosen


@pytest.mark.parametrize(("flags", "family"), [([15, 12, 14], 2), ([4, 7], 1), ([1, 4], None)])
def test_a_queue_without_graphics_is_preferred(monkeypatch, flags, family):
    families = [SimpleNamespace(queueFlags=it) for it in flags]
    monkeypatch.setattr(vk, "vkGetPhysicalDeviceQueueFamilyProperties", lambda _: families)
    assert adapters._queue_family(None) == family


def test_a_portable_driver_is_asked_for_and_its_subset_is_enabled(monkeypatch):
    asked = {}

    def refuse(kind, info, *_):
        names = (info.ppEnabledExtensionNames[i] for i in range(info.enabledExtensionCount))
        asked[kind] = info.flags, [vk.ffi.string(it).decode() for it in names]
        raise vk.VkErrorInitializationFailed

    def offer(*names):
        return lambda *_: [SimpleNamespace(extensionName=name) for name in names]

    monkeypatch.setattr(
        vk, "vkEnumerateDeviceExtensionProperties", offer("VK_KHR_portability_subset")
    )
    monkeypatch.setattr(vk, "vkCreateDevice", lambda _, info, __: refuse("device", info))
    with pytest.raises(DeviceError):
        Device()
    monkeypatch.setattr(
        vk, "vkEnumerateInstanceExtensionProperties", offer("VK_KHR_portability_enumeration")
    )
    monkeypatch.setattr(vk, "vkCreateInstance", lambda info, _: refuse("instance", info))
    with pytest.raises(DeviceError):
        Device()
    assert asked["instance"] == (1, ["VK_KHR_portability_enumeration"])
    assert asked["device"] == (0, ["VK_KHR_portability_subset"])


def test_reads_past_a_binding_are_made_safe(monkeypatch):
    real, robust = vk.vkCreateDevice, []

    def create(handle, info, allocator):
        robust.append(info.pEnabledFeatures.robustBufferAccess)
        return real(handle, info, allocator)

    monkeypatch.setattr(vk, "vkCreateDevice", create)
    Device().close()
    assert robust == [True]


def test_a_fence_that_never_signals_holds_up_neither_cancelling_nor_closing(budget, monkeypatch):
    device, waits = Device(), threading.Semaphore(0)
    buffer, others = device.buffer(64), Budget(math.inf, 1, budget.memory)
    real, destroyed = vk.vkWaitForFences, []

    def stuck(*_):
        waits.release()
        raise vk.VkTimeout

    monkeypatch.setattr(vk, "vkWaitForFences", stuck)
    monkeypatch.setattr(vk, "vkFreeMemory", lambda *arguments: destroyed.append(arguments))
    threading.Thread(target=lambda: (waits.acquire(), device.buffer(64), budget.cancel())).start()
    with pytest.raises(OutOfTime):
        device.run([fill(buffer, 0)], budget)
    monkeypatch.setattr(queue, "STUCK", 0.01)
    with pytest.raises(DeviceLost, match="has not answered"):
        device.run([fill(buffer, 0)], others)
    device.close()
    assert (device.lost, destroyed) == (True, [])
    monkeypatch.undo()
    assert vk.vkWaitForFences is real
    device.close()


def test_what_a_cancelled_submission_uses_is_not_lent_again_before_it_ends(
    vulkan, budget, monkeypatch
):
    device, real, late = vulkan().device, vk.vkWaitForFences, budget.share(math.inf)

    def slow(*_):
        late.cancel()
        raise vk.VkTimeout

    monkeypatch.setattr(vk, "vkWaitForFences", slow)
    used = (buffer := device.buffer(12345)).allocation
    with pytest.raises(OutOfTime):
        device.run([fill(buffer, 0)], late)
    del buffer
    assert device.buffer(12345).allocation is not used
    monkeypatch.setattr(vk, "vkWaitForFences", real)
    assert device.read(device.upload(np.arange(3, dtype="u4"), budget), 3, budget).tolist() == [
        0,
        1,
        2,
    ]


def test_a_large_buffer_leaves_the_pool_alone_and_idle_ones_are_given_back(vulkan, monkeypatch):
    device = vulkan().device
    monkeypatch.setattr(buffers, "monotonic", lambda: now)
    now = 1e9
    small = device.buffer(5000).allocation
    device.buffer(100 << 20)
    assert device.buffer(5000).allocation is small
    assert device.free_bytes and device._pool.nbytes >= 100 << 20
    now += buffers.IDLE_SECONDS
    assert device.free_bytes and device._pool.nbytes < 1 << 20


def test_a_beam_takes_only_what_other_programs_leave(vulkan, budget, monkeypatch):
    compute = vulkan()
    config, _ = config_for(scrambled(named("topspin_12/4"), 3), 2, budget)
    compute.device._pool.trim(0)
    widths = []
    for free in 4 << 20, 40 << 20:
        monkeypatch.setattr(Adapter, "free_bytes", lambda _, free=free: free)
        beam = compute.beam(config.layout, config.start, Widths(10**6, 10**6), 0, budget)
        assert free / 2 < beam._storage.arena.nbytes < free * (1.2 if widths else 1)
        widths.append(beam.width)
        del beam
    assert widths[1] > 8 * widths[0]


def test_the_budget_extension_says_what_is_free(monkeypatch):
    def answer(_, whole):
        budget = vk.ffi.cast("VkPhysicalDeviceMemoryBudgetPropertiesEXT*", whole.pNext)
        budget.heapBudget[1], budget.heapUsage[1] = 900, 200

    monkeypatch.setattr(vk, "vkGetPhysicalDeviceMemoryProperties2", answer)
    assert card(1, heap=1, extensions=frozenset(["VK_EXT_memory_budget"])).free_bytes() == 700


def test_each_shader_has_a_pace_of_its_own():
    pace, costs = Pace(1 << 16), {"quick": 1e-11, "slow": 1e-7}

    def longest(shader, threads):
        times = []
        for submission in pace.cut([Job(shader, (), (), threads, 1)], 1 << 30, 1 << 40):
            times.append(submission.work[shader] * costs[shader])
            pace.note(submission, times[-1])
        return max(times)

    assert longest("quick", 1 << 36) == pytest.approx(SUBMISSION_SECONDS, rel=0.1)
    assert longest("slow", 1 << 22) == pytest.approx(SUBMISSION_SECONDS, rel=0.1)


def test_a_device_that_fails_to_wait_is_lost(budget, monkeypatch):
    device = Device()
    fail(monkeypatch, "vkWaitForFences", vk.VkErrorDeviceLost, [0])
    with pytest.raises(DeviceLost):
        device.run([Job("fill", (device.buffer(4),), (0,), 1, 1)], budget)
    assert device.lost
