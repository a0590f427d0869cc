"""CSV as people save it: any usual separator, a loose header, empty rows, a title on top."""

import _csv
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from cayley.errors import BadInput
from cayley.formats.text import opened

SEPARATORS = ",\t;|"
TITLE_LINES = 100
"""How far down the header is looked for."""
FIELD_LIMIT = 2**31 - 1


class Table:
    """The rows below the first line that names all the columns of one of the `layouts`."""

    def __init__(self, path: Path, file: TextIO, layouts: Sequence[Sequence[str]]) -> None:
        self._path, self._file = path, file
        seen: set[str] = set()
        for self._header_line, line in enumerate(islice(file, TITLE_LINES), 1):
            for self._separator in SEPARATORS:
                self.columns = list(map(column_name, next(self._reader([line]), [])))
                self.layout = next((it for it in layouts if {*it} <= {*self.columns}), ())
                if twice := [name for name in self.layout if self.columns.count(name) > 1]:
                    raise self.error(self._header_line, f"there are two columns {twice[0]!r}")
                if self.layout:
                    return
                seen.update(name for layout in layouts for name in layout if name in self.columns)
        closest = max(layouts, key=lambda it: (len(seen.intersection(it)), -len(it)))
        if seen and (missing := [name for name in closest if name not in seen]):
            raise BadInput(f"{path} has no column {', '.join(missing)}")
        expected = " or ".join(",".join(layout) for layout in layouts)
        raise BadInput(f"{path} has no header with the columns {expected}")

    def error(self, line: int, cause: str) -> BadInput:
        return BadInput(f"{self._path}, line {line}: {cause}")

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its fields by column."""
        reader, width = self._reader(self._file, strict=True), len(self.columns)
        try:
            for row in reader:
                line, fields = self._header_line + reader.line_num, [it.strip() for it in row]
                if any(fields[width:]):
                    raise self.error(
                        line,
                        f"{len(fields)} fields under a header of {width}; "
                        f"a field that holds {self._separator!r} needs quotes",
                    )
                if any(fields):
                    fields += [""] * (width - len(fields))
                    yield line, dict(zip(self.columns, fields, strict=False))
        except csv.Error as error:
            raise self.error(self._header_line + reader.line_num, str(error)) from None

    def _reader(self, lines: Iterable[str], strict: bool = False) -> "_csv.Reader":
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)


@contextmanager
def read_table(path: Path, *layouts: Sequence[str]) -> Iterator[Table]:
    csv.field_size_limit(FIELD_LIMIT)
    with opened(path) as file:
        yield Table(path, file, layouts)


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())
