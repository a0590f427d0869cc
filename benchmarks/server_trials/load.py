"""64 clients of 8 users send mixed requests for five minutes."""

import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

from cayley import Busy, CayleyError, Client, Result, Row, tokens
from harness import gigabytes, print_table
from server_trials.rig import count_valid, daemon, scrambled

CLIENTS, USERS, SECONDS = 64, 8, 300
BUDGET = 1 << 30
FLAGS = "--memory=1G", "--user-running=4", "--user-queued=3"
EASY, HARD = ["pancake_8", "lrx_8", "topspin_10/4"], ["topspin_20/4", "cube_3", "pancake_40"]
MOST_GROWTH = 1.15


def request(client: Client, easy: list[Row], hard: list[Row], draw: random.Random) -> str:
    """Makes one request, checks its answer, and names its kind."""
    kinds = {"solve": 8, "hard solve": 2, "batch": 2, "abandoned": 1, "cancelled": 1, "other": 4}
    (kind,), row = draw.choices(list(kinds), list(kinds.values())), draw.choice(hard)
    match kind:
        case "solve" | "hard solve":
            row = draw.choice(easy) if kind == "solve" else row
            result = client.solve(row.puzzle, row.state, time=10 if kind == "solve" else 1)
            assert result.moves is None or count_valid(client, [row], [result])
            assert result.moves is not None or kind != "solve"
        case "batch":
            results = client.result(client.batch_detached(rows := draw.sample(easy, 8), time=20))
            assert isinstance(results, list) and count_valid(client, rows, results) == len(rows)
        case "abandoned":
            with closing(client.solve_stream(row.puzzle, row.state, time=60)) as events:
                list(islice(events, 2))
        case "cancelled":
            client.cancel(id := client.solve_detached(row.puzzle, row.state, time=60))
            assert isinstance(client.result(id), Result)
        case "other":
            states = client.scramble("lrx_9", count=20)
            assert len(client.distance("lrx_9", states, states, metric="hamming")) == 20
            assert sum(client.growth("pancake_6").layers) == client.info("pancake_6").order
            assert client.jobs()
    return kind


def run(scale: float) -> bool:
    with daemon(*FLAGS) as served, ThreadPoolExecutor(CLIENTS) as pool:
        secrets = [tokens.create(served.home / "tokens.json", f"user{n}") for n in range(USERS)]
        with served.client("watcher") as watcher:
            easy, hard = scrambled(watcher, EASY, 50), scrambled(watcher, HARD, 20)
            deadline = time.monotonic() + SECONDS * scale

            def work(number: int) -> Counter[str]:
                draw, tally = random.Random(number), Counter[str]()
                with Client(served.address, token=secrets[number % USERS]) as client:
                    while time.monotonic() < deadline:
                        try:
                            tally[request(client, easy, hard, draw)] += 1
                        except Busy as refusal:
                            tally["told to wait"] += 1
                            time.sleep(min(refusal.retry_seconds, 2))
                        except (CayleyError, AssertionError) as error:
                            tally[f"ERROR {error!r}"] += 1
                        time.sleep(draw.uniform(0, 0.5))
                return tally

            tallies, resident, used = pool.map(work, range(CLIENTS)), [], []
            while time.monotonic() < deadline:
                resident.append(served.process.memory_info().rss)
                used.append(watcher.status().memory_used)
                time.sleep(0.25)
            tally, faults = sum(tallies, Counter[str]()), served.faults()
    print_table(["Request", "Count"], [*sorted(tally.items()), ("faults logged", faults)])
    fifths = [slice(n * len(used) // 5, (n + 1) * len(used) // 5) for n in range(5)]
    medians = [int(statistics.median(resident[part])) for part in fifths]
    print_table(
        ["Fifth of the run", "Resident, median", "Resident, most", "Of the 1 GiB budget, most"],
        [
            (n + 1, *map(gigabytes, (medians[n], max(resident[part]), max(used[part]))))
            for n, part in enumerate(fifths)
        ],
    )
    clean = not faults and not any(kind.startswith("ERROR") for kind in tally)
    return clean and max(resident) <= BUDGET and medians[4] <= MOST_GROWTH * medians[2]
