"""Memory, loss, the choice of a device, and the doctor."""

from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
import vulkan as vk

from cayleyd.compute import Cpu, Devices
from cayleyd.compute.automatic import Automatic
from cayleyd.compute.beams import Widths
from cayleyd.compute.costs import Costs
from cayleyd.engine import Comparison, Request, Row, speed
from cayleyd.errors import BadInput, DeviceError, PastLimit
from cayleyd.events import DeviceChange, Solution
from cayleyd.families.recognise import named
from configs import config_for, finish, started
from devices import fail
from helpers import events, scrambled, solve

PROBLEM = scrambled(named("topspin_12/4"), 3)
NARROW = {"width": 100, "tokens": 4}


def lose(monkeypatch, when):
    fail(monkeypatch, "vkQueueSubmit", vk.VkErrorDeviceLost, when)


@pytest.fixture
def favoured(engine, monkeypatch):
    """An engine whose automatic choice takes lavapipe for a GPU that always wins.

    Only timed requests choose automatically.
    """
    gpu = engine._devices.vulkan(0)
    gpu.device.adapter = replace(gpu.device.adapter, kind="discrete GPU")
    monkeypatch.setattr(Costs, "favour_gpu", lambda *_: True)
    return engine


def test_tables_are_uploaded_once_and_shown(engine):
    device = engine._devices.vulkan(0).device
    solve(PROBLEM, "beam", engine=engine, device="vulkan", **NARROW)
    cold = device.traffic
    solve(scrambled(PROBLEM.puzzle, 4), "beam", engine=engine, device="vulkan", **NARROW)
    assert device.traffic - cold < 10_000 < cold
    shown = [resident.description for resident in engine.status().residents]
    assert any(line.startswith("vulkan:0: pattern tables of topspin_12/4") for line in shown)


def test_cold_residents_make_room(vulkan, budget, monkeypatch):
    compute = vulkan()
    monkeypatch.setattr(compute.device.memory, "limit", 6 << 20)
    for cells in 12, 13, 14, 16, 12:
        config, _ = config_for(scrambled(named(f"topspin_{cells}/4"), 1), 4, budget)
        started(compute, config, 10, budget).advance(1, 9, 9, budget)
    held = " ".join(str(it.description) for it in compute.device.residents.held())
    assert "tables of topspin_12/4" in held
    assert "tables of topspin_13/4" not in held


def test_a_driver_out_of_memory_narrows_the_beam(vulkan, budget, monkeypatch):
    real, compute = vk.vkAllocateMemory, vulkan()

    def stingy(device, request, allocator):
        if request.allocationSize > 1 << 20:
            raise vk.VkErrorOutOfDeviceMemory
        return real(device, request, allocator)

    monkeypatch.setattr(vk, "vkAllocateMemory", stingy)
    config, _ = config_for(PROBLEM, 4, budget)
    beam = compute.beam(config.layout, config.start, Widths(50_000, 50_000), 0, budget)
    assert beam.width < 2000
    assert PROBLEM.solved_by(finish(beam, config, budget))


def test_a_named_width_that_cannot_be_had_is_an_error(engine, monkeypatch):
    monkeypatch.setenv("CAYLEY_DEVICE_MEMORY", "8")
    with pytest.raises(PastLimit, match=r"width of 500,000 cannot be had: .* 8 MiB"):
        solve(PROBLEM, "beam", engine=engine, device="vulkan", width=500_000, tokens=4)


@pytest.mark.parametrize("kind", ["software", "discrete GPU"])
def test_a_named_device_without_room_for_the_tables_is_an_error(engine, monkeypatch, kind):
    monkeypatch.setenv("CAYLEY_DEVICE_MEMORY", "0")
    device = engine._devices.vulkan(0).device
    device.adapter = replace(device.adapter, kind=kind)
    with pytest.raises(PastLimit, match="the puzzle's tables do not fit"):
        solve(PROBLEM, "beam", engine=engine, device="vulkan")


def test_an_automatic_device_without_room_leaves_the_work_to_the_cpu(favoured, monkeypatch):
    fail(monkeypatch, "vkAllocateMemory", vk.VkErrorOutOfDeviceMemory, range(10**9))
    for method, options in ("beam", NARROW), ("ici", {}):
        result = solve(PROBLEM, method, engine=favoured, seconds=60, **options)
        assert (result.device, result.path is not None) == ("cpu", True)


@pytest.mark.parametrize("method", ["beam", "ici"])
@pytest.mark.parametrize("submission", [0, 5, 12])
def test_a_lost_device_is_reopened(engine, monkeypatch, method, submission):
    lose(monkeypatch, [submission])
    options = NARROW if method == "beam" else {"samples": 40, "shorten": False}
    problem = PROBLEM if method == "beam" else scrambled(named("topspin_8/4"), 1)
    *stream, result = events(problem, method, engine=engine, device="vulkan", **options)
    assert DeviceChange("vulkan", "the Vulkan device was lost, and it was reopened") in stream
    assert problem.solved_by(result.path)


def test_a_named_device_that_stays_lost_ends_in_an_error_after_its_paths(engine, monkeypatch):
    request, paths = Request("beam", 0, "vulkan", {"tokens": "4"}), []
    with pytest.raises(DeviceError, match="did not reopen"):
        for event in engine.solve(PROBLEM, request, engine.budget(30)):
            if isinstance(event, Solution):
                paths.append(event.path)
                lose(monkeypatch, [0])
                fail(monkeypatch, "vkCreateDevice", vk.VkErrorInitializationFailed, [0])
    assert PROBLEM.solved_by(paths[-1])


