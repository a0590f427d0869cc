"""Paths so long that they are packed, and replayed within their job."""

import grpc
import pytest

from cayley import BadInput, Row, encoding
from cayley.puzzles import names_of
from cayley.v1 import puzzle_pb2, requests_pb2

SWAPPED = [1, 0, *range(2, 300)]
LONG = ["R300", "R7", "R7", "R300"] * 20_000 + ["R2"]


def test_a_long_text_is_split_as_a_short_one_is():
    assert names_of(" . ".join(LONG)) == LONG


def test_a_packed_path_is_replayed_and_shortened(client):
    assert encoding.path(LONG).packed
    rows = [Row("pancake_300", SWAPPED, moves=it) for it in (LONG, LONG[:-1], [*LONG, "Q"])]
    assert client.verify(rows) == [None, "2 cells are left wrong", "pancake_300 has no move 'Q'"]
    assert client.shorten("pancake_300", SWAPPED, LONG, work=1).moves == ["R2"]
    with pytest.raises(BadInput, match="2 cells are left wrong"):
        client.shorten("pancake_300", SWAPPED, LONG[:-1], work=1)


def test_a_path_that_there_was_no_time_to_replay_is_not_given_back(client):
    result = client.shorten("pancake_300", SWAPPED, LONG[:-1] * 10, time=1e-6)
    assert (result.outcome, result.moves) == ("gave_up", None)
    assert "as the path was replayed" in result.reason


@pytest.mark.parametrize(("packed", "cause"), [(b"\0", "four bytes"), (b"\1\0\0\0", "holds 1")])
def test_a_badly_packed_path_is_refused(client, packed, cause):
    request = requests_pb2.ShortenRequest(
        problem=encoding.problem("lrx_4", "1 0 2 3", [], 0),
        path=puzzle_pb2.Path(moves=["X"], packed=packed),
    )
    with grpc.insecure_channel(client.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        list(channel.unary_stream("/cayley.v1.Cayley/Shorten")(request.SerializeToString()))
    assert cause in refusal.value.details()
