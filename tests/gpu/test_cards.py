"""Cards as workers of the scheduler. Lavapipe stands in for one or two."""

from dataclasses import replace

import pytest
import vulkan as vk

from cayleyd.compute.vulkan import Vulkan
from cayleyd.engine import Request, Row
from cayleyd.events import DeviceChange, Solution
from cayleyd.families.recognise import named
from cayleyd.schedule.gains import CARD, LEAST_LEAD, Gains
from cayleyd.search.beam import runs
from devices import fail
from helpers import scrambled, solve

PUZZLE = named("topspin_20/4")
TOKENS = {"tokens": "4"}


@pytest.fixture
def cards(engine, monkeypatch):
    """Makes so many of them look like hardware. Returns the waves that each is then given."""

    def install(count):
        listed, real, waves = vk.vkEnumeratePhysicalDevices, Vulkan.advance, []
        monkeypatch.setattr(vk, "vkEnumeratePhysicalDevices", lambda it: [listed(it)[0]] * count)
        for number in range(count):
            device = engine._devices.vulkan(number).device
            device.adapter = replace(device.adapter, kind="discrete GPU")

        def advance(card, strides, budget):
            waves.append((card.label, len(strides)))
            real(card, strides, budget)

        monkeypatch.setattr(Vulkan, "advance", advance)
        return waves

    return install


@pytest.fixture
def beams(monkeypatch):
    """The names of the devices on which runs begin."""
    real, names = runs._beam, []

    def begin(search, *rest):
        names.append("card" if search.card else search.compute.name)
        return real(search, *rest)

    monkeypatch.setattr(runs, "_beam", begin)
    return names


def until(stream, done):
    seen = []
    for event in stream:
        seen.append(event)
        if done():
            break
    return seen


def test_the_cores_work_beside_every_card(engine, cards, beams):
    waves, problem = cards(2), scrambled(PUZZLE, 1)

    def all_at_work():
        return len({label for label, _ in waves}) == 2 and "cpu" in beams[beams.index("card") :]

    stream = engine.solve(problem, Request("beam", 0, "auto", TOKENS), engine.budget(60))
    lengths = [len(it.path) for it in until(stream, all_at_work) if isinstance(it, Solution)]
    assert all_at_work()
    assert lengths == sorted(set(lengths), reverse=True)


def test_a_named_card_has_the_beam_to_itself(engine, beams):
    result = solve(
        scrambled(PUZZLE, 1), "beam", engine=engine, device="vulkan", seconds=1.5, tokens=4
    )
    assert result.device == "vulkan"
    assert "cpu" not in beams


def test_the_rows_of_a_batch_share_dispatches(engine, cards):
    waves, rows = cards(1), [Row(scrambled(PUZZLE, seed)) for seed in range(40)]
    stream = engine.batch(rows, Request("beam", 0, "auto", TOKENS), engine.budget(60))
    until(stream, lambda: any(size >= 10 for _, size in waves))
    assert max(size for _, size in waves) >= 10


def test_a_family_guide_keeps_to_the_cores(engine, cards, beams):
    waves = cards(1)
    assert (
        solve(scrambled(named("pancake_200"), 1), "beam", engine=engine, seconds=0.6).device
        == "cpu"
    )
    assert (waves, set(beams)) == ([], {"cpu"})


@pytest.mark.parametrize(("device", "remedy"), [("auto", "by CPU"), ("vulkan", "reopened")])
def test_the_work_outlives_a_card_that_is_lost_in_its_lane(
    engine, cards, beams, monkeypatch, device, remedy
):
    cards(1)
    real, problem, lost = Vulkan.advance, scrambled(PUZZLE, 1), []

    def advance(*arguments):
        if not lost:
            lost.append(fail(monkeypatch, "vkQueueSubmit", vk.VkErrorDeviceLost, [0]))
        real(*arguments)

    monkeypatch.setattr(Vulkan, "advance", advance)
    stream = engine.solve(problem, Request("beam", 0, device, TOKENS), engine.budget(60))
    change = next(it for it in stream if isinstance(it, DeviceChange))
    assert remedy in change.reason
    beams.clear()
    until(stream, lambda: beams)
    assert set(beams) == {"cpu" if device == "auto" else "card"}


def test_counted_work_repeats_on_a_named_card(engine):
    asked = scrambled(named("topspin_14/4"), 1), "beam"
    one, other = (solve(*asked, engine=engine, device="vulkan", work=0.02, tokens=4) for _ in "ab")
    assert one.path.tolist() == other.path.tolist()


def test_a_card_gives_less_time_where_the_cores_find_the_paths():
    won, lost = Gains(), Gains()
    for gains, finder in (won, CARD), (lost, "insertion"):
        gains.note(100, 90, finder)
        gains.conclude()
    assert (Gains().lead(CARD), won.lead(CARD), lost.lead(CARD)) == (1, 1, LEAST_LEAD)
