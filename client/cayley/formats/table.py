"""CSV as people save it: any usual separator, a loose header, empty rows, a title on top."""

import _csv
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from cayley.errors import BadInput
from cayley.formats.text import read_text

SEPARATORS = ",\t;|"
BLANKS = SEPARATORS + ' "\r\n'
TITLE_LINES = 100
"""How far down the header is looked for."""
FIELD_LIMIT = 2**31 - 1


class Table:
    """The rows below the first line that names all the columns of one of the `layouts`.

    Where there is none, the message names the `usual` layouts, or else all.
    """

    def __init__(
        self,
        path: Path,
        text: str,
        layouts: Sequence[Sequence[str]],
        usual: Sequence[Sequence[str]] = (),
    ) -> None:
        csv.field_size_limit(FIELD_LIMIT)
        self._path, self._content = path, text.encode()  # StringIO takes four bytes a character
        self.titled = False
        """Whether there is text above the header."""
        seen: set[str] = set()
        opening = islice(self._lines(), TITLE_LINES)
        for self._header_line, line in enumerate(opening, 1):
            for self._separator in SEPARATORS:
                self.headings = [it.strip() for it in next(self._reader([line]), [])]
                self.columns = list(map(column_name, self.headings))
                self.layout = next((it for it in layouts if {*it} <= {*self.columns}), ())
                if twice := [name for name in self.layout if self.columns.count(name) > 1]:
                    raise self.error(self._header_line, f"there are two columns {twice[0]!r}")
                if self.layout:
                    return
                seen.update(self.columns)
            self.titled |= bool(line.strip(BLANKS))
        layouts = usual or layouts
        closest = max(layouts, key=lambda it: (len(seen.intersection(it)), -len(it)))
        if 0 < len(missing := [name for name in closest if name not in seen]) < len(closest):
            raise BadInput(f"{path} has no column {', '.join(missing)}")
        expected = " or ".join(",".join(layout) for layout in layouts)
        raise BadInput(f"{path} has no header with the columns {expected}")

    def error(self, line: int, cause: str) -> BadInput:
        return BadInput(f"{self._path}, line {line}: {cause}")

    def has_more_rows(self, most: int) -> bool:
        """Counts without parsing: a row ends with a line that leaves no quote open."""
        if self._content.count(b"\n") <= most and self._content.count(b"\r") <= most:
            return False
        rows = quotes = 0
        for line in self._body():
            rows += not quotes % 2 and bool(line.strip(BLANKS))
            quotes += line.count('"')
            if rows > most:
                return True
        return False

    def read(self, most: int | None = None) -> tuple[list[int], list[list[str]]]:
        """The line of each row, and the fields of each column."""
        lines, rows = [], []
        for line, row in islice(self._rows(), most):
            lines.append(line)
            rows.append(row)
        return lines, [[row[at].strip() for row in rows] for at in range(len(self.columns))]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its fields by column."""
        for line, row in self._rows():
            yield line, dict(zip(self.columns, map(str.strip, row), strict=False))

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        reader, width = self._reader(self._body(), strict=True), len(self.columns)
        try:
            for row in reader:
                line = self._header_line + reader.line_num
                if len(row) != width:
                    if any(map(str.strip, row[width:])):
                        raise self.error(
                            line,
                            f"{len(row)} fields under a header of {width}; "
                            f"a field that holds {self._separator!r} needs quotes",
                        )
                    row += [""] * (width - len(row))
                if row[0].strip() or any(map(str.strip, row)):
                    yield line, row
        except csv.Error as error:
            raise self.error(self._header_line + reader.line_num, str(error)) from None

    def _lines(self) -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self._content), "utf-8", newline="")

    def _body(self) -> Iterator[str]:
        return islice(self._lines(), self._header_line, None)

    def _reader(self, lines: Iterable[str], strict: bool = False) -> "_csv.Reader":
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)


def read_table(path: Path, *layouts: Sequence[str]) -> Table:
    return Table(path, read_text(path), layouts)


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())
