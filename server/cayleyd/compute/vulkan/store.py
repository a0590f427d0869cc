"""The hash store of a device: goal balls, breadth-first layers and the sides of ICI all use it."""

from collections.abc import Iterator
from typing import NamedTuple

from cayleyd.compute.vulkan.adapters import GROUP
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import NONE, Job, fill
from cayleyd.compute.vulkan.device import Device
from cayleyd.errors import OutOfMemory, PastLimit
from cayleyd.native.budget import Budget

FIRST_ROOM = 1 << 18
GROWTH = 4
"""Each segment has this many times the room of the last. A look-up tries every segment."""
MOST_WORDS = 1024
"""The uints of a key. Comparing longer ones could take more trips than a thread may."""
MOST_OFFERED = GROUP**3
"""Keys at once: as many as compact.comp can list."""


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
            winners, count, listing = _listing(device, marks)
            listed = *buffers, winners, segment.rows, count
            admit = Job("store_admit", listed, constants, offered.size, words + 4)
            device.run([*jobs, *listing, admit], budget)
            segment.count += int(device.read(count, 1, budget)[0])

    def holds(self, part: Part, budget: Budget) -> Iterator[tuple[int, Part]]:
        """Lists of the places of the keys that it holds, each counted from the given one."""
        for offered in self._stretches(part) if self.segments else ():
            marks = self._device.buffer(4 * offered.size)
            places, count, listing = _listing(self._device, marks)
            self._device.run([*self._find(offered, self.segments, marks), *listing], budget)
            if size := int(self._device.read(count, 1, budget)[0]):
                yield offered.first, Part(places, size)

    def number(self, key: DeviceBuffer, budget: Budget) -> int | None:
        mark = self._device.buffer(4)
        self._device.run(self._find(Stretch(key, 0, 1), self.segments, mark), budget)
        (number,) = self._device.read(mark, 1, budget).tolist()
        return None if number == NONE else int(number)

    def row(self, number: int, budget: Budget) -> int:
        """That of the batch in which the key first came."""
        (segment,) = (one for one in self.segments if one.first <= number < one.first + one.count)
        return int(self._device.read(segment.rows, 1, budget, number - segment.first)[0])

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


def _listing(device: Device, marks: DeviceBuffer) -> tuple[DeviceBuffer, DeviceBuffer, list[Job]]:
    """The places of the marks in rising order, their count, and the jobs that make those two."""
    size = marks.size // 4
    groups = -(-size // GROUP)
    fine, coarse = device.buffer(4 * groups), device.buffer(4 * -(-groups // GROUP))
    places, count = device.buffer(4 * size), device.buffer(4, mapped=True)
    jobs = [
        Job("tally", (marks, fine), (), size, 16),
        Job("offsets", (fine, coarse), (), groups, 16),
        Job("offsets", (coarse, count), (), coarse.size // 4, 16),
        Job("compact", (marks, fine, coarse, places), (), size, 16),
    ]
    return places, count, jobs
