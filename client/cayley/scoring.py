"""Runs a caller's scorer on the states that the daemon's beam asks about."""

import queue
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, TypeAlias

from cayley.v1 import arrays_pb2, puzzle_pb2

Scorer: TypeAlias = Callable[[Any], Any]
"""Takes an array with a state a row, and gives a number for each. The lower, the better."""


class Answers:
    """It has threads of its own, so that a call ends even if its scorer never returns."""

    def __init__(self, scorer: Scorer, send: Callable[[bytes | None], object]) -> None:
        """`send` takes each answer, and None after the last."""
        self._scorer, self._send = scorer, send
        self._questions: queue.SimpleQueue[puzzle_pb2.States | None] = queue.SimpleQueue()
        self._unpacked: queue.Queue[Any] = queue.Queue(1)
        self._lock, self._closed = threading.Lock(), False
        self.failure: BaseException | None = None
        """What the scorer raised."""
        threading.Thread(target=self._unpack, name="questions", daemon=True).start()
        run = copy_context().run
        threading.Thread(target=run, args=[self._answer], name="scorer", daemon=True).start()

    def hear(self, response: bytes) -> bool:
        """Says whether it was a question."""
        message = arrays_pb2.ScoredResponse.FromString(response)
        if asks := message.HasField("question"):
            self._questions.put(message.question)
        return asks

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._send(None)
        self._questions.put(None)

    def _unpack(self) -> None:
        """Makes the next array while the scorer is busy with one."""
        from cayley import arrays

        while (question := self._questions.get()) is not None and not self._closed:
            self._unpacked.put(arrays.unpacked(question))
        self._unpacked.put(None)

    def _answer(self) -> None:
        failed = False
        while (states := self._unpacked.get()) is not None:
            if not (failed or self._closed):
                failed = bool((answer := self._scored(states)).failure)
                with self._lock:
                    if not self._closed:
                        self._send(answer.SerializeToString())

    def _scored(self, states: Any) -> arrays_pb2.ScoredRequest:
        from cayley import arrays

        try:
            answer = self._scorer(states)
        except BaseException as failure:
            self.failure = failure
            cause = f"the scorer raised {type(failure).__name__}: {str(failure)[:1000]}"
            return arrays_pb2.ScoredRequest(failure=cause.encode(errors="replace").decode())
        try:
            return arrays_pb2.ScoredRequest(scores=arrays.scores(answer, len(states)))
        except Exception as fault:
            return arrays_pb2.ScoredRequest(failure=str(fault) or type(fault).__name__)
