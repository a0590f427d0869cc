"""TopSpin ids 0-13 by `hub` and by cayleyR, both at cayleyR's benchmark settings.

Times run to the first path, with no shortening on either side. Ours include the call to a running
daemon, and cayleyR's leave out starting R. Both searches are random, so each runs several seeds.
"""

import argparse
import subprocess
from pathlib import Path
from statistics import fmean

from cayley import Row
from cayley.formats.problems import read_problems
from cayley.formats.submissions import Entry
from cayley.puzzles import labels_of
from cayley.submission import Submission
from harness import cold_client, print_table
from ici_trials import CAYLEYR_HUB, Trial, mean_length, solved, topspin_rows, trial

UNSHORTENED = CAYLEYR_HUB | {"shorten": False}


def cayleyr(library: Path, rows: list[Row], seed: int) -> list[Trial]:
    command = ["Rscript", str(Path(__file__).with_name("hub_cayleyr.R")), str(library), str(seed)]
    states = "".join(" ".join(labels_of(row.state)) + "\n" for row in rows)
    lines = subprocess.check_output(command, input=states, text=True).splitlines()
    return [
        Trial(moves if found == "TRUE" else None, int(rounds), float(seconds))
        for seconds, rounds, found, *moves in map(str.split, lines)
    ]


def submit(data: Path, rows: list[Row], trials: list[Trial], output: Path) -> None:
    problems = read_problems(data / "topspin" / "puzzles.csv")
    submission = Submission(output, problems, (row.id for row in rows), None, print)
    for row, one in zip(rows, trials, strict=True):
        if one.moves is not None:
            submission.offer(Entry(row.id, ".".join(one.moves)))
    submission.save()


def mean_seconds(trials: list[Trial]) -> float:
    return fmean(one.seconds for one in trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topspin/puzzles.csv")
    parser.add_argument("library", type=Path, help="the R library that holds cayleyR")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("-o", "--output", type=Path, help="a submission of our shortened paths")
    arguments = parser.parse_args()
    rows = topspin_rows(arguments.data, "0-13")
    theirs: list[Trial] = []
    ours: list[Trial] = []
    defaults: list[Trial] = []
    shortened: list[Trial] = []
    with cold_client() as client:
        trial(client, rows[-1], "hub", UNSHORTENED, seed=arguments.seeds)  # starts the daemon
        for seed in range(arguments.seeds):
            theirs += cayleyr(arguments.library, rows, seed)
            ours += [trial(client, row, "hub", UNSHORTENED, seed=seed) for row in rows]
            defaults += [trial(client, row, "hub", {"shorten": False}, seed=seed) for row in rows]
            shortened += [trial(client, row, "hub", CAYLEYR_HUB, seed=seed) for row in rows]
    print_table(
        ["Solver", "Solved", "Mean, ms", "Times faster", "Mean rounds", "Mean length"],
        [
            (
                name,
                solved(trials),
                1000 * mean_seconds(trials),
                "" if trials is shortened else mean_seconds(theirs) / mean_seconds(trials),
                fmean(one.rounds for one in trials),
                mean_length(trials),
            )
            for name, trials in [
                ("cayleyR, first path", theirs),
                ("`hub`, same settings, first path", ours),
                ("`hub`, same settings, shortened", shortened),
                ("`hub`, our defaults, first path", defaults),
            ]
        ],
    )
    if arguments.output:
        submit(arguments.data, rows, shortened[: len(rows)], arguments.output)


if __name__ == "__main__":
    main()
