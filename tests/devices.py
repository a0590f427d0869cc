"""Fixtures of devices, for tests/compute and tests/gpu."""

import logging
import logging.handlers
from dataclasses import replace

import pytest

from cayleyd.compute import Cpu, Devices
from cayleyd.engine import Engine
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget


@pytest.fixture
def budget():
    return Budget(60, 2, Memory(1 << 30))


@pytest.fixture(scope="session")
def complaints():
    """What the validation layer has said."""
    handler = logging.handlers.BufferingHandler(10**6)
    logger = logging.getLogger("cayleyd.compute.vulkan")
    logger.addHandler(handler)
    yield handler.buffer
    logger.removeHandler(handler)


@pytest.fixture(scope="session")
def open_device(complaints):
    from cayleyd.compute.vulkan import Device

    device = Device(validate=True)
    yield device
    device.close()
    assert [record.getMessage() for record in complaints] == []


@pytest.fixture
def vulkan(open_device, complaints):
    """Makes a device with other limits. Any validation message fails the test."""
    from cayleyd.compute.vulkan import Vulkan

    own = open_device.limits

    def limited(**limits):
        open_device.limits = replace(own, **limits)
        return Vulkan(open_device)

    yield limited
    open_device.limits = own
    while open_device.residents.evict():
        pass
    messages = [record.getMessage() for record in complaints]
    complaints.clear()
    assert messages == []


@pytest.fixture
def engine(complaints):
    """An engine of its own, whose devices are validated."""
    engine = Engine(memory=1 << 30, threads=2)
    engine._devices = Devices(validate=True)
    yield engine
    engine.close()
    assert [record.getMessage() for record in complaints] == []


@pytest.fixture(params=["cpu", "portable", "vulkan", "staged", "cramped"])
def compute(request, monkeypatch):
    if request.param == "portable":
        monkeypatch.setenv("CAYLEY_PORTABLE", "1")
    if request.param in ("cpu", "portable"):
        return Cpu()
    limits = {
        "vulkan": {},
        "staged": {"staged": True, "staging_bytes": 4000},
        "cramped": {"binding_bytes": 1 << 15, "groups": 3, "work": 1 << 16, "trips": 300},
    }
    return request.getfixturevalue("vulkan")(**limits[request.param])


def fail(monkeypatch, call, error, when):
    """Makes the calls of a Vulkan function fail whose numbers, from 0, are in `when`."""
    import vulkan as vk

    real, calls = getattr(vk, call), iter(range(10**9))

    def failing(*arguments):
        if next(calls) in when:
            raise error
        return real(*arguments)

    monkeypatch.setattr(vk, call, failing)
