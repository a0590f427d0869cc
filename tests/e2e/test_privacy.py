"""A puzzle's name is often that of its owner's file."""

import pytest

from cayley import Client, Definition, tokens
from cayleyd.rpc.privacy import HIDDEN


@pytest.mark.parametrize(("device", "held"), [("cpu", "tables"), ("vulkan", "residents")])
def test_status_names_a_file_only_to_its_senders_and_to_admins(empty_home, serve, device, held):
    file = empty_home.folder / "tokens.json"
    secrets = [tokens.create(file, name, name == "ada") for name in ("ada", "bob", "eve")]
    address = serve().address
    ada, bob, eve = (Client(address, token=it) for it in secrets)
    moves = bob.definition("topspin_14/4").generators
    secret = Definition({**moves, "Y": [2, 1, 0, *range(3, 14)]}, name="merger-plans")
    for puzzle in secret, "topspin_13/4":
        (state,) = bob.scramble(puzzle, length=500, seed=1)
        bob.solve(puzzle, state, method="beam", device=device, work=0.05)

    def listed(client):
        return " ".join(it.description for it in getattr(client.status(), held))

    assert "merger-plans" in listed(ada)
    assert "merger-plans" in listed(bob)
    assert "merger" not in repr(eve.status())
    assert HIDDEN in listed(eve)
    assert "topspin_13/4" in listed(eve)
