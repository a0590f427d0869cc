"""Lessons from walks on a device. shaders/fitting.glsl describes them."""

from collections.abc import Sequence

import numpy as np

from cayleyd.compute.lessons import Fixed, Lessons
from cayleyd.compute.vulkan.commands import Dispatch, Job, Shader
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pacing import SUBMISSION_SECONDS
from cayleyd.compute.vulkan.recording import Recording
from cayleyd.native.budget import Budget
from cayleyd.native.fitting import PULLS

MOST_BLOCKS = 32
"""That are walked at once, and recorded together."""
MOST_COPIES = 256


class DeviceLearner:
    """Its dispatches are recorded once for each number of copies that learn together."""

    def __init__(self, device: Device, lessons: Lessons, budget: Budget) -> None:
        self._device, self._lessons = device, lessons
        (moves, cells), size = (
            lessons.rules.steps.shape,
            max(len(it.tokens) for it in lessons.views),
        )
        records = np.full((len(lessons.views), 1 + size), 1 << 16, np.uint32)
        digits = np.zeros((len(lessons.views), size, cells), np.uint8)
        for record, rows, (first, tokens, radices, own) in zip(
            records, digits, lessons.views, strict=True
        ):
            record[: 1 + len(tokens)] = first, *(np.array(radices) << 16 | tokens)
            rows[: len(tokens)] = own[:, :cells]
        steps, odds, pool = lessons.rules
        arrays = np.vstack([steps, pool]).astype(np.uint8), odds, records, digits
        self._rules = tuple(device.upload(it, budget) for it in arrays)
        self._walk = Shader(
            "fit_walk", (cells, moves, len(pool), lessons.skipped, lessons.states, size)
        )
        self._originals, self._lesson = (
            device.buffer(4 * lessons.weights),
            device.buffer(4 * (PULLS + MOST_COPIES)),
        )
        self._a_block = 4 * lessons.walks * lessons.states * len(lessons.views)
        """The bytes of one copy's offsets."""
        self._recorded: dict[int, tuple[Job, list[Recording]]] = {}
        self._at_once = 1

    def __call__(self, weights: Fixed, pulls: Fixed, seeds: Sequence[int], budget: Budget) -> Fixed:
        room = self._device.limits.binding_bytes // max(weights.nbytes, self._a_block)
        step = max(1, min(MOST_COPIES, room))
        groups = (seeds[first : first + step] for first in range(0, len(seeds), step))
        return np.asarray(sum(self._learn(weights, pulls, it, budget) for it in groups))

    def _learn(self, weights: Fixed, pulls: Fixed, seeds: Sequence[int], budget: Budget) -> Fixed:
        device = self._device
        if len(seeds) not in self._recorded:
            self._recorded[len(seeds)] = self._record(len(seeds))
        merge, recordings = self._recorded[len(seeds)]
        device.write(self._lesson, np.append(pulls, seeds).astype(np.uint32), 0, budget)
        device.write(self._originals, weights, 0, budget)
        device.run([merge._replace(constants=(*merge.constants, False))], budget)
        while recordings:
            taken, recordings = recordings[: self._at_once], recordings[self._at_once :]
            self._at_once = max(
                1, int(len(taken) * SUBMISSION_SECONDS / device.submit(taken, budget))
            )
        device.run([merge._replace(constants=(*merge.constants, True))], budget)
        device.download(self._originals, changes := np.empty_like(weights), budget)
        return changes

    def _record(self, copies: int) -> tuple[Job, list[Recording]]:
        device, lessons, walks = self._device, self._lessons, self._lessons.walks
        room = device.limits.binding_bytes // (copies * self._a_block)
        blocks = max(1, min(MOST_BLOCKS, room, device.limits.groups // walks))
        common = device.buffer(copies * blocks * self._a_block), self._lesson
        weights = device.buffer(4 * copies * lessons.weights)
        learning = *common, weights, device.buffer(4 * copies * walks * lessons.states)
        constants = 0, 0, lessons.weights, len(lessons.views), lessons.states, walks, blocks
        recordings = []
        for first in range(0, lessons.blocks, blocks):
            count = min(blocks, lessons.blocks - first)
            dispatches = [
                Dispatch(
                    self._walk, common + self._rules, (*constants, first), count * walks, copies
                )
            ]
            dispatches += [
                Dispatch(Shader(name), learning, (*constants, block), walks, copies)
                for block in range(count)
                for name in ("fit_value", "fit_change")
            ]
            recordings.append(device.record(dispatches))
        merging = (self._originals, weights), (lessons.weights, copies), lessons.weights, copies
        return Job("fit_merge", *merging), recordings
