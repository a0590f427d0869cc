"""The colour scheme of a cube's state, and the ways to hold the cube once it is solved."""

import math
from collections.abc import Sequence

import numpy as np

from cayleyd.arrays import Indices, Permutation, State
from cayleyd.memo import memoised
from cayleyd.puzzles.pieces import orbit_numbers
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

FACES = UP, FRONT, RIGHT, BACK, LEFT, DOWN = range(6)
FACELET_PLACES = [0, 2, 1, 5, 4, 3]
"""Where each face stands in a facelet string, whose order is U, R, F, D, L, B."""
USUAL_OPPOSITES = {"DU", "BF", "LR"}, {"WY", "BG", "OR"}
"""By their initials: the names of the faces, and the colours that cubes are sold in."""


def size_of(puzzle: Puzzle) -> int:
    """n, if the cells are those of `cube_n` and the moves keep its pieces whole, and else 0."""
    if puzzle.family:
        return puzzle.sizes[0] if puzzle.family == "cube" else 0
    size = math.isqrt(puzzle.cells // 6)
    return size if size > 1 and 6 * size * size == puzzle.cells and _turns_cube(puzzle) else 0


@per_puzzle
def _turns_cube(puzzle: Puzzle) -> bool:
    cells = np.arange(puzzle.cells, dtype=np.uint16)
    corners = _pieces(puzzle.cells)[0]
    moved = bool((puzzle.generators[:, corners] != corners).any())
    return moved and all(_same_pieces(move, cells) for move in puzzle.generators)


@memoised
def rotations(cells: int) -> Permutation:
    """The 24 ways to turn a whole cube, a row each. The first leaves it as it is."""
    size = math.isqrt(cells // 6)
    up, front, right, back, left, down = np.arange(cells, dtype=np.uint16).reshape(6, size, size)
    x = np.ravel([front, down, np.rot90(right, -1), np.flip(up), np.rot90(left), np.flip(back)])
    y = np.ravel([np.rot90(up, -1), right, back, left, front, np.rot90(down)])
    found = [np.arange(cells, dtype=np.uint16)]
    seen = {found[0].tobytes()}
    for rotation in found:
        for turned in rotation[x], rotation[y]:
            if turned.tobytes() not in seen:
                seen.add(turned.tobytes())
                found.append(turned)
    return np.stack(found)


@memoised
def _pieces(cells: int) -> list[Permutation]:
    """The corners, the edges and the core, each listed from every side, a row of cells each."""
    size, turned = math.isqrt(cells // 6), rotations(cells)
    up, front, right, *_ = np.arange(cells).reshape(6, size, size)
    corners = turned[:, [up[-1, -1], front[0, -1], right[0, 0]]]
    edges = turned[:, np.stack([up[-1, 1:-1], front[0, 1:-1]], axis=1)].reshape(-1, 2)
    core = turned[:, [face[size // 2, size // 2] for face in (up, front, right)]]
    return [corners, edges, core] if size % 2 else [corners, edges]


def _same_pieces(one: State, other: State, kinds: slice = slice(None)) -> bool:
    def listed(state: State, pieces: Permutation) -> Indices:
        return np.sort(state[pieces] @ (1 << 16) ** np.arange(pieces.shape[1]))

    return all(
        np.array_equal(listed(one, it), listed(other, it)) for it in _pieces(len(one))[kinds]
    )


def _in_colours(colours: Sequence[int] | State, cells: int) -> State:
    return np.repeat(np.array(colours, np.uint16), cells // 6)


def _centres(state: State) -> State | None:
    """Their colours, if the cube has six different ones."""
    area = len(state) // 6
    colours = state[area // 2 :: area]
    return colours if area % 2 and len(set(colours.tolist())) == 6 else None


def is_coloured(state: State) -> bool:
    return list(np.bincount(state)) == [len(state) // 6] * 6


def _solved_by_corners(state: State) -> State | None:
    """A solved cube that has the same eight corners, if there is one."""
    corners = state[_pieces(len(state))[0]].tolist()
    third = {(first, second): last for first, second, last in corners}
    up, front, right = corners[0]
    back = third.get((up, right), up)
    colours = up, front, right, back, third.get((up, back), up), third.get((right, front), up)
    solved = _in_colours(colours, len(state))
    return solved if len(set(colours)) == 6 and _same_pieces(state, solved, slice(1)) else None


def has_other_scheme(state: State, goal: State) -> bool:
    """Whether the state's corners are those of a solved cube, but not of this one."""
    return not _same_pieces(state, goal, slice(1)) and _solved_by_corners(state) is not None


def in_cell_order(state: State, names: Sequence[str]) -> State:
    """The state, unless its colours make a real cube with the faces in a facelet string's order.

    Where they do in both orders, the usual pairs of opposite colours decide.
    """

    def plausibility(reading: State) -> int:
        solved = _solved_by_corners(reading)
        if solved is None or not _same_pieces(reading, solved):
            return 0
        initials = [names[colour][:1].upper() for colour in solved[:: len(state) // 6]]
        pairs = (UP, DOWN), (FRONT, BACK), (RIGHT, LEFT)
        opposites = {"".join(sorted(initials[face] for face in pair)) for pair in pairs}
        return 1 + (opposites in USUAL_OPPOSITES)

    return max(state, state.reshape(6, -1)[FACELET_PLACES].ravel(), key=plausibility)


def nearest_solved(puzzle: Puzzle, state: State) -> State:
    """A solved cube in the state's own colour scheme, held as the state seems to be.

    Most of the stickers say how, if they agree. Else the centres do or, on `cube_2`, the corner
    that scrambles leave alone.
    """
    centres, solved = _centres(state), _solved_by_corners(state)
    if solved is None:
        return np.sort(state) if centres is None else _in_colours(centres, len(state))
    size = math.isqrt(len(state) // 6)
    goals = solved[rotations(len(state))]
    faces = (goals == state).reshape(-1, 6, size, size)
    in_place = faces.sum(axis=(1, 2, 3))
    if size % 2:
        anchored = faces[:, :, size // 2, size // 2].all(axis=1)
    else:
        anchored = faces[:, [DOWN, BACK, LEFT], -1, [0, -1, 0]].all(axis=1)
    unclear = 2 * in_place.max() <= len(state) and (size % 2 or size == 2)
    order = np.lexsort((-in_place, ~anchored) if unclear else (~anchored, -in_place))
    return _first_within_orbits(puzzle, state, goals[order])


def following(puzzle: Puzzle, state: State, goal: State) -> State:
    """The goal, turned as a whole if only that fits what the moves cannot shift."""
    if _within_orbits(puzzle, state, goal):
        return goal
    return _first_within_orbits(puzzle, state, goal[rotations(len(goal))])


def following_centres(puzzle: Puzzle, state: State, goal: State) -> State:
    """As `following`, for a cube of odd size in six colours whose cells are in any order."""
    size = math.isqrt(puzzle.cells // 6)
    if size < 3 or 6 * size * size != puzzle.cells or not is_coloured(goal):
        return goal
    orbit_of = orbit_numbers(puzzle)
    centres = np.flatnonzero(np.bincount(orbit_of)[orbit_of] == 1)
    if not all(sorted(it[centres].tolist()) == list(FACES) for it in (state, goal)):
        return goal
    return state[centres[goal[centres].argsort()]][goal]


def _first_within_orbits(puzzle: Puzzle, state: State, goals: State) -> State:
    """Or the very first, if none is."""
    fitting = (goal for goal in goals if _within_orbits(puzzle, state, goal))
    return np.array(next(fitting, goals[0]))


def _within_orbits(puzzle: Puzzle, state: State, goal: State) -> bool:
    """Whether each orbit holds the same labels in both."""
    orbit_of = orbit_numbers(puzzle).astype(np.uint32) << 16
    return np.array_equal(np.sort(orbit_of | state), np.sort(orbit_of | goal))
