"""Cuts jobs into submissions of about equal time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cayleyd.compute.vulkan.adapters import GROUP
from cayleyd.compute.vulkan.commands import Dispatch, Job, Shader
from cayleyd.compute.vulkan.recording import SETS

SUBMISSION_SECONDS = 0.04
"""What a submission aims to stay under. Longer ones would waste less on the host, but delay
cancellation, other requests and the desktop."""
SPEED_UP = 4
"""The most by which one submission makes the next larger."""
MOST_DISPATCHES = 512


@dataclass
class Submission:
    dispatches: list[Dispatch] = field(default_factory=list)
    work: Counter[str] = field(default_factory=Counter)
    """The loop trips of each shader's threads."""


class Pace:
    """For each shader, the loop trips that have lately fitted a submission."""

    def __init__(self, first: int) -> None:
        self._fits: dict[str, float] = defaultdict(lambda: first)

    def cut(self, jobs: Iterable[Job], groups: int, most: int) -> Iterator[Submission]:
        """Within so many workgroups a dispatch, and so many trips."""
        current, filled = Submission(), 0.0
        for job in jobs:
            shader, first = Shader(job.shader, job.shape), 0
            while first < job.threads:
                fits = min(most, self._fits[job.shader])
                step = GROUP * max(1, min(groups, int(fits / job.trips / GROUP)))
                end = min(first + step, job.threads)
                work = (end - first) * job.trips
                if current.dispatches and (filled + work / fits > 1 or _full(current)):
                    yield current
                    current, filled = Submission(), 0.0
                constants = first, end, *job.constants
                current.dispatches.append(
                    Dispatch(shader, job.buffers, constants, -(-(end - first) // GROUP))
                )
                current.work[job.shader] += work
                first, filled = end, filled + work / fits
        if current.dispatches:
            yield current

    def note(self, submission: Submission, seconds: float) -> None:
        """Each shader takes the credit or the blame for its part of what was expected."""
        parts = {name: work / self._fits[name] for name, work in submission.work.items()}
        filled = sum(parts.values())
        if 2 * filled >= 1 or seconds > 2 * SUBMISSION_SECONDS:
            factor = max(1 / SPEED_UP**2, min(SPEED_UP, filled * SUBMISSION_SECONDS / seconds))
            for name, part in parts.items():
                self._fits[name] *= factor ** (part / filled)


def _full(submission: Submission) -> bool:
    dispatches = submission.dispatches
    sets = len({tuple(it.buffers) for it in dispatches}) if len(dispatches) >= SETS else 0
    return len(dispatches) == MOST_DISPATCHES or sets == SETS
