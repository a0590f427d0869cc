"""A solve of about 20 ms, alone and beside another user's batch."""

import statistics
import time

from cayley import Client, Row
from harness import print_table
from server_trials.rig import daemon, scrambled

ALONE, MARK = 20.0, 250.0
CANDIDATES = ["pancake_12", "pancake_13", "pancake_14", "topspin_12/4", "topspin_14/4"]
BATCHES = {
    "a few wide beams": (["topspin_20/4"], 4),
    "many rows, a thread each": (["topspin_30/4", "cube_4", "globe_3/4", "pancake_60"], 40),
}


def milliseconds(client: Client, row: Row, runs: int, pause: float = 0.0) -> list[float]:
    samples = []
    for _ in range(runs):
        began = time.perf_counter()
        assert client.solve(row.puzzle, row.state, method="bidirectional").outcome == "optimal"
        samples.append(1000 * (time.perf_counter() - began))
        time.sleep(pause)
    return samples


def run(scale: float) -> bool:
    runs = max(20, round(100 * scale))
    with daemon() as served, served.client("ada") as ada, served.client("bob") as bob:
        candidates = scrambled(bob, CANDIDATES, 4)
        row = min(candidates, key=lambda it: abs(min(milliseconds(bob, it, 3)) - ALONE))
        samples = {"nothing": milliseconds(bob, row, runs // 2)}
        for name, (puzzles, count) in BATCHES.items():
            id = ada.batch_detached(scrambled(ada, puzzles, count), time=600)
            time.sleep(1)
            samples[name] = milliseconds(bob, row, runs, pause=0.05)
            assert ada.cancel(id).state == "cancelled"
    high = {name: statistics.quantiles(it, n=20)[-1] for name, it in samples.items()}
    print_table(
        [f"A solve of {row.puzzle}, beside", "Runs", "Median, ms", "95th percentile, ms"],
        [(name, len(it), statistics.median(it), high[name]) for name, it in samples.items()],
    )
    return max(high.values()) < MARK
