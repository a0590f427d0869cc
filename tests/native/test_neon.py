"""The kernels for 64-bit Arm, under an emulator. On such a machine all other tests run them too."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
COMPILER, EMULATOR = "aarch64-linux-gnu-g++", "qemu-aarch64"


@pytest.mark.skipif(
    not all(map(shutil.which, (COMPILER, EMULATOR))),
    reason="needs g++-aarch64-linux-gnu and qemu-user",
)
def test_neon_gives_what_the_portable_code_does(tmp_path):
    program, plain = tmp_path / "vectors", {"PATH": os.environ["PATH"]}
    folders = (f"-I{HERE.parents[1] / 'cext' / it}" for it in ("core", "search", "families"))
    command = COMPILER, "-std=c++17", "-O2", "-static", *folders, HERE / "vectors.cpp"
    subprocess.run([*command, "-o", program], env=plain, check=True)
    printed = subprocess.check_output([EMULATOR, program], env=plain, text=True)
    kernels = "look_up", "transpose", "sums", "largest", "proposals"
    assert printed.splitlines() == ["neon 1", *(f"{it} 0" for it in kernels)]
