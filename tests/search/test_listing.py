"""`all_paths` against a plain enumeration of the paths that visit no state twice."""

from dataclasses import replace

import numpy as np
import pytest

from cayleyd.engine import Alternatives, Request
from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from disguises import built_in, of_rows
from helpers import plain_distance, scrambled, shared_engine, small_problem


def listed(problems, slack=0, limit=None, **request):
    engine = shared_engine()
    *heard, end = engine.all_paths(problems, Request(**request), slack, limit, engine.budget(60))
    paths = [
        tuple(row) for it in heard if isinstance(it, Alternatives) for row in it.paths.tolist()
    ]
    assert len(paths) == end.paths and [len(it) for it in paths] == sorted(map(len, paths))
    return paths, end


def simple_paths(problems, longest):
    def onward(word, states):
        if any(np.count_nonzero(it.goal != states[-1]) <= it.wildcards for it in problems):
            yield word
        for move, generator in enumerate(generators if len(word) < longest else ()):
            if (child := tuple(states[-1][cell] for cell in generator)) not in states:
                yield from onward((*word, move), [*states, child])

    generators = problems[0].puzzle.generators.tolist()
    return set(onward((), [tuple(problems[0].start.tolist())]))


def earliest(puzzle, word):
    """Of all the words that swaps of commuting neighbours give."""
    generators, found = puzzle.generators, [word]
    for known in found:
        for at, (a, b) in enumerate(zip(known, known[1:], strict=False)):  # noqa: RUF007
            swapped = (*known[:at], b, a, *known[at + 2 :])
            commute = (generators[a][generators[b]] == generators[b][generators[a]]).all()
            found += [swapped] * bool(commute and swapped not in found)
    return min(found)


def check(problems, distance, slack):
    puzzle, (paths, end) = problems[0].puzzle, listed(problems, slack)
    expected = simple_paths(problems, distance + slack)
    assert end.complete and end.result.outcome == "optimal" and expected.issuperset(paths)
    classes = sorted(earliest(puzzle, it) for it in paths)
    assert classes == sorted({earliest(puzzle, it) for it in expected})
    return len(paths)


def test_small_problems_get_each_class_of_paths_once():
    paths = 0
    for seed in range(250):
        if (distance := plain_distance(problem := small_problem(seed))) is None:
            assert (end := listed([problem])[1]).complete and end.result.outcome == "unreachable"
        elif problem.puzzle.moves ** (distance + seed % 4) <= 10_000:
            paths += check([problem], distance, seed % 4)
    assert paths > 900


@pytest.mark.parametrize("seed", range(6))
def test_moves_that_commute_with_some_but_not_with_each_other(seed):
    swaps = [
        np.r_[:it, it + 1, it, it + 2 : 5] for it in np.random.default_rng(seed).permutation(4)
    ]
    problem = scrambled(of_rows(swaps), seed, 6)
    check([problem], plain_distance(problem), 4 - seed % 2 * 2)


def test_several_goals_share_one_list():
    for seed in range(10):
        problem = scrambled(named("lrx_5"), seed, 9, wildcards=seed % 2 * 2)
        problems = [replace(problem, goal=np.roll(problem.goal, it)) for it in (0, 1, 0)]
        check(problems, min(map(plain_distance, problems)), 3)


def test_a_limit_says_whether_more_were_left():
    problem = scrambled(built_in("cube_2:htm"), 1, 5)
    paths, end = listed([problem], 1, work=20)
    assert end.complete and len(paths) > 7
    assert listed([problem], 1, len(paths), work=20)[1].complete
    some, end = listed([problem], 1, 7, work=20)
    assert some == paths[:7] and not end.complete and "limit of 7" in end.result.reason


def test_a_list_that_the_budget_cuts_short_is_not_complete():
    paths, end = listed([scrambled(named("lrx_7"), 1)], 60, work=0.3)
    assert paths and not end.complete and "work budget" in end.result.reason
    paths, end = listed([scrambled(named("cube_3"), 1)], work=0.2)
    assert not (paths or end.complete) and end.result.outcome == "solved"


@pytest.mark.parametrize(
    ("problem", "asked", "cause"),
    [
        (scrambled(named("lrx_5"), 0), {"method": "beam"}, "cannot list"),
        (scrambled(named("lrx_5"), 0), {"slack": 101}, "slack"),
        (scrambled(named("lrx_5"), 0), {"limit": 0}, "at least 1"),
        (scrambled(named("reversals_60"), 0), {}, "cannot be listed"),
        (scrambled(named("lrx_40"), 0, wildcards=20), {}, "too many goals"),
    ],
)
def test_what_cannot_be_listed_is_refused(problem, asked, cause):
    with pytest.raises(BadInput, match=cause):
        listed([problem], **asked)
