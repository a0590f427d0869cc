"""`batch`, `verify` and `merge`, in every dialect."""

import json
import os
import time

import pytest

HEADER = "id,puzzle_type,solution_state,initial_state,num_wildcards\n"
ROWS = (
    "0,lrx_4,A;B;C;D,B;A;C;D,0\n"
    "1,topspin_6/4,0;1;2;3;4;5,5;0;1;2;3;4,0\n"
    "2,lrx_4,A;B;C;D,B;A;C;D,2\n"
)
SOLVED = "id,moves\n0,X\n1,L\n2,\n"
LX = {"generators": {"L": [1, 2, 3, 0], "X": [1, 0, 2, 3]}, "central_state": [3, 2, 1, 0]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(HEADER + ROWS)
    return tmp_path


def batch(cayley, *more):
    usual = {"-o": "out.csv", "--time": 20}
    options = (it for name in usual if name not in more for it in (name, usual[name]))
    return cayley("batch", "in.csv", *options, *more)


@pytest.mark.parametrize(
    ("problems", "beside", "options", "submission"),
    [
        (HEADER + ROWS, {}, [], SOLVED),
        (
            HEADER + "7,spin,A;B;C;D,B;C;D;A,0\n",
            {"puzzle_info.csv": "puzzle_type,allowed_moves\nspin,\"{'s': [1, 2, 3, 0]}\"\n"},
            [],
            "id,moves\n7,-s\n",
        ),
        (
            'initial_state_id,initial_state\n5,"2,1,0,3"\n',
            {"puzzle_info.json": json.dumps(LX)},
            [],
            "initial_state_id,path\n5,L.L.L\n",
        ),
        (
            'id,n,permutation\n0,3,"1,0,2"\n1,4,"3,2,1,0"\n',
            {},
            ["--puzzle", "pancake"],
            'id,permutation,solution\n0,"1,0,2",R2\n1,"3,2,1,0",R4\n',
        ),
        (
            'n,permutation\n4,"1,0,2,3"\n5,"4,0,1,2,3"\n4,"1,0,2,3"\n',
            {},
            ["--puzzle", "lrx"],
            'permutation,solution\n"1,0,2,3",X\n"4,0,1,2,3",L\n"1,0,2,3",X\n',
        ),
        (
            'initial_state_id,initial_state,state_size,comment\n0,"0,2,1,3",4,a walk\n',
            {},
            ["--puzzle", "reversals"],
            'initial_state_id,path\n0,"R[1,2]"\n',
        ),
    ],
)
def test_each_dialect_is_answered_in_kind(cayley, folder, problems, beside, options, submission):
    for name, content in {"in.csv": problems, **beside}.items():
        (folder / name).write_text(content)
    assert batch(cayley, *options).returncode == 0
    assert (folder / "out.csv").read_text() == submission
    assert cayley("verify", "in.csv", "out.csv", *options).returncode == 0


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace(",", "\t"),
        (HEADER + ROWS).replace(";", " ").replace(",", ";"),
        "My puzzles,,\n\n" + HEADER.upper().replace("_", " ") + ",,,,\n" + ROWS + "\n\n",
        (HEADER + ROWS).replace(",", " , ").replace(" 2\n", " 2.0\n"),
        (HEADER + ROWS).replace("\n1,", "\n1.0,").replace(",2\n", ",2E+00\n"),
    ],
)
def test_files_as_people_save_them(cayley, folder, saved):
    (folder / "in.csv").write_text(saved, newline="")
    assert batch(cayley).returncode == 0
    assert (folder / "out.csv").read_text() == SOLVED


def test_unsolved_rows_are_left_out_or_marked(cayley, folder):
    (folder / "in.csv").write_text(HEADER + ROWS + "3,topspin_7/4,,1;0;2;3;4;5;6,0\n")
    run = batch(cayley)
    assert (run.returncode, (folder / "out.csv").read_text()) == (1, SOLVED)
    assert "id 3: unreachable" in run.stderr
    (folder / "out.csv").unlink()
    (folder / "in.csv").write_text("initial_state_id,initial_state\n0,1 0 2 3 4 5 6\n")
    assert batch(cayley, "--puzzle", "topspin_n/4").returncode == 1
    assert (folder / "out.csv").read_text() == "initial_state_id,path\n0,UNSOLVED\n"


def test_rows_are_only_replaced_by_shorter_ones(cayley, folder):
    (folder / "out.csv").write_text("id,moves\n99,Z\n1,R.R.R.R.R\n0,X.X.X\n")
    assert batch(cayley, "--ids", "0,2").returncode == 0
    assert (folder / "out.csv").read_text() == "id,moves\n0,X\n1,R.R.R.R.R\n2,\n99,Z\n"


