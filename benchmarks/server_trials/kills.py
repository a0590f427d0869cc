"""`kill -9` at random moments of a batch that the command line is attached to."""

import json
import random
import subprocess
import time
from collections import defaultdict

from harness import CAYLEY, print_table
from server_trials.rig import daemon, scrambled

PUZZLE, ROWS, LONGEST_LIFE = "topspin_30/4", 40, 1.0


def run(scale: float) -> bool:
    kills, draw = max(1, round(20 * scale)), random.Random()
    with daemon() as served, served.client() as client:
        problems, submission = served.home / "rows.csv", served.home / "submission.csv"
        states = (",".join(map(str, row.state)) for row in scrambled(client, [PUZZLE], ROWS))
        problems.write_text(
            "id,permutation\n" + "".join(f'{n},"{it}"\n' for n, it in enumerate(states))
        )
        where = "--puzzle", PUZZLE, "--server", served.address
        seconds = str(3 + 0.7 * LONGEST_LIFE * kills)
        with (served.home / "events").open("w+") as printed:
            command = *CAYLEY, "batch", problems, "-o", submission, "--time", seconds, "--json"
            attached = subprocess.Popen([*command, *where], stdout=printed, env=served.environment)
            while not client.jobs():
                time.sleep(0.02)
            accepted, struck = [client.jobs()[0].id], 0
            for _ in range(kills):
                time.sleep(draw.uniform(0, LONGEST_LIFE))
                with served.client() as fresh:
                    struck += fresh.job(accepted[0]).state == "running"
                    accepted.append(fresh.solve_detached(PUZZLE, range(30)[::-1], time=0.05))
                served.kill()
                served.start()
            status = attached.wait()
            printed.seek(0)
            told = defaultdict(list)
            for event in map(json.loads, printed):
                if "id" in event and event.get("length") is not None:
                    told[int(event["id"])].append(event["length"])
        stored = client.result(accepted[0])
        assert isinstance(stored, list)
        worse = sum(
            it != sorted(it, reverse=True) or stored[row].length != it[-1]
            for row, it in told.items()
        )
        done = [job.id for job in client.jobs(ended=1000) if job.state == "done"]
        check = subprocess.run(
            [*CAYLEY, "verify", problems, submission, *where],
            env=served.environment,
            capture_output=True,
            text=True,
        )
    print_table(
        [
            "Kills in the batch",
            "Jobs accepted",
            "Done",
            "Paths reported",
            "Lost or longer",
            "Client's exit",
            "Submission",
        ],
        [
            (
                struck,
                len(accepted),
                len(done),
                sum(map(len, told.values())),
                worse,
                status,
                check.stdout.strip(),
            )
        ],
    )
    return struck == kills and done == accepted and not (worse or status or check.returncode)
