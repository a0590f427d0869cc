"""How long it takes from a fresh clone to the demo's end, and from a binary wheel to a solve."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from harness import print_table

ROOT = Path(__file__).parents[1]


def timed(folder: Path, cayley: Path, *commands: Sequence[str | Path]) -> tuple[float, int]:
    """The seconds, with nothing in pip's cache, and the megabytes that the folder then takes."""
    with tempfile.TemporaryDirectory(prefix="cayley-") as home:
        fresh = {
            "CAYLEY_HOME": home,
            "CAYLEY_SERVER": "",
            "PYTHONPATH": "",
            "PIP_NO_CACHE_DIR": "1",
        }
        variables, began = os.environ | fresh, time.monotonic()
        for command in commands:
            subprocess.run(command, cwd=folder, env=variables, check=True, stdout=sys.stderr)
        seconds = time.monotonic() - began
        subprocess.run([cayley, "stop"], env=variables, check=True, stdout=sys.stderr)
    return seconds, int(
        subprocess.check_output(["du", "-s", "--block-size=1MB", folder]).split()[0]
    )


def demo(folder: Path) -> tuple[float, int]:
    subprocess.run(["git", "clone", "-q", "--no-local", ROOT, folder], check=True)
    return timed(folder, folder / ".venv/bin/cayley", ["make", "demo"])


def wheel(folder: Path, file: Path, python: str) -> tuple[float, int]:
    """Only the new environment is on the path, so there is no compiler."""
    bare = "env", f"PATH={folder / 'bin'}"
    return timed(
        folder,
        folder / "bin/cayley",
        [python, "-m", "venv", folder],
        [*bare, "pip", "install", "--only-binary=:all:", file.resolve()],
        [*bare, "cayley", "solve", "3x3x3", "--scramble", "R U F2"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, nargs="?", help="without one, the demo is timed")
    parser.add_argument("--python", default="python3", help="that the wheel was built for")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="cayley-") as name:
        row = wheel(Path(name), asked.wheel, asked.python) if asked.wheel else demo(Path(name))
    print_table(["Seconds", "Megabytes"], [row])


if __name__ == "__main__":
    main()
