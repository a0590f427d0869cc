"""What cubers and admins wait for: a pasted scramble from cold, and the page on a large batch."""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from cayley import Client, sets
from harness import CAYLEY, cold_client, print_table

FACES = {"2x2x2": 6, "3x3x3": 6, "4x4x4": 6, "5x5x5": 6, "6x6x6": 6, "7x7x7": 6}
FACES |= {"megaminx": 12, "pyraminx": 4, "skewb": 6, "fto": 8}
ROWS, LOOKS, LOOK_SECONDS = 100_000, 6, 10


def scrambles() -> None:
    """The daemon that makes a scramble and replays its solution is not the one that solves it."""

    def rows(judge: Client) -> Iterator[list[object]]:
        for name, faces in FACES.items():
            kind = "--pochmann" if name == "megaminx" else "--moves"
            asking = [*CAYLEY, "scramble", name, kind, "--seed=1", "--server", judge.address]
            scramble = subprocess.check_output(asking, text=True)
            with tempfile.TemporaryDirectory(prefix="cayley-") as home:
                variables = os.environ | {"CAYLEY_HOME": home, "CAYLEY_SERVER": ""}
                solving = [*CAYLEY, "solve", name, "--scramble", scramble, "--time=2"]
                began = time.monotonic()
                path = subprocess.check_output(solving, env=variables, text=True).splitlines()[0]
                seconds = time.monotonic() - began
                Client(home=home).stop()
            state = judge.play(name, f"{scramble} {path}")
            area = len(state) // faces
            valid = all(label == state[at - at % area] for at, label in enumerate(state))
            yield [name, len(path.split()), valid, seconds]

    with cold_client() as judge:
        judge.status()
        print_table(["Puzzle", "Moves", "Valid", "Seconds, with the daemon's start"], rows(judge))


def page() -> None:
    """The page is opened while the batch takes both cores."""
    options, draw = ChromeOptions(), random.Random(0)
    options.binary_location = shutil.which("chromium") or ""
    for flag in "headless", "no-sandbox", "enable-precise-memory-info", "js-flags=--expose-gc":
        options.add_argument(f"--{flag}")
    with cold_client() as client, tempfile.TemporaryDirectory(prefix="cayley-") as folder:
        stacks = (",".join(map(str, draw.sample(range(30), 30))) for _ in range(ROWS))
        lines = (f'{id},"{stack}"\n' for id, stack in enumerate(stacks))
        (file := Path(folder, "test.csv")).write_text("id,permutation\n" + "".join(lines))
        job = sets.submit(client, file, "pancake", time=600)
        serving = [*CAYLEY, "web", "--server", client.address]
        with (
            subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as server,
            Chrome(options, ChromeService(shutil.which("chromedriver"))) as browser,
        ):
            assert server.stdout
            browser.get(f"{server.stdout.readline().strip()}#{job}")

            def value(expression: str) -> float:
                while not (found := browser.execute_script(f"return {expression}")):
                    time.sleep(0.02)
                return float(found)

            shown = [
                value(f"document.getElementById('{it}').textContent && performance.now()")
                for it in ("facts", "rows")
            ]
            paint = value("performance.getEntriesByName('first-contentful-paint')[0]?.startTime")
            print_table(["First paint, ms", "The job's totals", "Its rows"], [[paint, *shown]])

            def looks() -> Iterator[list[object]]:
                for look in range(1, 1 + LOOKS):
                    time.sleep(LOOK_SECONDS)
                    heap = value("gc() ?? performance.memory.usedJSHeapSize")
                    nodes = value("document.querySelectorAll('*').length")
                    resident = psutil.Process(server.pid).memory_info().rss
                    yield [look * LOOK_SECONDS, heap / 1e6, int(nodes), resident / 1e6]

            print_table(["Seconds", "The page's heap, MB", "Elements", "`cayley web`, MB"], looks())
            server.terminate()
        client.cancel(job)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["scrambles", "page"])
    {"scrambles": scrambles, "page": page}[parser.parse_args().trial]()


if __name__ == "__main__":
    main()
