"""Spreads rows over Dask workers. Only this package imports `distributed`, which is an extra."""

from cayleyd.jobs.cluster.driver import Cluster

__all__ = ["Cluster"]
