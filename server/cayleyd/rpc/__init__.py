"""The gRPC face of the daemon: a thin adapter over the jobs and the engine."""
