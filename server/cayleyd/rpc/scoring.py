"""Asks a caller's scorer, over the stream that also carries the search's events."""

import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from cayley.v1 import errors_pb2
from cayley.v1.arrays_pb2 import ScoredRequest, ScoredResponse
from cayleyd.arrays import State
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.search.beam.scored import ScoredOptions
from cayleyd.wire.refusals import Refusal
from cayleyd.wire.replies import packed

QUESTION_CELLS, QUESTION_STATES = 1 << 20, 1 << 19
"""With these, a question and its answer each fit gRPC's usual cap."""
POLL_SECONDS = 0.05


class Dialogue:
    """Any number of searches may ask at once. The first failure ends them all."""

    def __init__(self, labels: Mapping[Problem, Sequence[str]], budget: Budget) -> None:
        """`labels` has the label of each rank."""
        self._labels, self._budget = labels, budget
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._open: deque[tuple[int, Future[bytes]]] = deque()
        self._lock, self._silent_since = threading.Lock(), 0.0
        self._failure: Exception | None = None

    def score(
        self, problem: Problem, states: State, options: ScoredOptions, budget: Budget
    ) -> NDArray[np.float32]:
        step = max(1, min(options.batch, QUESTION_STATES, QUESTION_CELLS // states.shape[1]))
        parts = (states[at : at + step] for at in range(0, len(states), step))
        answers = [self._ask(part, self._labels[problem]) for part in parts]
        while wait(answers[-1:], POLL_SECONDS).not_done:
            silence, late = (
                monotonic() - self._silent_since,
                budget.expired and not budget.cancelled,
            )
            if silence > options.timeout or (late and silence > self._budget.elapsed / 2):
                self._refuse(f"the scorer has not answered for {silence:.1f} s")
            budget.check()
        return np.frombuffer(b"".join(it.result() for it in answers), "<f4")

    def messages(
        self, events: Iterable[bytes], answers: Iterator[ScoredRequest]
    ) -> Iterator[bytes]:
        """Runs the search that makes the events, and gives them with its questions."""
        search = threading.Thread(target=self._search, args=[events], name="scored search")
        threading.Thread(target=self._listen, args=[answers], name="scores", daemon=True).start()
        search.start()
        try:
            yield from iter(self._outbox.get, None)
            if self._failure:
                raise self._failure
        finally:
            self._budget.cancel()
            search.join()

    def _ask(self, states: State, labels: Sequence[str]) -> Future[bytes]:
        question = ScoredResponse(question=packed(states, labels)).SerializeToString()
        with self._lock:
            if not self._open:
                self._silent_since = monotonic()
            self._open.append((len(states), answer := Future[bytes]()))
            self._outbox.put(question)
        return answer

    def _search(self, events: Iterable[bytes]) -> None:
        try:
            for message in events:
                if self._failure is None:
                    self._outbox.put(message)
        except Exception as failure:
            self._fail(failure)
        finally:
            self._outbox.put(None)

    def _listen(self, answers: Iterator[ScoredRequest]) -> None:
        try:
            if fault := next(filter(None, map(self._take, answers)), None):
                self._refuse(fault)
        except Exception as failure:  # such as the end of the call
            self._fail(failure)

    def _take(self, answer: ScoredRequest) -> str | None:
        """Says what is wrong with it, if anything is."""
        if answer.failure:
            return answer.failure
        with self._lock:
            if not self._open:
                return "the scorer answered where no question was open"
            count, future = self._open.popleft()
            self._silent_since = monotonic()
        if len(scores := answer.scores) != 4 * count:
            return f"the scorer gave {len(scores):,} bytes for {count:,} states, and not 4 for each"
        if missing := np.count_nonzero(np.isnan(np.frombuffer(scores, "<f4"))):
            return f"the scorer gave NaN for {missing:,} of {count:,} states"
        future.set_result(scores)
        return None

    def _refuse(self, cause: str) -> None:
        self._fail(Refusal(errors_pb2.REASON_SCORER, cause))

    def _fail(self, failure: Exception) -> None:
        self._failure = self._failure or failure
        self._budget.cancel()
