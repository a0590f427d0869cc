"""Runs an installed rob-twophase, built for half turns, on states of `cube_3`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, Popen

FACES, FACELET_FACES = "UFRBLD", "URFDLB"
"""In the order of the cells, and in that of a facelet string."""


def lengths(program: Path, states: Sequence[Sequence[str]], seconds: float) -> list[int]:
    """On all cores. It keeps its table beside the program, and loading that is not timed."""
    flags = "-t", str(os.cpu_count()), "-m", str(round(1000 * seconds))
    command: list[str | Path] = [program.absolute(), *flags]
    with Popen(command, cwd=program.parent, stdin=PIPE, stdout=PIPE, text=True) as process:
        try:
            return [_solve(process, state) for state in states]
        finally:
            process.kill()  # it does not end with its input


def _solve(process: Popen[str], state: Sequence[str]) -> int:
    assert process.stdin and process.stdout
    process.stdin.write(f"solve {_facelets(state)}\n")
    process.stdin.flush()
    for line in process.stdout:
        if found := re.search(r"\((\d+)\)$", line):
            return int(found[1])
        if "error" in line.lower():
            break
    raise RuntimeError(f"rob-twophase did not solve {_facelets(state)}")


def _facelets(state: Sequence[str]) -> str:
    face_of = dict(zip(state[4::9], FACES, strict=True))
    firsts = (9 * FACES.index(face) for face in FACELET_FACES)
    return "".join(face_of[label] for first in firsts for label in state[first : first + 9])
