"""What tests of the engine share, and the slow, obvious searches that fast ones are held to."""

import math
import re
from functools import cache

import numpy as np

from cayleyd.compute import Cpu
from cayleyd.engine import Engine, Request
from cayleyd.families.recognise import family_of
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.subgroups import Lattice
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from cayleyd.tables.fitted.phase import Phase
from cayleyd.tables.patterns import refined
from disguises import built_in, shuffled

AMPLE_WORK = 30
"""For a search that ends by itself."""
TABLES = Tables(Memory(1 << 30), Disk(None))


@cache
def shared_engine():
    return Engine(memory=2 << 30)


def budget(threads=2, memory=1 << 30):
    return Budget(math.inf, threads, Memory(memory))


def effect(puzzle, word):
    """The permutation that a word makes."""
    return puzzle.play(np.arange(puzzle.cells, dtype=np.uint16), np.asarray(word, np.int32))


def search_of(problem, seed=0, threads=1):
    """For driving one search by hand, in one slice that is ample."""
    random, own = np.random.default_rng(seed), budget(threads)
    search = Search(problem, own, random, TABLES, Cpu(), Incumbent(), repeatable=True)
    search.work.open(AMPLE_WORK, AMPLE_WORK, None)
    return search


def events(problem, method="auto", seconds=None, *, work=None, engine=None, known=None, **settings):
    """Work is counted, unless `seconds` are given. `settings` are seed, device and options."""
    seed, device = settings.pop("seed", 0), settings.pop("device", "auto")
    work = work or (None if seconds else AMPLE_WORK)
    request = Request(method, seed, device, {name: str(it) for name, it in settings.items()}, work)
    engine = engine or shared_engine()
    return list(engine.solve(problem, request, engine.budget(seconds or math.inf), known=known))


def solve(problem, method="auto", seconds=None, **settings):
    return events(problem, method, seconds, **settings)[-1]


def by_rule(problem):
    return family_of(problem.puzzle).by_rule(problem, TABLES, budget())


def scrambled(puzzle, seed, length=1000, goal=None, wildcards=0):
    goal = np.arange(puzzle.cells) if goal is None else np.unique(goal, return_inverse=True)[1]
    goal = goal.astype(np.uint16)
    walk = np.random.default_rng(seed).integers(puzzle.moves, size=length, dtype=np.int32)
    start = goal
    for move in walk:  # backward, so that the goal can be reached with no inverses too
        start = start[puzzle.backward[move]]
    return Problem(puzzle, start, goal, wildcards)


def posed(name, seed=0):
    """A far state in the family's colours. `file of NAME` has its cells and moves shuffled."""
    puzzle = built_in(name.removeprefix("file of "))
    if name.startswith("file of "):
        puzzle = shuffled(puzzle)
    return scrambled(puzzle, seed, 5000, puzzle.goal)


def small_problem(seed):
    """A random problem on at most 7 cells. It may be directed, coloured, wild or unreachable."""
    random = np.random.default_rng(seed)
    cells = int(random.integers(3, 8))
    generators = {}
    for name in "abc"[: random.integers(1, 4)]:
        moved = random.permutation(cells)[: random.integers(2, cells + 1)]
        generator = np.arange(cells)
        generator[moved] = random.permutation(moved)
        generators[name] = generator.tolist()
    if random.random() < 0.5:
        generators |= {f"-{name}": np.argsort(p).tolist() for name, p in generators.items()}
    labels = random.permutation(cells) if random.random() < 0.5 else random.integers(3, size=cells)
    goal = np.unique(labels, return_inverse=True)[1].astype(np.uint16)
    wildcards = int(random.choice([0, 0, 0, 1, 2, 3, 4]))
    return Problem(define(f"random {seed}", generators), random.permutation(goal), goal, wildcards)


def plain_distances(puzzle, start):
    """The distance from `start` to every state that it reaches."""
    generators = puzzle.generators.tolist()
    distances = {tuple(start.tolist()): 0}
    waiting = list(distances)
    for state in waiting:
        for generator in generators:
            child = tuple(state[cell] for cell in generator)
            if child not in distances:
                distances[child] = distances[state] + 1
                waiting.append(child)
    return distances


def plain_distance(problem):
    """The length of a shortest path, or None."""
    goal = problem.goal.tolist()
    for state, distance in plain_distances(problem.puzzle, problem.start).items():
        if sum(a != b for a, b in zip(state, goal, strict=True)) <= problem.wildcards:
            return distance
    return None


def lattice_of(puzzle, goal=None):
    """For the goal in refined labels. `puzzle` may be a built-in's name."""
    puzzle = built_in(puzzle) if isinstance(puzzle, str) else puzzle
    goal = scrambled(puzzle, 0, 0, goal).goal
    return Lattice(puzzle, refined(Problem(puzzle, goal, goal)).goal)


def moves_named(lattice, pattern):
    names = lattice.puzzle.spell(lattice.moves)
    return tuple(move for move, name in enumerate(names) if re.fullmatch(pattern, name))


def phase_of(lattice, source=".*", target=""):
    """From the group of the moves whose names match one pattern, into that of another."""
    groups = (lattice.subgroup(moves_named(lattice, it), budget()) for it in (source, target))
    return Phase(lattice, *groups)
