"""Hypothesis strategies for requests with one known flaw, and for bytes that may be anything."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from hypothesis import strategies as st

from cayley.v1 import jobs_pb2, service_pb2
from cayley.v1 import requests_pb2 as pb

Draw = Callable[[st.SearchStrategy[Any]], Any]
Fields = dict[str, Any]

NOISE = st.text(max_size=30).map(lambda text: f"~{text}")
"""No puzzle, method, move, option or job has such a name."""
NOT_POSITIVE = st.floats(max_value=0) | st.just(math.nan)
CALLS = sorted(set(service_pb2.DESCRIPTOR.services_by_name["Cayley"].methods_by_name) - {"Stop"})


class Case(NamedTuple):
    call: str
    data: bytes
    cause: str | None
    """A pattern that its refusal must match. None: it need not be refused."""


def _break_puzzle(draw: Draw, problem: Fields, cells: int) -> str:
    good = {"name": "a", "permutation": draw(st.permutations(range(cells)))}
    entries = st.lists(st.integers(-(2**31), 2**31 - 1) | st.integers(0, cells), max_size=12)
    wrong = draw(entries.filter(lambda it: sorted(it) != list(range(cells))))
    flaws = [
        ({"name": draw(NOISE)}, "puzzle|metric|moves"),
        ({"name": f"lrx_{draw(st.integers(65_536, 10**30))}"}, "limit|puzzle"),
        ({"name": f"topspin_{cells}/{draw(st.integers(cells + 1, 10**6))}"}, "topspin|limit"),
        ({"definition": {}}, "generator"),
        ({"definition": {"generators": [good, good]}}, "two generators"),
        ({"definition": {"generators": [good, {"name": "b", "permutation": wrong}]}}, "'b'"),
        ({"definition": {"generators": [good | {"name": f"a.{draw(NOISE)}"}]}}, "name"),
    ]
    problem["puzzle"], cause = draw(st.sampled_from(flaws))
    return str(cause)


def _break_state(draw: Draw, problem: Fields, cells: int) -> str:
    labels = problem["start"]["labels"]
    flaws = [
        ("start", {"labels": labels[: draw(st.integers(0, cells - 1))]}, "label|empty"),
        ("start", {"labels": labels + draw(st.lists(NOISE, min_size=1, max_size=4))}, "labels"),
        ("start", {"labels": labels, "packed": draw(st.binary(max_size=9)) * 2 + b"\0"}, "packed"),
        (
            "start",
            {"labels": labels, "packed": bytes([draw(st.integers(cells, 255)), 0]) * cells},
            "packed",
        ),
        ("goal", {"labels": labels[1:]}, "goal"),
    ]
    field, problem[field], cause = draw(st.sampled_from(flaws))
    return str(cause)


def _break_settings(draw: Draw, settings: Fields) -> str:
    flaws = [
        ({"method": draw(NOISE)}, "unknown method"),
        ({"seconds": draw(NOT_POSITIVE)}, "time must be positive"),
        ({"device": draw(NOISE)}, "device"),
        ({"options": {draw(NOISE): draw(NOISE)}}, "no option"),
        (
            {"method": "ici", "options": {"top": draw(NOISE | st.integers(max_value=-1).map(str))}},
            "top",
        ),
    ]
    change, cause = draw(st.sampled_from(flaws))
    settings |= change
    return str(cause)


@st.composite
def _searches(draw: Draw) -> Case:
    cells, call = draw(st.integers(4, 9)), draw(st.sampled_from(["Solve", "Shorten", "Batch"]))
    start = {"labels": [str(cell % cells) for cell in range(1, cells + 1)]}
    problem: Fields = {"puzzle": {"name": f"lrx_{cells}"}, "start": start}
    settings, moves = {"seconds": 1.0}, ["R"]
    ticket = {"tie": draw(st.sampled_from(jobs_pb2.Tie.values()))}
    match draw(st.sampled_from(["puzzle", "state", "settings", "ticket", "path"])):
        case "puzzle":
            cause = _break_puzzle(draw, problem, cells)
        case "state":
            cause = _break_state(draw, problem, cells)
        case "settings":
            cause = _break_settings(draw, settings)
        case "ticket":
            ticket["id"], cause = draw(NOISE), "job's id"
        case _:
            call, moves, cause = "Shorten", ["R", draw(NOISE | st.just("X"))], "no move|not solve"
    fields: Fields = {"settings": settings, "ticket": ticket}
    if call == "Batch":
        fields["rows"] = {"puzzles": [problem.pop("puzzle")], "rows": [problem]}
    else:
        fields |= {"problem": problem} | ({"path": {"moves": moves}} if call == "Shorten" else {})
    return Case(call, getattr(pb, f"{call}Request")(**fields).SerializeToString(), cause)


@st.composite
def _questions(draw: Draw) -> Case:
    call = draw(st.sampled_from(["Scramble", "Measure", "Grow", "Warm", "Info"]))
    fields: Fields = {"puzzle": {"name": "lrx_5"}}
    flaws = [({"seconds": draw(NOT_POSITIVE)}, "time must be positive")]
    if call == "Scramble":
        flaws.append(({"count": draw(st.integers(10**6 + 1, 2**32 - 1))}, "limit"))
        flaws.append(({"length": draw(st.integers(10**7 + 1, 2**32 - 1))}, "limit"))
    if call == "Measure":
        fields |= {
            "a": [{"labels": list("01234")}],
            "b": [{"labels": list("43210")}],
            "metric": "hamming",
        }
        flaws.append(({"metric": draw(NOISE)}, "metric"))
        flaws.append(
            ({"b": [{"labels": list("01234"), "cells": draw(st.integers(6, 2**32 - 1))}]}, "labels")
        )
    if draw(st.booleans()):
        cause = _break_puzzle(draw, fields, draw(st.integers(4, 9)))
    else:
        change, cause = draw(st.sampled_from(flaws))
        fields |= change
    return Case(call, getattr(pb, f"{call}Request")(**fields).SerializeToString(), cause)


def _lookup(call: str, id: str) -> Case:
    return Case(call, jobs_pb2.WatchRequest(id=id).SerializeToString(), "has no job")


def _garbled(case: Case, place: int, noise: bytes) -> Case:
    at = place % (len(case.data) + 1)
    return Case(case.call, case.data[:at] + noise + case.data[at + 1 :], None)


FLAWED = st.one_of(
    _searches(),
    _questions(),
    st.builds(_lookup, st.sampled_from(["Watch", "Cancel", "GetJob"]), NOISE),
)
ARBITRARY = st.builds(_garbled, FLAWED, st.integers(0, 999), st.binary(max_size=3)) | st.builds(
    Case, st.sampled_from(CALLS), st.binary(max_size=40), st.none()
)
