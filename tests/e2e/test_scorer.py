"""The daemon's beam, led by a scorer in the client."""

import asyncio
import threading

import numpy as np
import pytest

from cayley import AsyncClient, BadInput, Row, ScorerFailed, Solution

BARE = {"width": 1, "ball": 0, "shorten": False}


def inversions(states):
    return np.triu(states[:, :, None] > states[:, None, :]).sum(axis=(1, 2))


def gaps(states):
    return (np.abs(np.diff(states, append=states.shape[1])) != 1).sum(axis=1)


@pytest.fixture(scope="module")
def exact(client):
    states, distances = client.layers("lx_7", toward_goal=True)
    known = dict(zip(map(tuple, states.tolist()), distances.tolist(), strict=True))
    return lambda asked: [known[tuple(it)] for it in asked.tolist()]


def test_a_perfect_scorer_gives_shortest_paths_at_a_width_of_one(client, exact):
    for state in client.scramble_array("lx_7", count=8, seed=1):
        for options in BARE, {"width": 1, "ball": 50}:
            result = client.solve("lx_7", state, scorer=exact, options=options)
            assert [result.length] == exact(state[None])


@pytest.mark.parametrize(
    "shaped",
    [lambda it: it - 1000.5, lambda it: it[:, None], lambda it: np.where(it > 35, np.inf, it)],
)
def test_scores_are_any_numbers(client, shaped):
    state = [3, 9, 0, 7, 11, 1, 8, 2, 10, 6, 5, 4]
    result = client.solve(
        "coxeter_12", state, scorer=lambda it: shaped(inversions(it)), options=BARE
    )
    assert result.length == inversions(np.array([state]))[0] <= 35


def test_the_scorer_sees_the_users_numbers_once_in_a_step(client):
    state, asked = [50, -7, 20, 90, 30, 10, 0, 40], []
    goal = sorted(state, reverse=True)

    def scorer(states):
        asked.append(states)
        return inversions(-states)

    options = {"width": 50, "ball": 0, "batch": 100}
    assert client.solve("coxeter_8", state, goal=goal, scorer=scorer, options=options).moves
    assert max(map(len, asked)) == 100
    for states in asked:
        assert states.dtype == np.int64 and (np.sort(states) == sorted(state)).all()
        assert len(np.unique(states, axis=0)) == len(states) and state not in states.tolist()


def test_the_path_owes_nothing_to_our_own_guides(client):
    state = client.scramble("pancake_30", seed=1)[0]
    result = client.solve("pancake_30", state, scorer=lambda it: -gaps(it), options={"width": 5})
    assert result.outcome == "gave_up"


def test_runs_widen_and_repeat(client):
    state = client.scramble("pancake_25", seed=2)[0]
    results = [client.solve("pancake_25", state, scorer=gaps, work=0.3) for _ in range(2)]
    assert results[0].moves == results[1].moves
    assert results[0].length <= client.solve("pancake_25", state, work=1).length + 1


def test_wildcards_and_near_states(client):
    assert client.solve("lrx_9", "1 0 2 3 4 5 6 7 8", scorer=pytest.fail).outcome == "optimal"
    result = client.solve("coxeter_6", "5 4 3 2 1 0", wildcards=4, scorer=inversions, options=BARE)
    assert 0 < result.length < 15


def test_a_batch_of_several_sizes(client):
    rows = [
        Row(f"pancake_{n}", it) for n in (12, 20) for it in client.scramble(f"pancake_{n}", count=6)
    ]
    results = client.batch(rows, scorer=gaps, options={"width": 200, "ball": 1000})
    solved = [
        Row(row.puzzle, row.state, moves=it.moves) for row, it in zip(rows, results, strict=True)
    ]
    assert client.verify(solved) == [None] * 12


def raises(_):
    raise KeyError("no such weight")


FAULTS = {
    "raised KeyError: 'no such weight'": raises,
    "NaN for 1 of": lambda it: np.r_[np.nan, np.zeros(len(it) - 1)],
    r"shape \(\d+, 30\)": lambda it: it,
    r"shape \(\)": lambda it: 1.0,
    "must give numbers, and gave NoneType": lambda it: None,
    "must give numbers, and gave list": lambda it: [[1], [1, 2]],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_scorer_ends_its_own_call_and_no_other(client, cause):
    state = client.scramble("lrx_30", seed=1)[0]
    other = client.solve_detached("lrx_30", state, time=600)
    options = {"ball": 0}
    with pytest.raises(ScorerFailed, match=cause) as caught:
        client.solve("lrx_30", state, scorer=FAULTS[cause], options=options, time=600)
    assert isinstance(caught.value.__cause__, KeyError) == cause.startswith("raised")
    with pytest.raises(ScorerFailed, match=cause):
        client.batch([Row("lrx_30", state)] * 5, scorer=FAULTS[cause], options=options)
    assert client.job(other).state in ("queued", "running")
    client.cancel(other)


@pytest.mark.parametrize(("time", "timeout"), [(600, 0.2), (0.5, 600)])
def test_a_scorer_that_stalls_ends_its_call(client, time, timeout):
    released, state = threading.Event(), client.scramble("lrx_30", seed=1)[0]
    options = {"timeout": timeout, "ball": 0}
    with pytest.raises(ScorerFailed, match="has not answered"):
        client.solve("lrx_30", state, scorer=lambda _: released.wait(), time=time, options=options)
    released.set()


def test_closing_the_stream_ends_the_scorers_thread(client):
    threads = set()

    def scorer(states):
        threads.add(threading.current_thread())
        return gaps(states)

    state = client.scramble("pancake_40", seed=1)[0]
    events = client.solve_stream("pancake_40", state, scorer=scorer, time=600)
    assert next(it for it in events if isinstance(it, Solution)).moves
    events.close()
    threads.pop().join()


def test_asyncio(home):
    state, released = home.client.scramble("pancake_20", seed=1)[0], threading.Event()

    async def main():
        async with AsyncClient(home=home.folder) as client:
            stalled = client.solve("pancake_20", state, scorer=lambda _: released.wait(), time=1)
            solved = client.solve("pancake_20", state, scorer=gaps, options={"width": 100})
            in_cycles = client.solve("lx_5", "(1,2)")
            return await asyncio.gather(stalled, solved, in_cycles, return_exceptions=True)

    stalled, solved, in_cycles = asyncio.run(main())
    released.set()
    assert isinstance(stalled, ScorerFailed) and solved.moves and in_cycles.moves == ["X"]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"method": "ici"}, "takes no scorer"),
        ({"options": {"tokens": 3}}, "no option 'tokens'"),
        ({"goals": ["0 1 2 3", "1 0 2 3"]}, "one goal"),
        ({"scorer": 3}, "callable"),
        ({"note": b"x"}, "no note"),
    ],
)
def test_what_cannot_be_honoured_is_refused(client, asked, cause):
    with pytest.raises(BadInput, match=cause):
        client.solve("lrx_4", "3 2 1 0", **{"scorer": gaps} | asked)


def test_it_cannot_be_detached(client):
    with pytest.raises(BadInput, match="cannot be detached"):
        client.solve_detached("lrx_4", "3 2 1 0", scorer=gaps)
