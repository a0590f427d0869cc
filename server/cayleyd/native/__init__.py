"""The compiled kernels. Their sources are in `cext/`, and their types stand beside this file."""

import os

# By default an idle OpenMP thread spins for milliseconds, which starves other jobs of the core.
# This is still long enough to bridge the gaps between the phases of one search step.
os.environ.setdefault("GOMP_SPINCOUNT", "4000")
# Binding would pin the importing thread, and so every job, to one core. This overrides OMP_PLACES.
os.environ["OMP_PROC_BIND"] = "false"
