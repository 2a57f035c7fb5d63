"""Tables as the grid that a reader sees: spans filled in, and columns known by their headers."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pipeline.model.errors import PageError
from pipeline.model.wording import printable
from pipeline.parse.markup.text import Element, heading_key, text_of

MAX_COLUMNS = 1000
MAX_CELLS = 2_000_000

Cells = list[Element | None]
_FOOTNOTE = re.compile(r"\[\w{1,3}\]")
_UNIT = re.compile(r"\([^()]*\)$")
_JOINERS = re.compile(r"[/>|›:-]")


class Table:
    def __init__(self, element: Element) -> None:
        self._cells = _grid(element)
        self._header = header = _header_rows(self._cells)
        self._headers = _headers([self._cells[row] for row in header])
        self._columns: dict[Sequence[str], int | None] = {}
        repeated = {_texts(self._cells[row]) for row in header}
        self.rows = [
            row
            for row, cells in self._cells.items()
            if row not in header and _group(row) != "tfoot" and _holds_data(cells, repeated)
        ]

    def column(self, names: Sequence[str]) -> int | None:
        """The position of the first of these headers that names just one column."""
        if names not in self._columns:
            found = (places[0] for places in map(self.fitting, names) if len(places) == 1)
            self._columns[names] = next(found, None)
        return self._columns[names]

    def cell(self, row: Element, column: int) -> Element | None:
        cells = self._cells.get(row, [])
        return cells[column] if column < len(cells) else None

    def describe(self) -> str:
        names = dict.fromkeys(" ".join(path) for path in self._headers if path)
        return printable(", ".join(map(repr, names)), 400) or "none"

    def fitting(self, name: str) -> list[int]:
        """A header is named in full, by its last rows or by any one; exactly, or else loosely."""
        exact, loose = heading_key(name), _loose_key(name)
        for key, wanted in ((heading_key, exact), (_loose_key, loose), (_key_without_unit, loose)):
            for spellings in (_whole, _endings, list):
                paths = enumerate(self._headers)
                if found := [n for n, path in paths if wanted in map(key, spellings(path))]:
                    return [n for n in found if not self._continues(n)]
        return []

    def _continues(self, column: int) -> bool:
        """Whether it lies under the same header cells as the column to its left."""
        cells = ((self.cell(row, column - 1), self.cell(row, column)) for row in self._header)
        return column > 0 and all(left is own for left, own in cells)


def _whole(path: list[str]) -> list[str]:
    return [" ".join(path)]


def _endings(path: list[str]) -> list[str]:
    return [" ".join(path[start:]) for start in range(1, len(path))]


def _loose_key(text: str) -> str:
    return heading_key(_JOINERS.sub("", _FOOTNOTE.sub("", text)))


def _key_without_unit(text: str) -> str:
    return _UNIT.sub("", _loose_key(text))


def _group(row: Element) -> object:
    parent = row.getparent()
    return None if parent is None else parent.tag


def _grid(table: Element) -> dict[Element, Cells]:
    grid: dict[Element, Cells] = {}
    size = 0
    group = None
    hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell, and the rows it has left
    for row in table.iter("tr"):
        if next(row.iterancestors("table"), None) is not table:
            continue
        if row.getparent() is not group:  # a span ends with its `thead` or `tbody`
            group, hanging = row.getparent(), {}
        placed = dict(hanging)
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in placed:
                column += 1
            width, height = _span(cell, "colspan") or 1, _span(cell, "rowspan") or MAX_CELLS
            for covered in range(column, min(column + width, MAX_COLUMNS)):
                placed.setdefault(covered, (cell, height))
            if column >= MAX_COLUMNS:
                raise PageError(f"a table in it has more than {MAX_COLUMNS:,} columns")
            column += width
        grid[row] = [placed.get(n, (None,))[0] for n in range(max(placed, default=-1) + 1)]
        hanging = {n: (cell, left - 1) for n, (cell, left) in placed.items() if left > 1}
        if (size := size + len(grid[row])) > MAX_CELLS:
            raise PageError(f"a table in it has more than {MAX_CELLS:,} cells")
    return grid


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*\+?([0-9]{1,9})", value) if (value := cell.get(name)) else None
    return int(digits[1]) if digits else 1


def _header_rows(grid: dict[Element, Cells]) -> list[Element]:
    """The `thead`; or else the leading rows of `th`; or else the first row, under any title."""
    rows = [row for row, cells in grid.items() if cells]
    if head := [row for row in rows if _group(row) == "thead"]:
        return head
    titles = list(takewhile(lambda row: _is_banner(grid[row]), rows))
    rest = rows[len(titles) :]
    header = list(takewhile(lambda row: _all_headings(grid[row]), rest))
    while header and _is_banner(grid[header[-1]]):  # the first section's title
        header.pop()
    if header:
        return titles + header
    if rest and all(getattr(grid[row][0], "tag", None) == "th" for row in rest[:2]):
        return titles  # each row has its own heading, and the columns have none
    return titles + rest[:1]


def _is_banner(cells: Cells) -> bool:
    return len(cells) > 1 and all(cell is cells[0] for cell in cells)


def _all_headings(cells: Cells) -> bool:
    """Whether it is all `th`, but for an empty corner."""
    present = [cell for cell in cells if cell is not None]
    if not present or present[-1].tag != "th":
        return sum(cell.tag == "th" for cell in present) > 1 and not any(
            text_of(cell) for cell in present if cell.tag != "th"
        )
    return all(cell.tag == "th" or not text_of(cell) for cell in present)


def _headers(rows: list[Cells]) -> list[list[str]]:
    """For each column, its headers from the top down."""
    paths = []
    for column in range(max(map(len, rows), default=0)):
        cells = dict.fromkeys(row[column] for row in rows if column < len(row))
        paths.append([text for cell in cells if cell is not None and (text := text_of(cell))])
    return paths


def _texts(cells: Cells) -> tuple[str, ...]:
    return tuple("" if cell is None else text_of(cell) for cell in cells)


def _holds_data(cells: Cells, headers: set[tuple[str, ...]]) -> bool:
    """Not a section's title, a spacer or the header again."""
    if _is_banner(cells):
        return False
    first = _texts(cells[:1])
    if first and first[0] and not any(header[:1] == first for header in headers):
        return True
    texts = _texts(cells)
    return texts not in headers and (any(texts) or any(c is not None and len(c) for c in cells))
