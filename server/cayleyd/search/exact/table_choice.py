"""One task's choice of pattern tables, and its part of their cost."""

from cayleyd.compute import Compute
from cayleyd.errors import OutOfMemory
from cayleyd.schedule.task import Search
from cayleyd.tables.patterns import Catalogue, PatternTables
from cayleyd.tables.patterns.catalogue import CPU


class TableChoice:
    """A repeatable search takes, and pays for, the same tables whether or not they are warm."""

    def __init__(self, search: Search, catalogue: Catalogue) -> None:
        self._search, self._catalogue = search, catalogue
        self._size, self._most = 0, len(catalogue.designs)

    def tables(self, work: float, compute: Compute = CPU) -> PatternTables:
        """Those that so much work builds, or larger ones that it has had or finds warm."""
        search, catalogue = self._search, self._catalogue
        size = min(self._most, max(self._size, catalogue.within(work).size))
        warm = None if search.repeatable else catalogue.warmest(search.tables)
        if warm and warm.design.size >= size:
            return warm
        design = catalogue.designs[size - 1]
        try:
            held = catalogue.get(design, search.tables, search.budget, compute)
        except OutOfMemory:
            if size == 1:
                raise
            self._most = size - 1
            return self.tables(work, compute)
        if size > self._size:
            search.work.spend(design.work / (search.work.sharers if search.repeatable else 1))
        self._size = size
        return held
