"""Walks, layers and distances as arrays, and growth as a tool."""

import csv
import json
import subprocess
import sys

import networkx
import numpy as np
import pytest

from cayley import BadInput, Definition, Exhausted


def moves_of(client, puzzle):
    return np.array(list(client.definition(puzzle).generators.values()))


@pytest.mark.parametrize("puzzle", ["lrx_20", "lx_7", "cube_3", "pancake_300", "lrx_70"])
@pytest.mark.parametrize("non_backtracking", [False, True])
def test_each_state_of_a_walk_is_a_move_from_the_one_before(client, puzzle, non_backtracking):
    asked = {"length": 30, "seed": 1, "non_backtracking": non_backtracking}
    states, depths = client.walks(puzzle, count=40, **asked)
    moves = moves_of(client, puzzle)
    assert states.shape == (40, 31, moves.shape[1]) and (depths == np.arange(31)).all()
    assert (states[:, 0] == np.sort(states[0, 0])).all()
    assert (states[:, 1:, moves] == states[:, :-1, None]).all(axis=3).any(axis=2).all()
    if puzzle.startswith("l"):
        assert (states[:, 2:] == states[:, :-2]).all(axis=2).any() != non_backtracking
    assert (client.walks(puzzle, count=7, **asked)[0] == states[:7]).all()
    assert (client.walks(puzzle, count=40, **asked | {"seed": 2})[0] != states).any()


def test_walks_that_span_messages_are_whole(client):
    states, _ = client.walks("lrx_1000", count=3, length=2500, dtype="int16", seed=0)
    moves = moves_of(client, "lrx_1000")
    assert states.dtype == np.int16
    assert (states[:, 1:, moves] == states[:, :-1, None]).all(axis=3).any(axis=2).all()


def test_steps_are_equally_likely(client):
    states, _ = client.walks("stars_5", count=20_000, length=2, non_backtracking=True, seed=0)
    counts = np.unique(states[:, 2], axis=0, return_counts=True)[1]
    assert len(counts) == 12 and np.ptp(counts) < 300


def test_walks_of_moves_that_are_worked_out(client):
    states, _ = client.walks("transposons_500", count=2, length=3, non_backtracking=True)
    assert (np.sort(states) == np.arange(500)).all()
    assert client.solve("transposons_500", states[1, 1]).length == 1


def test_an_array_holds_numbers_as_they_are_and_other_labels_by_rank(client):
    for goal, first in ("7 -2 300", [7, -2, 300]), ("b 1 a", [2, 0, 1]), ("1 0.5 2", [1, 0, 2]):
        assert client.walks("lrx_3", length=0, goal=goal)[0].tolist() == [[first]]
    listed = client.scramble("lrx_9", count=5, seed=3)
    assert (client.scramble_array("lrx_9", count=5, seed=3) == np.array(listed, int)).all()
    assert client.walks("lrx_3", count=0, length=4)[0].shape[:2] == (0, 5)


@pytest.mark.parametrize(
    ("puzzle", "asked", "cause"),
    [
        ("lrx_200", {"dtype": "int8"}, "cannot hold labels from 0 to 199"),
        ("lrx_5", {"dtype": str}, "dtype"),
        ("lrx_5", {"count": -1}, "count"),
        ("lrx_50", {"count": 10**9}, "past the limit"),
        ("pancake_2", {"non_backtracking": True}, "must backtrack"),
    ],
)
def test_wrong_walks_are_refused(client, puzzle, asked, cause):
    with pytest.raises(BadInput, match=cause):
        client.walks(puzzle, length=5, **asked)


def test_layers_toward_the_goal_are_the_lengths_of_shortest_paths(client):
    states, distances = client.layers("lx_6", toward_goal=True)
    assert np.bincount(distances).tolist() == client.growth("lx_6").layers
    some = slice(None, None, 9)
    assert (
        client.distance_array("lx_6", states[some], states[:1]).ravel() == distances[some]
    ).all()
    outward, again = client.layers("lx_6")
    assert (client.distance_array("lx_6", states[:1], outward[some]).ravel() == again[some]).all()
    assert (client.layer("lx_6", 7) == outward[again == 7]).all()
    assert (client.layer("lx_6") == outward[again == 18]).all()
    assert len(client.layer("lx_6", 19)) == 0


