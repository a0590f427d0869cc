"""A daemon in the foreground, with a home of its own."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil

from cayley import Client, Result, Row, tokens
from harness import CAYLEY


class Daemon:
    def __init__(self, home: Path, flags: Sequence[str]) -> None:
        self.home, self.address = home, "127.0.0.1:0"
        self.environment = {**os.environ, "CAYLEY_HOME": str(home), "CAYLEY_SERVER": ""}
        self._flags, self._log = flags, home / "serve.log"
        self.start()

    def start(self) -> None:
        """On the port that it had before."""
        command = [*CAYLEY, "serve", "--listen", self.address, *self._flags]
        with self._log.open("w") as log:
            self._child = subprocess.Popen(command, env=self.environment, stderr=log)
        self.process = psutil.Process(self._child.pid)
        while not (lines := [it for it in self.log() if '"listening"' in it]):
            if self._child.poll() is not None:
                raise RuntimeError(f"the daemon did not start: {self.log()}")
            time.sleep(0.02)
        self.address = json.loads(lines[0])["address"]

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def log(self) -> list[str]:
        return self._log.read_text().split("\n")[:-1]

    def faults(self) -> int:
        return sum('"level": "error"' in line for line in self.log())

    def client(self, user: str | None = None) -> Client:
        token = user and tokens.create(self.home / "tokens.json", user)
        return Client(self.address, token=token, home=self.home)


@contextmanager
def daemon(*flags: str) -> Iterator[Daemon]:
    with tempfile.TemporaryDirectory(prefix="cayley-") as home:
        running = Daemon(Path(home), flags)
        try:
            yield running
        finally:
            running.kill()


def scrambled(client: Client, puzzles: Sequence[str], count: int) -> list[Row]:
    """So many uniformly random rows of each puzzle."""
    rows = []
    for puzzle in puzzles:
        goal = range(client.info(puzzle).cells) if puzzle.startswith("globe") else None
        states = client.scramble(puzzle, count=count, seed=1, goal=goal)
        rows += [Row(puzzle, state) for state in states]
    return rows


def count_valid(client: Client, rows: Sequence[Row], results: Sequence[Result]) -> int:
    played = (replace(row, moves=it.moves) for row, it in zip(rows, results, strict=True))
    return client.verify(played).count(None)
