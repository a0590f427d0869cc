"""The library, blocking and asynchronous, and its celestial coordinates."""

import asyncio
import cmath
import math
import random
import tomllib

import grpc
import pytest

from cayley import AsyncClient, BadInput, Definition, Outcome, Result, Row, Solution, celestial
from cayley.v1 import requests_pb2, service_pb2_grpc


def test_a_stream_improves_and_ends_with_its_result(client):
    start = client.scramble("topspin_10/4", seed=1)[0]
    *events, result = client.solve_stream("topspin_10/4", start, method="ici")
    lengths = [event.length for event in events if isinstance(event, Solution)]
    assert isinstance(result, Result)
    assert lengths == sorted(set(lengths), reverse=True)
    assert lengths[-1] == result.length
    assert client.verify([Row("topspin_10/4", start, moves=result.moves)]) == [None]


def test_a_batch_of_many_puzzles_keeps_its_order(client):
    sizes = [4 + index % 100 for index in range(600)]
    rows = [Row(f"pancake_{n}", range(n)[::-1]) for n in sizes]
    assert [result.moves for result in client.batch(rows)] == [[f"R{n}"] for n in sizes]
    assert client.batch([]) == []


def test_a_path_larger_than_a_message_comes_in_parts(client):
    name = "a long name " * 500 + "!"
    ring = Definition({name: [*range(1, 1000), 0]})
    start = [*range(1, 1000), 0]
    assert client.solve(ring, start, method="bfs").moves == [name] * 999
    generators = [{"name": name, "permutation": start}]
    request = requests_pb2.SolveRequest(
        problem={
            "puzzle": {"definition": {"generators": generators}},
            "start": {"labels": map(str, start)},
        },
        settings={"method": "bfs"},
    )
    with grpc.insecure_channel(client.address) as capped_at_4_mib:
        messages = list(service_pb2_grpc.CayleyStub(capped_at_4_mib).Solve(request))
    assert sum(message.ByteSize() for message in messages) > 2 * 999 * len(name)


def test_many_distances_agree_with_a_plain_count(client):
    a = client.scramble("lrx_9", count=300, seed=1)
    b = client.scramble("lrx_9", count=250, seed=2)
    found = client.distance("lrx_9", a, b, metric="hamming")
    expected = [[sum(map(str.__ne__, x, y)) for y in b] for x in a]
    assert [[distance.value for distance in row] for row in found] == expected


def test_a_definition_with_a_familys_moves_is_that_family():
    from cayley import encoding
    from cayleyd.families.recognise import named
    from cayleyd.wire.definitions import given

    def family(generators, **more):
        return given(
            encoding.puzzle(Definition(generators, add_inverses=True, **more))
        ).puzzle.family

    cube = named("cube_2")
    moves = dict(zip(cube.move_names, cube.generators.tolist(), strict=True))
    forward = {name: move for name, move in moves.items() if name[0] != "-"}
    assert family(forward, name="cube_2/2/2") == family(moves, goal=range(24)) == "cube"
    assert family({**forward, "f0": moves["-f0"]}, name="cube_2/2/2") == ""


def test_the_async_client(client):
    async def use():
        async with AsyncClient(client.address) as waiting:
            states = await waiting.scramble("lrx_6", count=5, seed=1)
            results = await asyncio.gather(*(waiting.solve("lrx_6", state) for state in states))
            batch = await waiting.batch(Row("lrx_6", state) for state in states)
            assert [it.length for it in results] == [it.length for it in batch]
            assert {it.outcome for it in results} == {Outcome.OPTIMAL}
            with pytest.raises(BadInput, match="2 labels"):
                await waiting.solve("lrx_6", [1, 0])

            far = (await waiting.scramble("lrx_40", seed=1))[0]
            task = asyncio.create_task(waiting.solve("lrx_40", far, method="bfs", time=600))
            while not (await waiting.status()).jobs:
                assert not task.done()
            task.cancel()
            while (await waiting.status()).jobs:
                await asyncio.sleep(0.02)

    asyncio.run(use())


def test_the_client_and_the_daemon_have_one_version(client, pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    assert client.status().version == project["version"]


def test_celestial_coordinates_follow_their_formulas():
    points = celestial.along("LLRXLXRRL")
    assert (points[0], points[0].z) == ((0, 0, 0), 0)
    omega, theta, phi = math.sqrt(29), math.acos(2 / math.sqrt(29)), math.atan2(3, 4)
    assert points[-1] == pytest.approx((omega, theta, phi))
    assert points[-1].z == pytest.approx(cmath.exp(1j * phi) * math.tan(theta / 2))


def test_angles_midpoints_and_nearest():
    draw = random.Random(1)
    counts = [[draw.randint(1, 99) for _ in range(3)] for _ in range(30)]
    points = [celestial.from_counts(*it) for it in counts]
    for index, (count, point) in enumerate(zip(counts, points, strict=True)):
        cosine = sum(map(int.__mul__, count, counts[0])) / point.omega / points[0].omega
        angle = celestial.angular_distance(point, points[0])
        assert math.cos(angle) == pytest.approx(cosine)
        middle = celestial.midpoint(point, points[0])
        assert celestial.angular_distance(middle, point) == pytest.approx(angle / 2)
        assert celestial.nearest(point._replace(omega=1), points) == index


def test_distances_take_signed_burnt_pancakes(client):
    signed, spelled = ["1 2 3", "-3 -2 -1", "+2 -1 3"], ["1 2 3 -1 -2 -3"]
    rows = client.distance("burnt_pancake_3", signed, spelled, metric="exact")
    assert [row[0].value for row in rows] == [0, 1, 2]


def test_numbers_as_ids_or_moves_and_tuples_as_rows_raise_no_type_error(client):
    assert client.batch([Row("lrx_4", "1 0 2 3", id=7)])[0].moves == ["X"]
    with pytest.raises(BadInput, match="has no move '0'"):
        client.shorten("pancake_3", "1 0 2", [0])
    with pytest.raises(BadInput, match="give Row"):
        client.batch([("lrx_4", "1 0 2 3")])
