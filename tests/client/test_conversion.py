"""A converted puzzle is the same puzzle, or a note says how it differs."""

import pytest

from cayley import BadInput, Definition
from cayley.formats.conversion import WRITERS, convert
from cayley.formats.definitions import resolve

SUFFIXES = ".json", ".gap", ".tws", ".kpuzzle.json", ".txt"
PIECES = (
    "Set P 3 3\nSolved\nP\n1 2 3\n0 0 ?\nEnd\nMove A\nP\n2 3 1\n1 0 0\nEnd\nMove B\nP\n2 1 3\nEnd\n"
)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("puzzle", ["lrx_6", "reversals_5", "globe_1/2", "wreath_6", "pieces.tws"])
def test_growth_survives(cayley, client, tmp_path, monkeypatch, puzzle, suffix):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pieces.tws").write_text(PIECES)
    run = cayley("convert", puzzle, "-o", f"out{suffix}")
    assert run.returncode == 0
    metric = ":qtm" * ("add :qtm" in run.stderr)
    goal = client.definition(puzzle).goal if "no goal" in run.stderr else None
    assert client.growth(f"out{suffix}{metric}", goal=goal) == client.growth(puzzle)


@pytest.mark.parametrize("suffix", [".tws", ".kpuzzle.json"])
def test_pieces_stay_pieces(cayley, tmp_path, suffix):
    source, output = tmp_path / "in.tws", tmp_path / f"out{suffix}"
    source.write_text(PIECES)
    assert cayley("convert", source, "-o", output, "--exact").returncode == 0
    before, after = resolve(source), resolve(output)
    assert (after.orbits, after.goal, after.generators) == (
        before.orbits,
        before.goal,
        before.generators,
    )


def test_many_cells_are_parted_into_orbits(cayley, client, tmp_path):
    run = cayley("convert", "cube_7:htm:R2,3Uw2", "-o", output := tmp_path / "big.tws")
    assert "a set for each orbit" in run.stderr
    assert client.growth(output) == client.growth("cube_7:htm:R2,3Uw2")


@pytest.mark.parametrize(
    ("to", "generators", "loss"),
    [
        ("gap", {"a": [1, 2, 0]}, "'a' has no inverse"),
        ("tws", {"a": [1, 2, 0]}, "'a' has no inverse"),
        ("gap", {"a": [1, 0, 2]}, "after the first 2"),
        ("tws", {"x": [1, 0], "x_": [0, 1]}, "x as ma"),
        ("kpuzzle", {"R2": [1, 0]}, "R2 as Rc"),
        ("cycles", {"a b": [1, 0]}, "a b as a_b"),
    ],
)
def test_losses_are_told(to, generators, loss):
    assert loss in "\n".join(convert(Definition(generators), to).losses)


def test_a_refusal_leaves_the_old_file(cayley, tmp_path):
    (output := tmp_path / "old.tws").write_text("old")
    assert "at most 254 pieces" in cayley("convert", "lrx_300", "-o", output).stderr
    assert cayley("convert", "lrx_5", "-o", output, "--exact").returncode == 2
    assert output.read_text() == "old"
    assert "--to" in cayley("convert", "lrx_5").stderr
    assert (
        cayley("convert", "lrx_3", "--to", "cycles").stdout
        == "L = (1,2,3)\nR = (1,3,2)\nX = (1,2)\n"
    )


@pytest.mark.parametrize("to", WRITERS)
def test_a_goal_of_the_wrong_size_is_written_in_no_format(to):
    with pytest.raises(BadInput, match="the goal has 3 labels, but the puzzle has 2 cells"):
        convert(Definition({"a": [1, 0]}, "x y z"), to)
