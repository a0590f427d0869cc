"""Locks on files, which end with the process that holds them."""

import fcntl
from pathlib import Path
from typing import BinaryIO


def lock_path(path: Path) -> Path:
    """A daemon locks this file while it lives. A private one writes its `build` there."""
    return path.with_name(f"{path.name}.lock")


def try_lock(file: BinaryIO, mode: int = fcntl.LOCK_EX) -> bool:
    """Takes the lock until the file is closed, unless another holds it."""
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not try_lock(file, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False
