"""`solve --all`, in the command and the library."""

import asyncio
import json

import pytest

from cayley import Alternative, AsyncClient, Listing, Row

RING = "lrx_6", "3 4 5 0 1 2"


def test_the_command_prints_one_path_a_line_and_nothing_else(home):
    done = home.run("solve", *RING, "--all")
    assert (done.returncode, sorted(done.stdout.splitlines())) == (0, ["L.L.L", "R.R.R"])
    assert "2 paths" in done.stderr and "is complete" in done.stderr


def test_commuting_moves_count_once_in_the_notation_of_the_scramble(home):
    done = home.run("solve", "cube_3:htm", "--scramble", "R L U2", "--all")
    assert done.stdout in ("U2 R' L'\n", "U2 L' R'\n")


def test_json_ends_with_the_count_and_whether_it_is_complete(home):
    done = home.run("solve", *RING, "--all", "--slack", 12, "--limit", 5, "--json")
    *events, result = map(json.loads, done.stdout.splitlines())
    lengths = [it["length"] for it in events if it["event"] == "path"]
    assert len(lengths) == 5 and lengths == sorted(lengths) and done.returncode == 0
    assert (result["paths"], result["complete"], result["outcome"]) == (5, False, "optimal")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ((*RING, "--slack", 1), 2, "go with --all"),
        ((*RING, "--all", "--detach"), 2, "cannot be detached"),
        ((*RING, "--all", "--method", "beam"), 2, "cannot list"),
        ((*RING, "--all", "--limit", 0), 2, "--limit"),
        (("topspin_7/4", "1 0 2 3 4 5 6", "--all"), 3, "unreachable"),
        (
            ("lrx_30", " ".join(map(str, range(29, -1, -1))), "--all", "--work", 0.1),
            1,
            "not complete",
        ),
    ],
)
def test_an_empty_list_says_why(home, arguments, status, said):
    done = home.run("solve", *arguments)
    assert (done.returncode, done.stdout) == (status, "") and said in done.stderr


def test_the_library_gives_valid_paths(client):
    listing = client.all_paths(*RING, slack=10)
    assert listing.complete and listing.count == len({*map(tuple, listing.paths)}) > 2
    assert not any(client.verify([Row(*RING, moves=it) for it in listing.paths]))

    async def again():
        async with AsyncClient(client.address) as other:
            return await other.all_paths(*RING, slack=10)

    assert sorted(asyncio.run(again()).paths) == sorted(listing.paths)


def test_an_endless_list_streams_and_stops_with_its_reader(client):
    stream, paths = client.all_paths_stream("pancake_7", "1 0 2 3 4 5 6", slack=100, time=600), 0
    for event in stream:
        assert not isinstance(event, Listing)
        if (paths := paths + isinstance(event, Alternative)) == 20_000:
            break
    stream.close()
    assert paths == 20_000