def test_a_batch_reports_a_loss_and_ends_if_it_keeps_coming(engine, monkeypatch):
    request = Request("beam", 0, "vulkan", {"tokens": "4", "width": "100"})
    lose(monkeypatch, range(10**9))
    reports = []
    with pytest.raises(DeviceError, match="lost"):
        reports.extend(engine.batch([Row(PROBLEM)] * 2, request, engine.budget(30)))
    assert any(isinstance(report, DeviceChange) for report in reports)


def test_an_automatic_device_that_is_lost_gives_way_to_the_cpu(favoured, monkeypatch):
    assert solve(PROBLEM, "beam", engine=favoured, seconds=60, **NARROW).device == "vulkan"
    lose(monkeypatch, [1])
    *stream, result = events(PROBLEM, "beam", engine=favoured, seconds=60, **NARROW)
    assert [event.device for event in stream if isinstance(event, DeviceChange)] == ["cpu"]
    assert (result.device, PROBLEM.solved_by(result.path)) == ("cpu", True)


def test_automatic_distances_outlive_a_loss(favoured, monkeypatch):
    states = np.random.default_rng(0).random((9, 12)).argsort().astype(np.uint16)
    asked = Comparison(PROBLEM.puzzle, states, states, list("abcdefghijkl"), "hamming")
    lose(monkeypatch, [0])
    ours, theirs = (next(favoured.distances(asked, d, favoured.budget(9))) for d in ("auto", "cpu"))
    assert np.array_equal(ours.values, theirs.values)
    assert favoured._devices.describe()[1].endswith("lost")


def test_auto_on_a_named_device_runs_the_resident_beam(engine):
    problem = scrambled(named("topspin_20/4"), 1)
    assert solve(problem, work=0.05, engine=engine, device="vulkan").path is not None
    assert "beam_score" in engine._devices.vulkan(0).device.shaders_run


def test_the_automatic_choice_follows_the_measured_costs(budget):
    gpu = Cpu()
    automatic = Automatic(Costs(), lambda: [gpu])

    def on_gpu(size):
        """On a GPU that takes half a second to start, and is then ten times as fast."""
        compute, record = automatic.assign("work", size, budget)
        record(size, 0.5 + size * 1e-7 if compute is gpu else size * 1e-6)
        return compute is gpu

    sizes = 1000, 1000, 10**5, 10**5, 10**5, 10**7, 10**7, 10**9, 10**5, 1000
    assert [on_gpu(size) for size in sizes] == [0, 0, 1, 1, 0, 1, 1, 1, 0, 0]


def test_the_automatic_choice_passes_over_a_software_driver(budget, monkeypatch):
    monkeypatch.setattr(Costs, "favour_gpu", lambda *_: True)
    devices = Devices()
    devices.choose("auto").assign("work", 1, budget)
    devices._opener.join()
    hardware = devices.describe()[1:]
    software = devices.vulkan(0).device.adapter.software
    assert bool(hardware) != software
    assert (devices.choose("auto").assign("work", 1, budget).compute.name == "cpu") == software
    devices.close()


def test_devices_are_chosen_by_number(engine, monkeypatch):
    listed = vk.vkEnumeratePhysicalDevices
    monkeypatch.setattr(vk, "vkEnumeratePhysicalDevices", lambda i: [listed(i)[0]] * 2)
    solve(PROBLEM, "beam", engine=engine, device="Vulkan:1", **NARROW)
    assert [line[:8] for line in engine.status().devices] == ["cpu", "vulkan:1"]
    with pytest.raises(DeviceError, match=r"no device vulkan:2: choose from vulkan:0 \("):
        engine._devices.choose("vulkan:2")
    with pytest.raises(BadInput, match="vulkan:N"):
        engine._devices.choose("vulkan:")


def test_the_doctor_runs_every_shader(engine):
    assert all(check.passed for check in list(engine.doctor(engine.budget(60))))
    files = (resources.files("cayleyd") / "shaders").iterdir()
    shaders = {file.name.removesuffix(".spv") for file in files if file.name.endswith(".spv")}
    assert engine._devices.vulkan(0).device.shaders_run == shaders


@pytest.mark.parametrize(
    ("shader", "subject"), [("variety", "cycles"), ("spread", "tables"), ("beam_trace", "beam")]
)
def test_the_doctor_notices_a_shader_that_does_nothing(engine, monkeypatch, shader, subject):
    device = engine._devices.vulkan(0).device
    run = device.run
    monkeypatch.setattr(
        device, "run", lambda jobs, *rest: run((j for j in jobs if j.shader != shader), *rest)
    )
    (failed,) = (check for check in engine.doctor(engine.budget(60)) if not check.passed)
    assert failed.subject.endswith(subject)
    assert "driver" in failed.detail


def test_the_doctor_times_each_width_that_is_within_reach(engine, monkeypatch):
    monkeypatch.setattr(speed, "WIDTHS", (64, 256, 1 << 31))
    monkeypatch.setattr(speed, "TOKENS", 3)
    timed = [it for it in engine.doctor(engine.budget(60), benchmark=True) if "width" in it.subject]
    name = engine._devices.vulkan(0).device.adapter.name
    assert [it.detail.count("million") for it in timed] == [2, 2, 0]
    assert all(it.passed and name in it.detail for it in timed)
