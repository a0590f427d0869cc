"""A real Dask scheduler with one-core workers: losing one, and two against one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from cayley import Client, Result, RowResult
from harness import print_table
from server_trials.rig import count_valid, daemon, scrambled

PUZZLE, METHOD = "topspin_12/4", "ici"
"""The method ends at its first intersection, so a row's work is fixed by the seed."""
ROWS, MARK = 400, 1.7
LOOPBACK = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"


class Dask:
    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "scheduler.json"
        self.processes: list[subprocess.Popen[bytes]] = []

    def start(self, command: str, *flags: str) -> None:
        program = sys.executable, "-m", f"distributed.cli.dask_{command}"
        process = subprocess.Popen(
            [*program, *LOOPBACK, f"--scheduler-file={self._file}", *flags],
            env={**os.environ, "CAYLEY_HOME": str(self._folder), "OPENBLAS_NUM_THREADS": "1"},
            cwd=self._folder,
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)

    def address(self) -> str:
        while not (self._file.exists() and self._file.read_text().endswith("}")):
            time.sleep(0.05)
        return str(json.loads(self._file.read_text())["address"])


@contextmanager
def two_workers() -> Iterator[tuple[Client, list[subprocess.Popen[bytes]]]]:
    """A client of a daemon whose workers are warm, and the processes: the scheduler first."""
    with tempfile.TemporaryDirectory(prefix="cayley-") as folder:
        dask = Dask(Path(folder))
        try:
            dask.start("scheduler", "--port=0")
            for _ in range(2):
                dask.start("worker", "--nthreads=1", "--no-nanny")
            with daemon("--cluster", dask.address()) as served, served.client() as client:
                while client.status().workers != 2:
                    time.sleep(0.05)
                client.batch(scrambled(client, [PUZZLE], 8), method=METHOD)
                yield client, dask.processes
        finally:
            for process in dask.processes:
                process.kill()
                process.wait()


def lose_a_worker(scale: float) -> bool:
    with two_workers() as (client, (*_, worker)):
        rows, results = scrambled(client, [PUZZLE], round(ROWS * scale / 3)), dict[int, Result]()
        before = None
        for event in client.batch_stream(rows, method=METHOD, time=600):
            if isinstance(event, RowResult):
                results[event.index] = event.result
                if before is None and len(results) > len(rows) // 4:
                    before = len(results)
                    worker.kill()
        valid = count_valid(client, rows, [results[index] for index in range(len(rows))])
        left = client.status().workers
    print_table(
        ["Rows", "Reported before the kill", "Workers left", "Solved"],
        [(len(rows), before, left, valid)],
    )
    return valid == len(rows) and left == 1


def _cpu(processes: Iterable[int]) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in processes)


def compare(scale: float) -> bool:
    lines, rates, paths = [], [], []
    with two_workers() as (client, (scheduler, *workers)):
        rows = scrambled(client, [PUZZLE], round(ROWS * scale))
        while workers:
            while client.status().workers != len(workers):
                time.sleep(0.05)
            groups = [it.pid for it in workers], [scheduler.pid, client.status().pid]
            before, began = list(map(_cpu, groups)), time.perf_counter()
            results = client.batch(rows, method=METHOD, time=3600)
            rates.append(count_valid(client, rows, results) / (time.perf_counter() - began))
            cpu = (_cpu(group) - was for group, was in zip(groups, before, strict=True))
            lines.append((len(workers), len(rows), rates[-1], *cpu))
            paths.append([it.moves for it in results])
            workers.pop().kill()
    header = "Workers", "Rows", "Rows a second", "Workers' CPU, s", "Daemon's and scheduler's, s"
    print_table(header, lines)
    print(f"Ratio: {rates[0] / rates[1]:.2f}. The same paths: {paths[0] == paths[1]}.\n")
    return rates[0] >= MARK * rates[1] and paths[0] == paths[1]
