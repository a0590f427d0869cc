"""Runs an installed twsearch on TopSpin(n, 4), with the moves L, L' and X."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path


def run(
    program: Path, cells: int, flags: Sequence[str], states: Sequence[Sequence[int]] = ()
) -> tuple[str, float]:
    """What it printed, and the seconds that it took. States count their tokens from 0."""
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
