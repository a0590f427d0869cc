"""A batch of ten times the rows, each on a daemon of its own."""

import time

from harness import gigabytes, peak_memory, print_table
from server_trials.rig import daemon, scrambled

PUZZLE, ROWS, MARK = "pancake_8", 1000, 11.0


def measure(count: int) -> tuple[float, int]:
    with daemon() as served, served.client() as client:
        rows = scrambled(client, [PUZZLE], count)
        client.batch(rows[:100])
        began = time.perf_counter()
        assert all(it.outcome == "optimal" for it in client.batch(rows))
        return time.perf_counter() - began, peak_memory(client)


def run(scale: float) -> bool:
    few = max(100, round(ROWS * scale))
    (seconds, memory), (more_seconds, more_memory) = measure(few), measure(10 * few)
    ratios = more_seconds / seconds, more_memory / memory
    print_table(
        [f"Rows of {PUZZLE}", "Seconds", "Peak resident memory"],
        [
            (few, seconds, gigabytes(memory)),
            (10 * few, more_seconds, gigabytes(more_memory)),
            ("ratio", *ratios),
        ],
    )
    return max(ratios) <= MARK
