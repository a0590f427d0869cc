"""The hash store of a device: goal balls, breadth-first layers and the sides of ICI all use it."""

from collections.abc import Iterator
from typing import NamedTuple

from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import NONE, Device, Job, fill
from cayleyd.compute.vulkan.pipelines import GROUP
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

FIRST_ROOM = 1 << 18
GROWTH = 4
"""Each segment has this many times the room of the last. A look-up tries every segment."""
MOST_WORDS = 1024
"""The uints of a key. Comparing longer ones could take more trips than a thread may."""
MOST_OFFERED = 1 << 24
"""Keys at once, few enough for the one workgroup that sums their tallies."""


class Part(NamedTuple):
    """As many keys, or places of keys, as one binding may hold."""

    buffer: DeviceBuffer
    size: int


class Stretch(NamedTuple):
    """Neighbouring keys in a buffer."""

    buffer: DeviceBuffer
    first: int
    size: int


class Segment:
    """Keys in one binding, each with the row that it came from, and two slots for each."""

    def __init__(self, device: Device, words: int, room: int, first: int, budget: Budget) -> None:
        self.room, self.first, self.count = room, first, 0
        self.keys, self.rows = device.buffer(4 * words * room), device.buffer(4 * room)
        self.slots = device.buffer(8 * room)
        device.run([fill(self.slots, NONE)], budget)


class DeviceStore:
    """A set of keys, numbered from 0 in the order of their first arrival, as on the host.

    It grows by adding segments, so no key is ever moved and no buffer outgrows a binding.
    """

    def __init__(self, device: Device, words: int, room: int = FIRST_ROOM) -> None:
        if words > MOST_WORDS:
            raise PastLimit(
                f"a state of {4 * words:,} bytes is past the Vulkan device's limit of"
                f" {4 * MOST_WORDS:,}: use the cpu device"
            )
        self._device, self._words, self._first_room = device, words, room
        self.segment_room = max(1, device.limits.binding_bytes // (4 * words))
        self.segments: list[Segment] = []

    def __len__(self) -> int:
        return sum(segment.count for segment in self.segments)

    def add(self, part: Part, first_row: int, budget: Budget) -> None:
        device, words = self._device, self._words
        for offered in self._stretches(part):
            segment, marks = (
                self._segment_for(offered.size, budget),
                device.buffer(4 * offered.size),
            )
            buffers = offered.buffer, segment.keys, segment.slots, marks
            row = first_row + offered.first
            constants = words, 2 * segment.room, segment.count, offered.first, segment.first, row
            jobs = [
                *self._find(offered, self.segments[:-1], marks),
                Job("store_claim", buffers, constants, offered.size, 4 * words + 8),
                Job("store_won", buffers, constants, offered.size, 4),
            ]
            winners = _list_marks(device, jobs, marks, budget)
            listed = *buffers, winners.buffer, segment.rows
            device.run([Job("store_admit", listed, constants, winners.size, words + 4)], budget)
            segment.count += winners.size

    def holds(self, part: Part, budget: Budget) -> Iterator[tuple[int, Part]]:
        """Lists of the places of the keys that it holds, each counted from the given one."""
        for offered in self._stretches(part) if self.segments else ():
            marks = self._device.buffer(4 * offered.size)
            jobs = self._find(offered, self.segments, marks)
            if (listed := _list_marks(self._device, jobs, marks, budget)).size:
                yield offered.first, listed

    def number(self, key: DeviceBuffer, budget: Budget) -> int | None:
        mark = self._device.buffer(4)
        self._device.run(self._find(Stretch(key, 0, 1), self.segments, mark), budget)
        (number,) = self._device.read(mark, 1).tolist()
        return None if number == NONE else int(number)

    def row(self, number: int) -> int:
        """That of the batch in which the key first came."""
        (segment,) = (one for one in self.segments if one.first <= number < one.first + one.count)
        return int(self._device.read(segment.rows, 1, number - segment.first)[0])

    def since(self, number: int) -> list[Stretch]:
        """The keys from that number on."""
        skipped = [(segment, max(0, number - segment.first)) for segment in self.segments]
        return [Stretch(s.keys, skip, s.count - skip) for s, skip in skipped if skip < s.count]

    def _stretches(self, part: Part) -> Iterator[Stretch]:
        step = min(MOST_OFFERED, self.segment_room)
        for first in range(0, part.size, step):
            yield Stretch(part.buffer, first, min(step, part.size - first))

    def _segment_for(self, count: int, budget: Budget) -> Segment:
        """One with room for that many keys, should all be new."""
        last = self.segments[-1] if self.segments else None
        if last is None or last.count + count > last.room:
            room = min(
                self.segment_room, max(count, GROWTH * last.room if last else self._first_room)
            )
            if len(self) + room >= NONE:
                raise OutOfMemory(f"a device stores at most {NONE:,} states")
            self.segments.append(Segment(self._device, self._words, room, len(self), budget))
        return self.segments[-1]

    def _find(self, offered: Stretch, segments: list[Segment], marks: DeviceBuffer) -> list[Job]:
        jobs, words = [fill(marks, NONE)], self._words
        for segment in segments:
            buffers = offered.buffer, segment.keys, segment.slots, marks
            constants = words, 2 * segment.room, segment.count, offered.first, segment.first, 0
            jobs.append(Job("store_find", buffers, constants, offered.size, 2 * words + 8))
        return jobs


def gather(
    device: Device, words: int, keys: DeviceBuffer, first: int, listed: Part, budget: Budget
) -> Part:
    """The keys at the listed places, which count from `first`."""
    taken = device.buffer(4 * words * listed.size)
    buffers = keys, listed.buffer, taken
    device.run([Job("gather", buffers, (words, first), words * listed.size, 2)], budget)
    return Part(taken, listed.size)


def offsets(totals: DeviceBuffer, groups: int, rows: int = 1) -> Job:
    return Job("offsets", (totals,), (groups,), GROUP * rows, 2 * -(-groups // GROUP))


def _list_marks(device: Device, jobs: list[Job], marks: DeviceBuffer, budget: Budget) -> Part:
    """The places that the jobs mark, in rising order. Only their count crosses to the host."""
    size = marks.size // 4
    groups = -(-size // GROUP)
    totals = device.buffer(8 * (groups + 1))
    device.run([*jobs, Job("tally", (marks, totals), (), size, 8), offsets(totals, groups)], budget)
    count = int(device.read(totals, 1, 2 * groups)[0])
    listed = device.buffer(4 * count)
    device.run([Job("compact", (marks, totals, listed), (), size if count else 0, 8)], budget)
    return Part(listed, count)
