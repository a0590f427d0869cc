"""Move metrics. Every move costs 1, so a metric is a choice of which moves there are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cayley.errors import BadInput
from cayley.notation import cube
from cayley.notation.algorithms import Turn, play, turn_of, with_amount
from cayley.notation.names import choice
from cayley.notation.permutations import Permutation, check_size, is_permutation, order, power
from cayley.puzzles import Definition


@dataclass(frozen=True, eq=False)
class Metered(Definition):
    """A definition that knows its metric."""

    metric: str = "given"
    spare: Mapping[str, Permutation] = field(default_factory=dict)
    """Moves that a scramble may use and a path may not, such as rotations."""


def metric_of(puzzle: str | Definition) -> str:
    if isinstance(puzzle, str):
        return choice(puzzle).metric or "given"
    return puzzle.metric if isinstance(puzzle, Metered) else "given"


def all_moves(definition: Definition) -> dict[str, Permutation]:
    """The generators and then any spare moves, checked to be permutations of one size."""
    moves = {name: tuple(move) for name, move in definition.generators.items()}
    cells = len(next(iter(moves.values()), ()))
    if not cells:
        raise BadInput("a puzzle needs at least one generator, and one cell")
    for name, move in moves.items():
        if not is_permutation(move, cells):
            raise BadInput(f"generator {name!r} is no permutation of 0 to {cells - 1}")
    spare = definition.spare if isinstance(definition, Metered) else {}
    return moves | {name: move for name, move in spare.items() if name not in moves}


def in_metric(definition: Definition, metric: str, only: Sequence[str] = ()) -> Metered:
    """The puzzle with the moves that the metric counts, made from all generators or `only` some."""
    known = all_moves(definition)
    size = cube_size(definition.generators) if metric != "given" else 0
    names = list(only or (cube.metric_moves(metric, size) if size else definition.generators))
    cells = range(len(next(iter(known.values()))))
    check_size(len(cells), len(names))
    bases = {name: play(_turns(name, known, size), known, cells) for name in names}
    if not isinstance(definition, Metered):
        definition = Metered(known, definition.goal, definition.name)
    return replace(definition, generators=_closed(bases, metric), metric=metric, spare=known)


def cube_size(moves: Mapping[str, object]) -> int:
    """The size of the cube whose layers these moves are named after, or 0."""
    size = len(moves) // 6
    layers = {f"{sign}{axis}{i}" for sign in ("", "-") for axis in cube.AXES for i in range(size)}
    return size if layers == moves.keys() else 0


def _turns(name: str, known: Mapping[str, Permutation], size: int) -> list[Turn]:
    if size and name not in known:
        return list(map(Turn, cube.layer_moves(name, size)))
    return [turn_of(name, known)]


def _closed(bases: Mapping[str, Permutation], metric: str) -> dict[str, Permutation]:
    """The bases, and then those of their powers that are not moves yet."""
    moves, present = dict(bases), set(bases.values())
    work = len(bases)
    for base, move in bases.items():
        period = order(move)
        work += {"given": 0, "qtm": 1}.get(metric, max(0, period - 2))
        check_size(len(move), work)
        for amount in _amounts(metric, period):
            if (turned := power(move, amount)) not in present:
                if (name := with_amount(base, amount)) in moves:
                    raise BadInput(f"{name!r} names both a move and another move's power")
                moves[name] = turned
                present.add(turned)
    return moves


def _amounts(metric: str, period: int) -> Iterator[int]:
    if metric == "qtm":
        yield -1
    elif metric != "given":
        yield from range(2, period // 2 + 1)
        yield from range(-((period - 1) // 2), 0)
