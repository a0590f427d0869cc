"""Runs an installed twsearch, on two threads."""

import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Solved(NamedTuple):
    paths: list[list[str]]
    seconds: float
    """By its own clock, less what went into its table."""


def solve(
    program: Path, file: Path, scrambles: Sequence[Sequence[str]], depth: int, mib: int, *flags: str
) -> list[Solved]:
    """With its table filled to that depth first."""
    with tempfile.NamedTemporaryFile("w", suffix=".scr") as listed:
        listed.writelines(f"ScrambleAlg s\n{' '.join(it)}\nEnd\n" for it in scrambles)
        listed.flush()
        table = "--nowrite", "-M", str(mib), "--startprunedepth", str(depth)
        command: list[str | Path] = [program, "-t", "2", *table, *flags, file, listed.name]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def seconds(start: str, text: str) -> float:
        return sum(map(float, re.findall(rf"^{start}.* in (\S+)", text, re.MULTILINE)))

    return [
        Solved(
            [it.split() for it in re.findall(r"^ (.*)", text, re.MULTILINE)],
            seconds("Found", text) - seconds("(?:Filling|Demoting)", text),
        )
        for text in printed.split("\nSolving s\n")[1:]
    ]


def run(
    program: Path, cells: int, flags: Sequence[str], states: Sequence[Sequence[int]] = ()
) -> tuple[str, float]:
    """On TopSpin(n, 4), with tokens from 0: what it printed, and the seconds that it took."""
    ring = list(range(cells))
    blocks = {
        "Solved": ring,
        "Move L": [*ring[1:], 0],
        "Move X": [*ring[3::-1], *ring[4:]],
    }
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "topspin.tws")]
        files[0].write_text(f"Name topspin\nSet RING {cells} 1\n{_text(blocks)}")
        if states:
            files.append(Path(folder, "topspin.scr"))
            files[1].write_text(_text({f"Scramble s{i}": it for i, it in enumerate(states)}))
        command: list[str | Path] = [program, "-q", "-t", "2", "--nowrite", *flags, *files]
        began = time.monotonic()
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return printed, time.monotonic() - began


def _text(blocks: dict[str, list[int]] | dict[str, Sequence[int]]) -> str:
    return "".join(
        f"{title}\nRING\n{' '.join(str(token + 1) for token in tokens)}\nEnd\n"
        for title, tokens in blocks.items()
    )
