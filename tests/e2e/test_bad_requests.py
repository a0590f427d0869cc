"""Generated requests are refused with their cause, and never with a fault."""

import grpc
import pytest

from cayley import Client
from server_trials import bad_requests, garbage


@pytest.mark.parametrize("cases", ["FLAWED", "ARBITRARY"])
def test_generated_requests(serve, cases):
    served = serve("--memory=64M", "--allow-insecure")
    with grpc.insecure_channel(served.address) as channel:
        reasons = garbage.send_many(channel, getattr(bad_requests, cases), 200, seeded=True)
    assert reasons["REASON_BAD_INPUT"] > 100
    with Client(served.address) as client:
        assert client.solve("lrx_4", "1 0 2 3").moves == ["X"]
