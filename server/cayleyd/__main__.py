"""The daemon's process, which `cayley serve` and the clients start."""

import argparse
import gc
import math
import os
import sys

from cayley.errors import BadInput as BadFile
from cayley.errors import ServerError
from cayleyd import logs, settings
from cayleyd.errors import BadInput

ENVIRONMENT = {
    # The kernels use every core, so a pool of spinning BLAS threads would only be in their way.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Failures are reported in our own words.
    "GRPC_VERBOSITY": "NONE",
}
"""Defaults that libraries read as they load."""


def main() -> int:
    parser = argparse.ArgumentParser("python -m cayleyd", description=__doc__)
    parser.add_argument("--config")
    parser.add_argument("--idle", type=float, default=math.inf, help="be a private daemon")
    for name in settings.NAMES:
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS)
    flags = vars(parser.parse_args())
    config, idle = flags.pop("config"), flags.pop("idle")
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    return _run(config, flags, idle)


def _run(config: str | None, flags: dict[str, str], idle: float) -> int:
    from cayleyd.rpc.listening import CannotListen
    from cayleyd.rpc.server import serve
    from cayleyd.wire.refusals import Refusal

    gc.freeze()  # so that full collections pass over the modules
    gc.set_threshold(50_000, 20, 100)  # a batch makes millions of objects that live
    try:
        chosen = settings.read(config, os.environ, flags, private=math.isfinite(idle))
        logs.begin(chosen.log_level)
        serve(chosen, idle)
    except (BadInput, BadFile, CannotListen, Refusal, ServerError, OSError) as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 2 if isinstance(refusal, BadInput | BadFile) else 4
    return 0


if __name__ == "__main__":
    sys.exit(main())
