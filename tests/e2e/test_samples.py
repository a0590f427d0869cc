"""A problem set whose family only its sample submission shows."""

import csv

import pytest


@pytest.fixture
def batch(cayley, client, tmp_path):
    """Writes a set of two sizes and a sample of its shortest paths, and solves it."""

    def run(member, *flags, rows=6, unsolved=False):
        puzzles = [member.format(n) for n in (6, 7) for _ in range(rows // 2)]
        states = [client.scramble(it, seed=seed)[0] for seed, it in enumerate(puzzles)]
        with (tmp_path / "test.csv").open("w") as file:
            listed = ((id, ",".join(state)) for id, state in enumerate(states))
            csv.writer(file).writerows([("id", "permutation"), *listed])
        paths = [".".join(client.solve(*it).moves) for it in zip(puzzles, states, strict=True)]
        with (tmp_path / "sample_submission.csv").open("w") as file:
            shown = enumerate(["UNSOLVED"] * rows if unsolved else paths)
            csv.writer(file).writerows([("id", "solution"), *shown])
        done = cayley("batch", tmp_path / "test.csv", "-o", output := tmp_path / "out.csv", *flags)
        if done.returncode:
            return done.stderr
        assert cayley("verify", tmp_path / "test.csv", output, *flags).returncode == 0
        found = [row["solution"] for row in csv.DictReader(output.read_text().splitlines())]
        assert [it.count(".") for it in found] == [it.count(".") for it in paths]
        return {move for path in found for move in path.split(".")}

    return run


@pytest.mark.parametrize(
    "family",
    [
        "lx",
        "lrx",
        "pancake",
        "burnt_pancake",
        "reversals",
        "signed_reversals",
        "transposons",
        "rapaport_m2",
        "kaggle_rapaport_m2",
        "three_cycles_01i",
    ],
)
def test_the_sample_settles_the_family(batch, family):
    assert isinstance(found := batch(family + "_{}"), set), found


def test_a_family_with_another_size_is_not_taken_for_one_with_its_names(batch):
    assert "give one with --puzzle" in batch("topspin_{}/4")


def test_a_sample_that_suits_two_families_names_them(batch):
    assert "all_transpositions or coxeter" in batch("coxeter_{}")


def test_a_sample_with_no_path_settles_nothing(batch):
    assert "give one with --puzzle" in batch("lx_{}", unsolved=True)


@pytest.mark.parametrize(
    ("member", "move"), [("kaggle_rapaport_m2_{}", "K"), ("rapaport_m2_{}", "OddDisjTrans")]
)
def test_a_submission_has_the_names_of_its_sample(batch, member, move):
    assert move in batch(member, "--puzzle", "rapaport_m2")
