"""Measures a Vulkan device: `python benchmarks/gpu.py DATA [ROW ...]`.

DATA holds topspin/puzzles.csv, kaggle/ and growth/. With no rows it runs those for a card, in about
ten minutes on an H100, or those for a software driver if the device is one.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import mean

import numpy as np

from cayley import Client, Exhausted, Result, Round, Row
from cayley.formats.problems import read_problems
from cayleyd.arrays import State
from cayleyd.compute import Cpu, Devices
from cayleyd.compute.beams import Widths
from cayleyd.compute.vulkan import Vulkan
from cayleyd.engine import Comparison, Engine, speed
from cayleyd.families.recognise import named
from cayleyd.native.budget import Budget
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as pattern_guide
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.winners import Winners
from cayleyd.tables import balls, patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from harness import cold_client, print_table

Lines = Iterator[tuple[str, str]]

LARGE_ICI = {"samples": 40_000, "top": 4000, "rounds": 4, "shorten": False}
NEAREST_STATES, BALL_STATES, BATCH_ROWS = 100_000, 10_000_000, 1000


@dataclass
class Bench:
    """A daemon for whole solves, and a device in this process for what only a beam can count."""

    client: Client
    data: Path
    number: int
    seconds: float
    warm: float

    @property
    def device(self) -> str:
        return f"vulkan:{self.number}"

    @cached_property
    def engine(self) -> Engine:
        return Engine()

    @cached_property
    def devices(self) -> Devices:
        return Devices()

    @property
    def card(self) -> Vulkan:
        return self.devices.vulkan(self.number)

    @cached_property
    def budget(self) -> Budget:
        return self.engine.budget(3600)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.budget.memory, Disk(None))

    def last_rows(self, name: str, count: int) -> list[Row]:
        """Of a Kaggle set, whose puzzle is then warm."""
        rows = list(read_problems(self.data / "kaggle" / name / "test.csv").rows[-count:])
        with suppress(Exhausted):
            self.client.warm(rows[0].puzzle, goal=rows[0].goal, time=self.warm)
        return rows

    def solve(
        self, row: Row, device: str, seconds: float, method: str = "auto", **options: int
    ) -> Result:
        return self.client.solve(
            row.puzzle,
            row.state,
            goal=row.goal,
            method=method,
            device=device,
            time=seconds,
            options=options,
        )

    def search(self, problem: Problem) -> Search:
        random = np.random.default_rng(0)
        return Search(
            problem, self.budget, random, self.tables, Cpu(), Incumbent(), repeatable=True
        )

    def megaminx(self) -> BeamConfig:
        """By the first fitted guide, which has as many views as the later ones."""
        info = json.loads((self.data / "kaggle/megaminx/puzzle_info.json").read_text())
        puzzle = define("megaminx", info["generators"])
        goal = np.arange(puzzle.cells, dtype=np.uint16)
        walk = np.random.default_rng(0).integers(puzzle.moves, size=1000, dtype=np.int32)
        problem = Problem(puzzle, puzzle.play(goal, walk), goal)
        guide = Winners(problem, self.tables, self.budget).get(0, self.budget).guide
        assert guide is not None
        return guide.config(
            problem.start, GoalBall(problem, self.search(problem)).filled(0), self.budget
        )


def rates(bench: Bench) -> Lines:
    configs = {
        "TopSpin(20,4)": speed.topspin(bench.tables, bench.budget),
        "megaminx": bench.megaminx(),
    }
    for name, config in configs.items():
        both = (speed.rates(it, config, bench.budget) for it in (bench.card, Cpu()))
        for width, *timed in zip(speed.WIDTHS, *both, strict=True):
            ours, theirs = (f"{it / 1e9:.3g} G" if it else "not timed" for it in timed)
            yield f"Children a second, {name}, width {width:,}", f"{ours}; CPU {theirs}"


def kaggle(name: str, count: int, bench: Bench) -> Lines:
    results = [
        bench.solve(row, bench.device, bench.seconds) for row in bench.last_rows(name, count)
    ]
    yield f"`kaggle/{name}`, the last {count}, warm, {bench.seconds:g} s each", lengths(results)


def batch(bench: Bench) -> Lines:
    rows = bench.last_rows("megaminx", BATCH_ROWS)
    for device in bench.device, "cpu":
        results = bench.client.batch(rows, device=device, time=2 * bench.seconds)
        found = [it.length for it in results if it.length is not None]
        work = f"{len(rows):,} rows of megaminx in {2 * bench.seconds:g} s, on `{device}`"
        yield work, f"{len(found):,} solved, in {sum(found):,} moves"


def ici(bench: Bench) -> Lines:
    """From the end of the first round, which warms the device, to the end of the last."""
    (state,), timed = bench.client.scramble(puzzle := "topspin_30/4", seed=1), []
    for device in bench.device, "cpu":
        stream = bench.client.solve_stream(
            puzzle, state, method="ici", device=device, time=45, options=LARGE_ICI
        )
        ends = [time.monotonic() for event in stream if isinstance(event, Round)]
        timed.append(float(np.diff(ends).mean()))
    yield f"A round of `ici`, {LARGE_ICI['samples']:,} words on TopSpin(30,4)", race(*timed)


def nearest(bench: Bench) -> Lines:
    labels, timed = [str(label) for label in range(20)], []
    for device in bench.device, "cpu":
        for size in NEAREST_STATES // 10, NEAREST_STATES:  # the first opens the device
            a, b, began = shuffled(size, 1), shuffled(size, 2), time.perf_counter()
            asked = Comparison(named(speed.PUZZLE), a, b, labels, "breakpoints", nearest=1)
            list(bench.engine.distances(asked, device, bench.budget))
        timed.append(time.perf_counter() - began)
    yield f"Nearest by breakpoints, {NEAREST_STATES:,} x {NEAREST_STATES:,}", race(*timed)


def narrow(bench: Bench) -> Lines:
    rows = bench.last_rows("megaminx", 8)
    for device in bench.device, "cpu":
        results = [bench.solve(row, device, 600, "beam", width=3000) for row in rows]
        yield f"Megaminx by `beam` at width 3,000, eight states, on `{device}`", lengths(results)


def host(bench: Bench) -> Lines:
    config, budget, device = (
        speed.topspin(bench.tables, bench.budget),
        bench.budget,
        bench.card.device,
    )
    assert config.layout is not None
    for _ in "cold", "warm":
        beam = bench.card.beam(config.layout, config.start, Widths(1, 1), 0, budget)
        began = time.thread_time()
        beam.advance(speed.ENDLESS, 2000, 2000, budget)
        seconds = time.thread_time() - began
    yield f"Host time for a step, over {beam.cost:,}", f"{seconds / beam.cost * 1e6:.1f} µs"

    puzzle = named(speed.PUZZLE)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    problem, ball = (
        Problem(puzzle, goal[::-1].copy(), goal),
        balls.around_goal(Problem(puzzle, goal, goal), budget),
    )
    while len(ball) < BALL_STATES:
        ball.grow(budget)
    catalogue = patterns.catalogue(problem, bench.tables, budget)
    held = catalogue.get(catalogue.designs[speed.TOKENS - 1], bench.tables, budget)
    config = pattern_guide.config(bench.search(problem), problem, held, ball)
    assert config.layout is not None
    device.limits = replace(device.limits, ball_states=len(ball))
    before = device.submissions
    bench.card.beam(config.layout, config.start, Widths(1, 1), 0, budget)
    yield f"Submissions for a goal ball of {len(ball):,} states", str(device.submissions - before)


def answers(bench: Bench) -> Lines:
    topspin = read_problems(bench.data / "topspin/puzzles.csv")
    bench.client.warm(speed.PUZZLE)
    beams = [
        bench.solve(row, bench.device, bench.seconds, "beam") for row in topspin.select("24-27")
    ]
    yield f"TopSpin ids 24-27 by `beam`, warm, {bench.seconds:g} s each", lengths(beams)
    hubs = [bench.solve(row, bench.device, 60, "hub") for row in topspin.select("0-13")]
    solved, slowest = sum(it.moves is not None for it in hubs), max(it.seconds for it in hubs)
    yield "TopSpin ids 0-13 by `hub`", f"{solved} of {len(hubs)}; the slowest in {slowest:.1f} s"
    began, layers = (
        time.monotonic(),
        bench.client.growth("topspin_10/4", device=bench.device).layers,
    )
    with (bench.data / "growth/top_spin_cayley_growth.csv").open(newline="") as file:
        published = next(json.loads(sizes) for size, sizes in csv.reader(file) if size == "10")
    verdict = "the published layers" if layers == published else "WRONG"
    yield "Growth of `topspin_10/4`", f"{verdict}, in {time.monotonic() - began:.1f} s"


def lengths(results: list[Result]) -> str:
    found = [len(result.moves) for result in results if result.moves is not None]
    if len(found) < len(results):
        return f"only {len(found)} of {len(results)} solved: {found}"
    return f"mean {mean(found):.2f}: {found}"


def race(device: float, cpu: float) -> str:
    return f"{device:.3g} s; CPU {cpu:.3g} s; ratio {cpu / device:.3g}"


def shuffled(count: int, seed: int) -> State:
    return np.random.default_rng(seed).random((count, 20)).argsort().astype(np.uint16)


CARD_ROWS: dict[str, Callable[[Bench], Lines]] = {
    "rates": rates,
    "nearest": nearest,
    "ici": ici,
    "megaminx": partial(kaggle, "megaminx", 10),
    "batch": batch,
    "cube444": partial(kaggle, "cube444", 20),
}
SOFTWARE_ROWS = {"answers": answers, "narrow": narrow, "host": host}


def main() -> None:
    known = CARD_ROWS | SOFTWARE_ROWS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(known)}")
    parser.add_argument("--device", type=int, default=0, help="its number")
    parser.add_argument("--seconds", type=float, default=10, help="for each timed solve")
    parser.add_argument("--warm", type=float, default=60, help="the most seconds for a puzzle")
    asked = parser.parse_args()
    if unknown := set(asked.rows) - set(known):
        parser.error(f"there is no row {min(unknown)}")
    with cold_client() as client:
        bench = Bench(client, asked.data, asked.device, asked.seconds, asked.warm)
        if not all(check.passed for check in client.doctor()):
            raise SystemExit("a device is missing or faulty: see cayley doctor")
        adapter = bench.card.device.adapter
        print(f"{adapter.name}, {adapter.kind}, beside {bench.budget.threads} threads\n")
        rows = asked.rows or (SOFTWARE_ROWS if adapter.software else CARD_ROWS)
        print_table(("Work", "Measured"), (line for row in rows for line in known[row](bench)))
        bench.devices.close()
        bench.engine.close()


if __name__ == "__main__":
    main()
