"""The best that a job has reported, which no restart and no worker may make worse."""

from dataclasses import replace

from cayleyd.arrays import Word
from cayleyd.engine import Row, RowResult
from cayleyd.events import Bound, Outcome, Result, Solution
from cayleyd.wire.replies import Report


class Incumbents:
    """A job with one problem has it as row 0."""

    def __init__(self) -> None:
        self.results: dict[int, Result] = {}

    def path(self, index: int) -> Word | None:
        return self.results[index].path if index in self.results else None

    def resumed(self, index: int, row: Row) -> Row:
        return row if (path := self.path(index)) is None else replace(row, known=path)

    def settled(self, index: int) -> bool:
        proved = Outcome.OPTIMAL, Outcome.UNREACHABLE
        return index in self.results and self.results[index].outcome in proved

    def news(self, report: Report) -> Report | None:
        """The report joined with what was known, or None if it adds nothing."""
        match report:
            case RowResult(index, result):
                if self.results.setdefault(index, result) is result:
                    return report
                improved = self._improves(index, result)
                return RowResult(index, self.results[index]) if improved else None
            case Solution(path, method):
                result = Result(Outcome.SOLVED, path, 0, method, "", 0.0)
                return report if self._improves(0, result) else None
            case Bound(length):
                known = self.results[0].lower_bound if self.results else 0
                self._improves(0, Result(Outcome.GAVE_UP, None, length, "", "", 0.0))
                return report if length > known else None
            case Result():
                self._improves(0, report)
                return self.results[0]
        return report

    def _improves(self, index: int, new: Result) -> bool:
        old = self.results.get(index)
        self.results[index] = new = new if old is None else _joined(old, new)
        return old is None or _gist(new) != _gist(old)


def _joined(old: Result, new: Result) -> Result:
    if old.outcome is Outcome.UNREACHABLE:
        return old
    new = replace(new, lower_bound=max(old.lower_bound, new.lower_bound))
    if old.path is not None and (new.path is None or len(old.path) <= len(new.path)):
        new = replace(new, path=old.path, method=old.method)
    if new.path is None:
        return new
    outcome = Outcome.OPTIMAL if len(new.path) <= new.lower_bound else Outcome.SOLVED
    return replace(new, outcome=outcome, reason="")


def _gist(result: Result) -> object:
    length = None if result.path is None else len(result.path)
    return result.outcome, length, result.lower_bound, result.reason, result.work