def test_the_method_shorten_solves_nothing_new(cayley, folder):
    assert batch(cayley, "--method", "shorten").returncode == 2
    (folder / "out.csv").write_text("id,moves\n0,L.R.X.X.X\n")
    assert batch(cayley, "--method", "shorten").returncode == 1
    assert (folder / "out.csv").read_text() == "id,moves\n0,X\n"


def test_wrong_rows_are_solved_again_and_not_lost(cayley, folder):
    (folder / "out.csv").write_text(old := "id,moves\n0,\n1,Q\n")
    run = batch(cayley)
    assert (run.returncode, (folder / "out.csv").read_text()) == (0, SOLVED)
    assert "line 3, id 1" in run.stderr
    assert (folder / "out.csv.1.bak").read_text() == old


@pytest.mark.parametrize(
    ("more", "options", "cause"),
    [
        ("3,lrx_4,A;B;C;D,A;B;C,0\n", [], "id 3: the state has 3 labels"),
        ("3,lrx_4,A;B;C;D,A;B;C;E,0\n", [], "'E'"),
        ("3,rubik,A;B,B;A,0\n", [], "rubik"),
        ("3,lrx_4,A;B;C;D,A;B;C;D,few\n", [], "line 5"),
        ("1,lrx_4,A;B;C;D,A;B;C;D,0\n", [], "used twice"),
        ('3,lrx_4,"A;B', [], "line 5"),
        ("", ["--ids", "7-9"], "7-9"),
        ("", ["--method", "magic"], "magic"),
        ("", ["--time", "-1"], "time"),
        ("", ["-o", "in.csv"], "is the input"),
        ("", ["-o", "nowhere/out.csv"], "cannot write"),
    ],
)
def test_bad_input_harms_no_file(cayley, folder, more, options, cause):
    (folder / "in.csv").write_text(HEADER + ROWS + more)
    (folder / "out.csv").write_text("ID;Moves\n0;X.X.X\n")
    before = {path: path.read_text() for path in folder.iterdir()}
    run = batch(cayley, *options)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)
    assert cause in run.stderr
    assert {path: path.read_text() for path in folder.iterdir()} == before


def test_a_full_disk_harms_no_file(cayley, folder, monkeypatch):
    def full(_):
        raise OSError(28, os.strerror(28))

    (folder / "out.csv").write_text(old := "id,moves\n0,X.X.X\n")
    monkeypatch.setattr(os, "fsync", full)
    assert "cannot write" in batch(cayley).stderr
    assert (folder / "out.csv").read_text() == old
    assert len(list(folder.iterdir())) == 2


def test_a_killed_batch_goes_on_from_its_rows(home, cayley, folder):
    hard = ";".join(home.client.scramble("topspin_40/4", seed=1)[0])
    (folder / "in.csv").write_text(f"{HEADER}{ROWS}3,topspin_40/4,,{hard},0\n")
    process = home.start("batch", "in.csv", "-o", "out.csv", "--time=600", "--method=bfs")
    while not (folder / "out.csv").exists() or (folder / "out.csv").read_text() != SOLVED:
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    events = map(json.loads, batch(cayley, "--ids=0-1", "--json").stdout.splitlines())
    assert {event["method"] for event in events if "outcome" in event} == {"given"}


def test_verify_names_each_wrong_row(cayley, folder):
    (folder / "out.csv").write_text("id,moves\n0,L\n1,L\n1,L\n2,Q\n9,X\n")
    run = cayley("verify", "in.csv", "out.csv")
    *wrong, summary = run.stdout.splitlines()
    assert (run.returncode, summary) == (1, "1 of 3 solved, 4 wrong, 1 move")
    for line, cause in zip(wrong, ["left wrong", "this id too", "'Q'", "no such row"], strict=True):
        assert cause in line
    (folder / "out.csv").write_text("id,moves\n")
    assert cayley("verify", "in.csv", "out.csv").returncode == 1


def test_merge_keeps_the_shortest_valid_paths(cayley, folder):
    (folder / "a.csv").write_text("id,moves\n0,X.X.X\n1,L\n")
    (folder / "b.csv").write_text("id,moves\n0,X\n1,\n")
    (folder / "out.csv").write_text("id,moves\n2,\n1,L.L.R\n")
    run = cayley("merge", "in.csv", "a.csv", "b.csv", "-o", "out.csv")
    assert (run.returncode, run.stdout) == (0, "3 of 3 solved, 1 rejected, 2 moves\n")
    assert "b.csv, line 3, id 1" in run.stderr
    assert (folder / "out.csv").read_text() == SOLVED
