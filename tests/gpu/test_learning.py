"""Fitting on a device, which must give the CPU's weights bit for bit."""

from dataclasses import replace

import numpy as np
import pytest
import vulkan as vk

from cayleyd.compute import Cpu
from cayleyd.compute.lessons import pulls
from cayleyd.search.fitted import training
from cayleyd.tables.fitted import tuples
from cayleyd.tables.fitted.network import Layout
from devices import fail
from helpers import lattice_of, phase_of


def layout_of(name, target, budget):
    phase = phase_of(lattice_of(name), target=target)
    return Layout(phase, tuples.choose(phase, 2e6, 0, budget))


@pytest.mark.parametrize("limits", [{}, {"staged": True}, {"binding_bytes": 1 << 20, "groups": 30}])
@pytest.mark.parametrize(
    ("name", "target", "states"),
    [("cube_3:htm", "", 11), ("cube_3:htm", "[UD].?|[FBRL]2", 2), ("topspin_20/4", "", 128)],
)
def test_a_lesson_changes_the_weights_as_on_the_cpu(vulkan, budget, limits, name, target, states):
    lessons = replace(training._lessons(layout_of(name, target, budget)), states=states, blocks=35)
    weights = np.random.default_rng(0).integers(-(1 << 17), 1 << 17, lessons.weights, np.int32)
    asked = weights, pulls(0.01), [5, 6, 2**31 + 7], budget
    ours, theirs = (it.learner(lessons, budget)(*asked) for it in (vulkan(**limits), Cpu()))
    assert theirs.any()
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("failures", [[], range(3, 10**6)])
def test_a_guide_is_the_same_wherever_it_is_fitted(vulkan, budget, monkeypatch, failures):
    monkeypatch.setattr(training, "WALK_BLOCKS", 16)
    layout, compute = layout_of("cube_3:htm", "", budget), vulkan()
    fail(monkeypatch, "vkQueueSubmit", vk.VkErrorOutOfDeviceMemory, failures)
    before = compute.device.submissions
    ours, theirs = (
        training.Training(layout, 0.005, False, budget).finish(budget, it)
        for it in (compute, Cpu())
    )
    assert compute.device.submissions - before >= 3
    assert all(map(np.array_equal, ours, theirs))
