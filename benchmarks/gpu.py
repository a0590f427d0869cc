"""Measures the Vulkan device: `python benchmarks/gpu.py DATA`, in under ten minutes on an H100.

DATA holds topspin/puzzles.csv, kaggle/megaminx/ and growth/. With --software it measures instead
what a software driver such as lavapipe can show: that the paths and the layers are right.
"""

import argparse
import csv
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean

import numpy as np

from cayley import Client, Exhausted, Result, Round, Row
from cayley.formats.problems import read_problems
from cayleyd.compute import Compute, Devices
from cayleyd.compute.beams import Widths
from cayleyd.engine import Comparison, Engine
from cayleyd.families.recognise import named
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as guide
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from harness import cold_client, print_table

Line = tuple[str, str]

TOPSPIN = "topspin_20/4"
TOKENS, STEPS = 5, 50
"""The beams that are timed. They end before any can arrive."""
WIDTHS = 1 << 14, 1 << 17, 1 << 20, 1 << 22
"""Each device is credited with its best."""
LARGE_ICI = {"samples": 40_000, "top": 4000, "rounds": 6, "shorten": False}
NEAREST_STATES = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="vulkan", help="such as vulkan:1")
    parser.add_argument("--software", action="store_true", help="the rows for a software driver")
    parser.add_argument("--scale", type=float, default=1, help="shrinks every size and time")
    asked = parser.parse_args()
    with cold_client() as client:
        checks = client.doctor()
        print(*(f"{it.subject}: {it.detail}\n" for it in checks if " " not in it.subject), sep="\n")
        if not all(check.passed for check in checks):
            raise SystemExit("a device is missing or faulty: see cayley doctor")
        rows = software_rows if asked.software else gpu_rows
        print_table(("Work", "Measured"), rows(client, asked.data, asked.device, asked.scale))


def software_rows(client: Client, data: Path, device: str, scale: float) -> Iterator[Line]:
    topspin = read_problems(data / "topspin/puzzles.csv")
    client.warm(TOPSPIN)
    beams = [solve(client, row, "beam", device, 15 * scale) for row in topspin.select("24-27")]
    yield f"TopSpin ids 24-27 by `beam`, warm, {15 * scale:g} s each", lengths(beams)
    hubs = [solve(client, row, "hub", device, 60 * scale) for row in topspin.select("0-13")]
    solved, slowest = sum(it.moves is not None for it in hubs), max(it.seconds for it in hubs)
    yield "TopSpin ids 0-13 by `hub`", f"{solved} of {len(hubs)}; the slowest in {slowest:.1f} s"
    began, layers = time.monotonic(), client.growth("topspin_10/4", device=device).layers
    verdict = "the published layers" if layers == published_growth(data) else "WRONG"
    yield "Growth of `topspin_10/4`", f"{verdict}, in {time.monotonic() - began:.1f} s"


def gpu_rows(client: Client, data: Path, device: str, scale: float) -> Iterator[Line]:
    engine = Engine()
    ours, theirs = beam_rates(engine, device, scale)
    yield (
        "Children scored a second on TopSpin(20,4)",
        f"{ours / 1e6:,.1f} million; CPU with {engine.status().threads} threads"
        f" {theirs / 1e6:,.1f} million; ratio {ours / theirs:.3g}",
    )
    count = int(NEAREST_STATES * scale)
    timed = [nearest_seconds(engine, name, count) for name in (device, "cpu")]
    yield f"Nearest by breakpoints, {count:,} x {count:,}", race(*timed)
    engine.close()

    options = LARGE_ICI | {
        name: max(1, int(LARGE_ICI[name] * scale)) for name in ("samples", "top")
    }
    timed = [round_seconds(client, name, options) for name in (device, "cpu")]
    yield f"A round of `ici`, {options['samples']:,} words on TopSpin(30,4)", race(*timed)

    rows = read_problems(data / "kaggle/megaminx/test.csv").rows[-10:]
    with suppress(Exhausted):
        client.warm(rows[0].puzzle, goal=rows[0].goal, time=90 * scale)
    beams = [solve(client, row, "beam", device, 30 * scale) for row in rows]
    yield f"The last ten of megaminx, warm, {30 * scale:g} s each", lengths(beams)


