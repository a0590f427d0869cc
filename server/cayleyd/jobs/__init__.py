"""The work in progress: which jobs are admitted, how they are cancelled, and what they report."""

from cayleyd.jobs.feed import Report
from cayleyd.jobs.roster import MOST_JOBS, Busy, Job, Roster, Stopping

__all__ = ["MOST_JOBS", "Busy", "Job", "Report", "Roster", "Stopping"]