def test_arrays_and_lists_give_the_same_distances(client):
    a, b = (100 * client.scramble_array("topspin_9/4", count=6, seed=it) - 300 for it in (1, 2))
    listed = client.distance("topspin_9/4", a.tolist(), b.tolist(), metric="manhattan")
    matrix = client.distance_array("topspin_9/4", a, b, metric="manhattan")
    assert matrix.tolist() == [[it.value for it in row] for row in listed]
    paired = client.distance_array("topspin_9/4", a, b.tolist(), metric="manhattan", paired=True)
    assert (paired == matrix.diagonal()).all()
    assert client.distance_array("topspin_7/4", [range(7)], [[1, 0, *range(2, 7)]]) == -1


def test_a_bound_is_not_passed_off_as_a_distance(client):
    far = client.scramble_array("lrx_40", count=2, seed=0)
    with pytest.raises(Exhausted, match="1 of 1 distances unproved"):
        client.distance_array("lrx_40", far[:1], far[1:], time=0.2)


def test_the_client_starts_without_numpy(home):
    script = "import sys, cayley.cli.growth; from cayley import Client"
    script += f"; Client(home={str(home.folder)!r}).factor('lx_4', '(1,2)')"
    assert not subprocess.call([sys.executable, "-c", f"{script}; exit('numpy' in sys.modules)"])


def test_antipodes_and_a_layer(cayley):
    assert cayley("growth", "lrx_7", "--antipodes").stdout == "1 0 6 5 4 3 2\n"
    run = cayley("growth", "stars_3", "--layer", 1, "--goal", "'a b' c d")
    assert sorted(run.stdout.splitlines()) == ['c "a b" d', 'd c "a b"']
    *states, last = map(
        json.loads, cayley("growth", "lx_5", "--antipodes", "--json").stdout.splitlines()
    )
    assert last == {"event": "result", "states": len(states), "distance": 11}
    run = cayley("growth", "lrx_4", "--layer", 99)
    assert (run.returncode, run.stdout) == (0, "")


def test_no_antipodes_are_told_where_the_time_runs_out(cayley):
    run = cayley("growth", "lrx_30", "--antipodes", "--time", 0.3)
    assert (run.returncode, run.stdout) == (1, "")


def test_a_family_over_its_sizes(cayley, tmp_path):
    run = cayley("growth", "coxeter", "--sizes", "3-5, 7", "--plot", tmp_path / "sizes.png")
    assert (
        run.stdout.startswith("size,states,diameter,antipodes,")
        and (tmp_path / "sizes.png").exists()
    )
    rows = [list(map(float, row)) for row in list(csv.reader(run.stdout.splitlines()))[1:]]
    assert rows == [[3, 6, 3, 1, 1.5], [4, 24, 6, 1, 3], [5, 120, 10, 1, 5], [7, 5040, 21, 1, 10.5]]
    assert "diameters: 3, 6, 10, 21\n" in run.stderr
    assert "\n6,720,9," in cayley("growth", "Wrapped_K_Cycles_n/2:htm", "--sizes", "4,6").stdout
    run = cayley("growth", "rapaport_m2", "--sizes", "5,40,6", "--time", 1)
    assert (run.returncode, len(run.stdout.splitlines())) == (1, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lx", "--sizes", "9-4"], "rising"),
        (["lx_5", "--sizes", "4-5"], "needs a family"),
        (["lx", "--sizes", "4-5", "--antipodes"], "does not go with"),
        (["lx", "--sizes", "4-5", "--goal", "0 1 2 3"], "one size"),
        (["lx_5", "--layer", "1", "--detach"], "does not go with"),
        (["lx"], "give its size"),
        (["lrx_13", "--edges"], "limit of 10,000,000 edges"),
    ],
)
def test_wrong_flags_of_growth(cayley, arguments, cause):
    run = cayley("growth", *arguments)
    assert run.returncode == 2 and cause in run.stderr and not run.stdout


def test_networkx_reads_the_edges(cayley, client, tmp_path):
    moves = {"a  #'": [1, 2, 3, 0], "(0 1)": [1, 0, 2, 3]}
    definition = {"generators": moves, "central_state": ["#", "x y", "1,2", "é"]}
    (file := tmp_path / "odd.json").write_text(json.dumps(definition))
    lines = cayley("growth", file, "--edges").stdout.splitlines()
    graph = networkx.parse_edgelist(lines, create_using=networkx.MultiDiGraph)
    assert {move for *_, move in graph.edges(data="move")} == moves.keys()
    assert (len(graph), graph.size(), networkx.diameter(graph)) == (24, 48, 6)
    assert networkx.is_isomorphic(graph, networkx.MultiDiGraph(client.edges(Definition(moves))))
