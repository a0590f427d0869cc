"""Devices as the command line shows them, through a real daemon."""

import json

import pytest

from cayley import BadInput, DeviceChange, Solution
from cayley.cli.posing import Style
from cayley.cli.searches import follow
from cayley.decoding import EventReader
from cayleyd import events
from cayleyd.wire import replies


def test_the_doctor_passes_and_status_shows_what_it_left(cayley):
    doctor = cayley("doctor")
    assert doctor.returncode == 0
    assert "vulkan:0 beam" in doctor.stdout
    assert "vulkan:0: pattern tables of" in cayley("status").stdout
    assert json.loads(cayley("status", "--json").stdout)["residents"][0]["size"] > 0


def test_growth_on_a_named_device(cayley):
    ours, theirs = (cayley("growth", "topspin_7/4", "--device", d) for d in ("vulkan", "cpu"))
    assert (ours.returncode, ours.stdout) == (0, theirs.stdout)
    assert "no device vulkan:9" in cayley("growth", "lrx_5", "--device", "vulkan:9").stderr


def test_a_change_of_device_crosses_the_wire():
    (event,) = EventReader()(replies.encoded(events.DeviceChange("cpu", "it was lost"), 2, 0.0, []))
    assert event == DeviceChange("cpu", "it was lost")


def test_a_search_that_fails_still_prints_its_best_path(capsys):
    def stream():
        yield Solution(["L", "X"], "beam", 0.1)
        raise BadInput("the Vulkan device was lost")

    with pytest.raises(BadInput):
        follow(stream(), False, Style("lrx_5", "native"))
    assert capsys.readouterr().out.startswith("L.X\n")
