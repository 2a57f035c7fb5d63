"""Tables as the grid that a reader sees: spans filled in, and columns known by their headers."""

import re
from itertools import takewhile

from pipeline.model.errors import PageError
from pipeline.parse.markup.text import Element, leaving_out, left_out, text_of
from pipeline.parse.tabular.columns import MAX_COLUMNS, Columns

MAX_CELLS = 2_000_000

Cells = list[Element | None]


class Table(Columns):
    def __init__(self, element: Element) -> None:
        self._cells = _grid(element)
        self._header = header = _header_rows(self._cells)
        super().__init__(_headers([self._cells[row] for row in header]))
        repeated = {_texts(self._cells[row]) for row in header}
        self.rows = [
            row
            for row, cells in self._cells.items()
            if row not in header and _group(row) != "tfoot" and _holds_data(cells, repeated)
        ]

    def cell(self, row: Element, column: int) -> Element | None:
        cells = self._cells.get(row, [])
        return cells[column] if column < len(cells) else None

    def fitting(self, name: str) -> list[int]:
        """Failing all else, what is raised in a header is a footnote's mark."""
        if found := super().fitting(name):
            return found
        with leaving_out(left_out().union(*(row.iter("sup") for row in self._header))):
            bare = Columns(_headers([self._cells[row] for row in self._header]))
        return [column for column in bare.fitting(name) if not self._continues(column)]

    def _continues(self, column: int) -> bool:
        cells = ((self.cell(row, column - 1), self.cell(row, column)) for row in self._header)
        return column > 0 and all(left is own for left, own in cells)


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
