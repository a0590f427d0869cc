"""What a competitor learns of a run: `compare`, and what `batch` saved."""

import csv
import json

import pytest

SET = 'id,n,permutation\n0,4,"1,0,2,3"\n=1+1,4,"3,2,1,0"\n2,5,"2,1,0,3,4"\n'
OLD = "id,solution\n0,R2.R3.R3\n=1+1,R4\n2,R3.R2.R2.R5.R5\n"
NEW = "id,solution\n0,R2\n=1+1,R4.R2.R2\n2,R2\n"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"test.csv": SET, "old.csv": OLD, "new.csv": NEW}.items():
        (tmp_path / name).write_text(text)


def test_rows_and_groups_are_compared_with_their_bounds(cayley):
    run = cayley("compare", "test.csv", "old.csv", "new.csv", "--puzzle", "pancake")
    assert list(csv.reader(run.stdout.splitlines())) == [
        ["id", "puzzle", "old.csv", "new.csv", "best", "lower_bound"],
        ["0", "pancake_4", "3", "1", "1", "1"],
        ["'=1+1", "pancake_4", "1", "3", "1", "1"],
        ["2", "pancake_5", "5", "", "5", "1"],
    ]
    told = [" ".join(line.split()) for line in run.stderr.splitlines()]
    assert told[0].startswith("rejected new.csv")
    assert "pancake_4 2 4 4 2 2" in told
    assert "total 3 9 4 (lacks 1) 7 3" in told
    assert told[-1] == "new.csv against old.csv: 2 moves shorter in 1 row, 2 longer in 1"


@pytest.mark.parametrize("name", ["pancake_30", "lrx_30", "lx_9", "transposons_20", "coxeter_30"])
def test_a_bound_comes_at_once_and_is_never_above_a_path(client, name):
    for state in client.scramble(name, count=3, seed=1):
        bound = client.solve(name, state, method="bound").lower_bound
        assert 2 < bound <= client.solve(name, state, work=0.02).length


def test_a_batch_says_what_it_saved(cayley):
    run = cayley("batch", "test.csv", "--puzzle", "pancake", "-o", "old.csv")
    assert "3 moves, saved 6 moves in 2 rows, in" in run.stdout
    run = cayley("batch", "test.csv", "--puzzle", "pancake", "-o", "old.csv", "--json")
    last = json.loads(run.stdout.splitlines()[-1])
    assert (last["saved"], last["improved"]) == (0, 0)
