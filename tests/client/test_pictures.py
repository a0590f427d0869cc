"""Pictures show what they are given, and users' text stays text."""

import subprocess
import sys
from itertools import combinations

import matplotlib
import pytest
from PIL import Image

from cayley import (
    Bound,
    Client,
    Definition,
    Growth,
    Intersection,
    Outcome,
    Result,
    Round,
    Side,
    Solution,
    plots,
)
from cayley.notation.families import asking
from cayley.plots.layouts import layout

HOSTILE = "$\\bad{$", "<i>&", "\x1b[31m", "a\\$b$"
RINGS = "topspin_20/4", "lrx_3", "wreath_6", "wreath_33", "rings_9/0/6/0", "rings_20/5/12/4"


def drawn_text(picture, tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        picture.save(tmp_path / "a.svg")
    return (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("puzzle", RINGS)
def test_a_turn_moves_cells_along_a_drawn_ring_and_none_overlap(client, puzzle):
    moves = client.definition(puzzle).generators
    shape = layout(puzzle, len(next(iter(moves.values()))))
    assert min(abs(a - b) for a, b in combinations(shape.centres, 2)) > 0.9
    for name, track in zip("L" if "L" in moves else "lr", shape.tracks, strict=True):
        places = [min(range(120), key=lambda it: abs(track[it] - at)) for at in shape.centres]
        steps = [
            (places[cell] - places[to]) % 120 for cell, to in enumerate(moves[name]) if cell != to
        ]
        assert sum(steps) == 120  # once round, so each cell goes to its neighbour


@pytest.mark.parametrize(
    "puzzle", ["pancake_5", "burnt_pancake_3", "cube_2", "globe_2/2", "reversals_4", "lrx_5"]
)
def test_a_state_shows_itself_and_differs_from_the_solved_one(client, puzzle):
    solved, mixed = client.play(puzzle, ""), client.scramble(puzzle, seed=2)[0]
    assert mixed._repr_png_().startswith(b"\x89PNG")
    assert mixed._repr_png_() != solved._repr_png_()


def test_labels_and_names_stay_text(tmp_path):
    for picture in (
        plots.state("lrx_4", HOSTILE),
        plots.growth({name: Growth([1, 2], True, "") for name in HOSTILE}),
        plots.submission({it: it for it in HOSTILE}, *[dict.fromkeys(HOSTILE, 1)] * 2),
    ):
        text = drawn_text(picture, tmp_path)
        for shown in "$\\bad{$", "&lt;i&gt;&amp;", "\\x1b[31m", "a\\$b$":
            assert shown in text
    page = Result(Outcome.SOLVED, list(HOSTILE), 0, "<script>", "cpu", 0.0)._repr_html_()
    assert "<code>$\\bad{$ &lt;i&gt;&amp; \\x1b[31m" in page
    assert "<script>" not in page


def test_an_animation_has_a_frame_for_each_move(cayley, tmp_path):
    for name in "a.gif", "a.png":
        run = cayley("plot", "solution", "cube_2", "--scramble", "R U", "-o", tmp_path / name)
        assert run.returncode == 0
        with Image.open(tmp_path / name) as image:
            assert image.n_frames == 3


def test_a_long_path_is_drawn_at_even_steps(client):
    picture = plots.solution(client.definition("lrx_4"), range(4), ["L"] * 1001)
    first, *_, last = picture.figure.axes
    assert (first.get_title(), last.get_title()) == ("0 of 1,001", "1,001 of 1,001:  L")
    assert [text.get_text() for text in last.texts] == ["1", "2", "3", "0"]


def test_progress_and_sphere_draw_their_events():
    result = Result(Outcome.OPTIMAL, ["L"] * 4, 4, "", "", 2.0)
    events = [Solution(["L"] * 9, "", 0.5), Bound(4), Solution(["L"] * 4, "", 1.5), result]
    best, bound = plots.progress(events).figure.axes[0].lines
    assert best.get_xydata().tolist() == [[0.5, 9], [1.5, 4], [2, 4]]
    assert list(bound.get_ydata()) == [4, 4]
    events = [
        Round(1, Side(1, 1, (5, 0, 0)), Side(1, 1, (0, 5, 0))),
        Intersection(2, 9, (2, 2, 2), (0, 0, 0)),
    ]
    start, goal, met = (it.get_xydata() for it in plots.sphere(events).figure.axes[0].lines[-3:])
    assert start[0][0] == -goal[0][0] < 0
    assert met.ravel() == pytest.approx([0, 0, 0, (2 / 3) ** 0.5])


def test_a_submission_is_compared_on_the_rows_that_both_solve(cayley, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test.csv").write_text("id,permutation\n0,1 0\n1,1 0 2\n2,2 1 0\n")
    (tmp_path / "mine.csv").write_text("id,solution\n0,R2\n1,R2.R2.R2\n2,UNSOLVED\n")
    (tmp_path / "best.csv").write_text("Scores\nID;Best;Other\n0;1;\n1;1;\n2;1;\n")
    command = ["plot", "submission", "test.csv", "mine.csv", "--puzzle", "pancake", "-o", "a.svg"]
    assert "--column" in cayley(*command, "best.csv").stderr
    for reference, totals in (
        (["best.csv", "--column", "best"], "4 moves against 2"),
        (["mine.csv"], "4 moves against 4"),
    ):
        assert cayley(*command, *reference).returncode == 0
        assert f"{totals}, on 2 of 3 rows" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("state lrx_4 -o a.gif", "ends in .png"),
        ("state lrx_4 0,1 -o a.png", "2 labels"),
        ("growth lrx_4 -o missing/a.png", "no folder"),
        ("sphere lrx_4 0,1,2,3 -o a.png", "no round"),
        ("sphere lrx_4 1,0,2,3 --method bfs -o a.png", "ici and hub"),
    ],
)
def test_a_refusal_writes_nothing(cayley, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    run = cayley("plot", *arguments.split())
    assert (run.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in run.stderr


def test_without_matplotlib_the_message_says_what_to_install():
    script = "import sys, cayley.cli; sys.modules['matplotlib'] = None; cayley.cli.main()"
    run = subprocess.run(
        [sys.executable, "-c", script, "plot", "state", "lrx_4", "-o", "a.png"],
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "pip install matplotlib" in run.stderr


@pytest.mark.parametrize(
    ("puzzle", "labels", "ranks"),
    [("burnt_pancake_3", "2 -1 3", "1 3 2 4 0 5"), ("pancake_4", "0.5 -1 0.25 -2", "3 1 2 0")],
)
def test_numbers_are_drawn_by_their_value(puzzle, labels, ranks):
    def cells(state):
        drawn = plots.state(puzzle, state).figure.axes[0].collections[0]
        return drawn.get_facecolor().tolist(), [it.vertices.tolist() for it in drawn.get_paths()]

    assert cells(labels) == cells(ranks)


def test_a_puzzle_of_ones_own_is_drawn_where_no_daemon_answers(tmp_path):
    with asking(Client(f"unix:{tmp_path}/none.sock").directory):
        picture = plots.state(Definition({"a": [1, 2, 0]}, name="wheels"), [2, 0, 1])
    assert sum(len(it.get_paths()) for it in picture.figure.axes[0].collections) == 3
