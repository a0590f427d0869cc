"""How long a trivial solve takes on a warm daemon, from the library and from the command line."""

import statistics
import subprocess
import time
from collections.abc import Callable

from harness import CAYLEY, cold_client, print_table

PUZZLE, STATE = "topspin_20/4", " ".join(map(str, [3, 2, 1, 0, *range(4, 20)]))


def timed(name: str, runs: int, work: Callable[[], object]) -> tuple[str, int, float, float]:
    """The name, the runs, and the median and 95th percentile in milliseconds."""
    work()
    samples = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        samples.append(1000 * (time.perf_counter() - began))
    return name, runs, statistics.median(samples), statistics.quantiles(samples, n=20)[-1]


def main() -> None:
    with cold_client() as client:
        began = time.perf_counter()
        assert client.solve(PUZZLE, STATE).moves == ["X"]
        cold = 1000 * (time.perf_counter() - began)
        command = [*CAYLEY, "solve", PUZZLE, STATE, "--server", client.address]
        print_table(
            ["A solve of one move", "Runs", "Median, ms", "95th percentile, ms"],
            [
                ("library, starting the daemon", 1, cold, ""),
                timed("library, warm", 1000, lambda: client.solve(PUZZLE, STATE)),
                timed("command line, warm", 100, lambda: subprocess.check_output(command)),
            ],
        )


if __name__ == "__main__":
    main()