def solve(client: Client, row: Row, method: str, device: str, seconds: float) -> Result:
    return client.solve(
        row.puzzle, row.state, goal=row.goal, method=method, device=device, time=seconds
    )


def lengths(results: list[Result]) -> str:
    found = [len(result.moves) for result in results if result.moves is not None]
    if len(found) < len(results):
        return f"only {len(found)} of {len(results)} solved: {found}"
    return f"mean {mean(found):.1f}: {found}"


def race(device: float, cpu: float) -> str:
    return f"{device:.3g} s; CPU {cpu:.3g} s; ratio {cpu / device:.3g}"


def published_growth(data: Path) -> list[int]:
    with (data / "growth/top_spin_cayley_growth.csv").open(newline="") as file:
        return next(list(json.loads(layers)) for size, layers in csv.reader(file) if size == "10")


def shuffled(count: int, seed: int) -> np.typing.NDArray[np.uint16]:
    return np.random.default_rng(seed).random((count, 20)).argsort().astype(np.uint16)


def beam_rates(engine: Engine, device: str, scale: float) -> tuple[float, float]:
    """Runs the beam directly, since only it knows exactly how many states it has expanded."""
    budget, devices = engine.budget(600), Devices()
    tables, goal = Tables(budget.memory, Disk(None)), np.arange(20, dtype=np.uint16)
    problem = Problem(named(TOPSPIN), shuffled(1, 0)[0], goal)
    catalogue = patterns.catalogue(problem, tables, budget)
    held = catalogue.get(catalogue.designs[TOKENS - 1], tables, budget)
    cpu, gpu = devices.choose("cpu"), devices.choose(device)
    search = Search(problem, budget, np.random.default_rng(0), tables, cpu, Incumbent())
    config = guide.config(search, problem, held, GoalBall(problem, search).filled(0))
    widths = [int(w * scale) + 1 for w in WIDTHS]
    rates = [max(parent_rate(one, config, w, budget) for w in widths) for one in (gpu, cpu)]
    devices.close()
    return rates[0] * problem.puzzle.moves, rates[1] * problem.puzzle.moves


def parent_rate(compute: Compute, config: BeamConfig, width: int, budget: Budget) -> float:
    assert config.layout is not None
    beam = compute.beam(config.layout, config.start, Widths(width, width), 0, budget)
    beam.advance(1, STEPS, STEPS, budget)  # compiles the shaders
    began, parents = time.perf_counter(), 0
    while not beam.over:  # this leaves the last slice uncounted, so the rate errs low
        parents = beam.expanded
        beam.advance(4 * width, STEPS, STEPS, budget)
    return parents / (time.perf_counter() - began)


def nearest_seconds(engine: Engine, device: str, count: int) -> float:
    labels = [str(label) for label in range(20)]
    for size in 10, count:  # the first opens the device
        a, b, began = shuffled(size, 1), shuffled(size, 2), time.perf_counter()
        asked = Comparison(named(TOPSPIN), a, b, labels, "breakpoints", nearest=1)
        list(engine.distances(asked, device, engine.budget(120)))
    return time.perf_counter() - began


def round_seconds(client: Client, device: str, options: dict[str, int]) -> float:
    """From the end of the first round, which warms the device, to the end of the last."""
    puzzle = "topspin_30/4"
    (state,) = client.scramble(puzzle, seed=1)
    stream = client.solve_stream(
        puzzle, state, method="ici", device=device, time=45, options=options
    )
    ends = [time.monotonic() for event in stream if isinstance(event, Round)]
    return (ends[-1] - ends[0]) / (len(ends) - 1) if len(ends) > 1 else float("nan")


if __name__ == "__main__":
    main()
