"""From asking to cancel until the search has stopped and its result is stored, for each method."""

import random
import time
from collections.abc import Iterator

from cayley import BadInput, Client, Row
from harness import print_table
from server_trials.rig import daemon, scrambled

PUZZLES = [
    "topspin_24/4",
    "topspin_1000/4",
    "pancake_100",
    "cube_3",
    "cube_9",
    "globe_6/10",
    "wreath_100/100",
]
LATEST, MARK = 0.9, 200.0


def delays(
    client: Client, method: str, rows: list[Row], scale: float
) -> Iterator[tuple[float, str]]:
    """Milliseconds and the puzzle, for each row on which the method was still at work."""
    for row in rows:
        for wait in (
            random.uniform(0.1, LATEST) * min(1, scale),
            0.0,
        ):  # at once, for a method that ends sooner
            try:
                if method == "shorten":
                    path = client.solve(row.puzzle, row.state, time=0.5).moves or []
                    id = client.shorten_detached(row.puzzle, row.state, path, time=600)
                else:
                    id = client.solve_detached(row.puzzle, row.state, method=method, time=600)
            except BadInput:
                break
            time.sleep(wait)
            began = time.perf_counter()
            if client.cancel(id).state == "cancelled":
                yield 1000 * (time.perf_counter() - began), str(row.puzzle)
                break


def run(scale: float) -> bool:
    with daemon() as served, served.client() as client:
        rows = scrambled(client, PUZZLES, max(1, round(scale)))
        found = {it.name: list(delays(client, it.name, rows, scale)) for it in client.methods()}
    worst = {
        name: max(it, default=(float("inf"), "none was cancelled")) for name, it in found.items()
    }
    print_table(
        ["Method", "Searches cancelled", "Slowest, ms", "On"],
        [(name, len(it), *worst[name]) for name, it in found.items()],
    )
    return max(worst.values())[0] < MARK
