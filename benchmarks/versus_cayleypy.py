"""Beside CayleyPy 0.2: its generators, its published layers, its walks and its beam.

python benchmarks/versus_cayleypy.py SITE_PACKAGES [TRIAL ...]
"""

import argparse
import csv
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from cayley import BadInput, Client
from cayleyd.engine import Engine, Request
from cayleyd.families.recognise import named
from cayleyd.puzzles.labels import pose
from harness import cold_client, print_table

SIZES = range(2, 9)
FURTHER_SIZES: dict[str, Sequence[tuple[int, ...]]] = {
    "lrx": [(), (2,), (3,)],
    "top_spin": [(), (2,), (3,), (5,)],
    "cubic_pancake": [(it,) for it in range(1, 8)],
    "three_cycles_01i": [(), (0,)],
    "lsl_cycles": [(), (0,)],
    "generalized_stars": [(), (2,), (3,)],
    "koltsov3": [(), (2, 0), (2, 2), (1, 0, 1), (1, 2, 3)],
    "conjugacy_classes": [(2,), (3,), (2, 2), (3, 2), (4, 2), (3, 3), (2, 2, 2)],
    "rand_generators": [(2,), (3,)],
    **{
        name: [(it,) for it in range(1, 6)]
        for name in (
            "wrapped_k_cycles",
            "increasing_k_cycles",
            "consecutive_k_cycles",
            "sheveleva2",
        )
    },
}
RENAMED = {"pancake": "Kaggle's, which count from 2"}
CUBES = {
    "cube_222_fixed_htm": "cube_2:htm:R,U,F",
    "cube_222_fixed_qtm": "cube_2:qtm:R,U,F",
    "cube_222_htm": "cube_2:htm:R,U,F,L,D,B",
    "cube_222_qtm": "cube_2",
    "cube_222_qstm": "cube_2",
    "cube_333_htm": "cube_3:htm",
    "cube_333_qtm": "cube_3:qtm",
}
WIDTH, CELLS = 100_000, 24


def peer(module: str = "") -> Any:
    return import_module(f"cayleypy{module}")


def their_graph(family: str, n: int, others: tuple[int, ...]) -> Any:
    """None where it has none, or none whose moves have names of their own."""
    np.random.seed(0)
    sizes = [{others: None}] if family == "conjugacy_classes" else others
    try:
        graph = getattr(peer().PermutationGroups, family)(n, *sizes)
    except (AssertionError, IndexError):
        return None
    return graph if len(set(graph.generator_names)) == graph.n_generators else None


def generators(client: Client) -> None:
    def rows() -> Iterator[list[object]]:
        for family in (it for it in vars(peer().PermutationGroups) if it[0] != "_"):
            count, refused, different = 0, [], []
            for n, others in ((n, it) for n in SIZES for it in FURTHER_SIZES.get(family, [()])):
                if (theirs := their_graph(family, n, others)) is None:
                    continue
                name = f"{family}_{'/'.join(map(str, (n, *others)))}"
                try:
                    ours = client.definition(name).to_cayleypy()
                except BadInput:
                    refused.append(name)
                    continue
                count += 1
                same = np.array_equal(ours.generators_permutations, theirs.generators_permutations)
                named_alike = family in RENAMED or ours.generator_names == theirs.generator_names
                taken = client.definition(theirs).to_cayleypy()
                if not (same and named_alike and taken.generator_names == theirs.generator_names):
                    different.append(name)
            yield [family, count, ", ".join(different), ", ".join(refused), RENAMED.get(family, "")]

    print_table(["Family", "Members", "Different", "Refused", "Names"], rows())


def published(table: str, key: str) -> tuple[Any, list[str] | None]:
    """The puzzle and the goal of a table's row. No puzzle if it is none of permutations."""
    sizes = key.replace(",", "/")
    if table.endswith("_cayley"):
        return f"{table.removesuffix('_cayley')}_{sizes}", None
    if table.endswith("_coset"):
        return f"{table.removesuffix('_coset')}_{len(key)}", list(key)
    if table == "puzzles" and key not in CUBES:
        if key == "cube_222_atm":
            return peer().Puzzles.rubik_cube(2, "ATM"), None
        own = getattr(peer().Puzzles, key, None)
        return own() if own else peer().GapPuzzles.puzzle(key), None
    if table == "globes":
        rows, columns = map(int, key.split(","))
        return f"globe_{sizes}", list(map(str, range(2 * columns * (rows + 1))))
    if table == "puzzles":
        return CUBES[key], None
    return f"rings_{sizes}" if table == "hungarian_rings" else None, None


