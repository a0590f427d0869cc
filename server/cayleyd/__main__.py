"""The daemon's process, which `cayley serve` and the clients start."""

import argparse
import faulthandler
import gc
import logging
import math
import os
import sys

from cayley.errors import ServerError
from cayley.home import Home

ENVIRONMENT = {
    # The kernels use every core, so a pool of spinning BLAS threads would only be in their way.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Failures are reported in our own words.
    "GRPC_VERBOSITY": "NONE",
}
"""Defaults that libraries read as they load. `cayleyd.native` sets OpenMP's."""


def main() -> int:
    parser = argparse.ArgumentParser("python -m cayleyd", description=__doc__)
    parser.add_argument("--listen", help="host:port or unix:PATH")
    parser.add_argument("--memory", type=int, help="the memory budget in bytes")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--idle", type=float, default=math.inf, help="exit after so many seconds")
    arguments = parser.parse_args()
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    faulthandler.enable()
    return _run(arguments.listen, arguments.memory, arguments.threads, arguments.idle)


def _run(address: str | None, memory: int | None, threads: int | None, idle: float) -> int:
    from cayleyd.engine import Engine
    from cayleyd.errors import BadInput
    from cayleyd.rpc.listening import CannotListen
    from cayleyd.rpc.server import serve

    gc.freeze()  # so that full collections pass over the modules
    home = Home()
    try:
        serve(Engine(home.tables, memory, threads), address or f"unix:{home.socket()}", idle)
    except (BadInput, CannotListen, ServerError, OSError) as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 2 if isinstance(refusal, BadInput) else 4
    return 0


if __name__ == "__main__":
    sys.exit(main())
