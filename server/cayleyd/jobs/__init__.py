"""The work in progress: its record, its users' shares of the machine, and its cluster."""

from cayleyd.jobs.job import Job
from cayleyd.jobs.manager import JobManager
from cayleyd.jobs.shares import Quota, Shares
from cayleyd.jobs.store import Entry, JobStore

__all__ = ["Entry", "Job", "JobManager", "JobStore", "Quota", "Shares"]
