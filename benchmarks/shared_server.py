"""Trials of a daemon that a team shares, all on loopback. Each prints a table and its verdict.

Usage: python benchmarks/shared_server.py [TRIAL ...] [--scale 0.1]
"""

import argparse
import sys

from server_trials import cancelling, cluster, garbage, kills, load, neighbours, scaling

TRIALS = {
    "kills": kills.run,
    "load": load.run,
    "neighbours": neighbours.run,
    "cancel": cancelling.run,
    "garbage": garbage.run,
    "lost-worker": cluster.lose_a_worker,
    "workers": cluster.compare,
    "rows": scaling.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"of {', '.join(TRIALS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="the part of each trial to run")
    arguments = parser.parse_args()
    if unknown := set(arguments.trials) - set(TRIALS):
        parser.error(f"there is no trial {unknown.pop()}")
    missed = 0
    for name in arguments.trials or TRIALS:
        print(f"## {name}\n", flush=True)
        met = TRIALS[name](arguments.scale)
        print("Met.\n" if met else "MISSED.\n", flush=True)
        missed += not met
    return missed


if __name__ == "__main__":
    sys.exit(main())
