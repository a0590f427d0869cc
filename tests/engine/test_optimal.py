"""The method `optimal`, where its proof is out of reach."""

import pytest

from helpers import posed, solve


@pytest.mark.parametrize("name", ["topspin_18/4", "cube_3", "globe_2/6"])
def test_its_path_is_no_longer_than_autos_with_a_twentieth_of_the_work(name):
    problem = posed(name, seed=2)
    patient, quick = solve(problem, "optimal", work=1.0), solve(problem, work=0.05)
    assert patient.outcome == "solved"
    assert len(patient.path) <= len(quick.path)