def layers(client: Client, seconds: float) -> None:
    def rows() -> Iterator[list[object]]:
        for file in sorted(Path(peer().__file__).with_name("data").glob("*_growth.csv")):
            whole, begun, different = 0, 0, []
            for key, text in csv.reader(file.read_text().splitlines()):
                puzzle, goal = published(file.stem.removesuffix("_growth"), key)
                if puzzle is not None:
                    ours, theirs = client.growth(puzzle, goal=goal, time=seconds), json.loads(text)
                    if (
                        ours.layers[: len(theirs)]
                        != theirs[: None if ours.complete else len(ours.layers)]
                    ):
                        different.append(key)
                    whole += len(ours.layers) >= len(theirs)
                    begun += len(ours.layers) < len(theirs)
            if whole or begun:
                yield [file.name, whole, begun, ", ".join(different)]

    print_table(["Table", "Rows in whole", "First layers only", "Different"], rows())


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    outcome = work()
    return time.perf_counter() - began, outcome


def walks(client: Client) -> None:
    graph = peer().CayleyGraph(peer().PermutationGroups.lrx(20), device="cpu")

    def rows() -> Iterator[list[object]]:
        for count in 100_000, 100_000, 100_000:
            theirs, _ = timed(partial(graph.random_walks, width=count, length=100))
            for dtype in "int64", "int8":
                ours, _ = timed(
                    partial(client.walks, "lrx_20", count=count, length=99, dtype=dtype)
                )
                yield [dtype, ours, theirs, theirs / ours]

    client.walks("lrx_20", length=1)
    print_table(["Ten million states as", "Seconds", "CayleyPy, s", "Ratio"], rows())


class Gaps:
    """A NumPy scorer for pancakes, which keeps count of its own time."""

    seconds = 0.0

    def __call__(self, states: Any) -> Any:
        began = time.perf_counter()
        steps = np.diff(np.asarray(states), append=CELLS)
        scores = np.count_nonzero(np.abs(steps) != 1, axis=1).astype(np.float32)
        self.seconds += time.perf_counter() - began
        return scores


def beam(client: Client) -> None:
    """The beam's own time is that of the same search in this process, less the scorer's."""
    name, options = f"pancake_{CELLS}", {"width": WIDTH, "ball": 0, "shorten": False}
    graph = peer().CayleyGraph(peer().PermutationGroups.pancake(CELLS), device="cpu")
    engine, texts = Engine(), {key: str(it).lower() for key, it in options.items()}

    def in_process(state: list[int], gaps: Gaps) -> object:
        problem = pose(named(name), list(map(str, state)))
        request = Request(options=texts, scorer=lambda _, states, *__: gaps(states.view(np.int16)))
        return list(engine.solve(problem, request, engine.budget(3600)))

    def rows() -> Iterator[list[object]]:
        for state in client.scramble_array(name, count=2, seed=1).tolist():
            ours, result = timed(
                partial(
                    client.solve, name, state, scorer=(gaps := Gaps()), options=options, time=3600
                )
            )
            alone, _ = timed(partial(in_process, state, near := Gaps()))
            searching = alone - near.seconds
            predictor = peer().Predictor(graph, Gaps())
            theirs, found = timed(
                partial(
                    graph.beam_search,
                    start_state=state,
                    predictor=predictor,
                    beam_width=WIDTH,
                    return_path=True,
                )
            )
            outside = f"{(ours - gaps.seconds - searching) / ours:.0%}"
            yield [result.length, ours, gaps.seconds, searching, outside, found.path_length, theirs]

    header = ["Moves", "Seconds", "Scorer", "Beam", "Outside", "CayleyPy, moves", "CayleyPy, s"]
    print_table(header, rows())
    engine.close()


def main() -> None:
    trials: dict[str, Callable[..., None]] = {
        it.__name__: it for it in (generators, layers, walks, beam)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="the folder of packages that holds CayleyPy")
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    parser.add_argument("--time", type=float, default=1, help="seconds for a row of layers")
    asked = parser.parse_args()
    sys.path.append(asked.site)
    trials["layers"] = partial(layers, seconds=asked.time)
    with cold_client() as client:
        for name in asked.trials:
            trials[name](client)


if __name__ == "__main__":
    main()
