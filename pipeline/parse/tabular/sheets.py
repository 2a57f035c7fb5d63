"""A file's grid of cells as a table: its header found under any title, and its rows streamed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import TypeAlias

from pipeline.model.errors import PageError
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.parse.markup.text import collapse
from pipeline.parse.tabular.columns import MAX_COLUMNS, Columns, may_head, position_in

HEADER_WITHIN = 100  # rows from the top, where a cover note or a block of comments has ended
_FULL = 0.75  # of the cells that most rows fill: a header may leave a few blank

Cell: TypeAlias = str | int | Decimal  # a number only where the file stores one as such
Cells: TypeAlias = Sequence[Cell]  # a title across the whole table is a row of one cell
Wanted: TypeAlias = Sequence[Sequence[str]]  # each field's `column`


class Sheet(Record, frozen=True):
    """`rows` starts again at each call, so that no file is held as cells."""

    name: str
    rows: Callable[[], Iterator[Cells]]


class SheetRow(Record, frozen=True, gc=False):
    table: "SheetTable"
    cells: Cells

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def overflows(self) -> bool:
        """Whether a stray separator has pushed its cells out of their columns."""
        return len(self.cells) > self.table.width and _filled(self.cells[self.table.width :]) > 0


class SheetTable(Columns):
    """The header is the row with most of the `wanted` names, or else the first full one."""

    def __init__(self, sheet: Sheet, wanted: Wanted = ()) -> None:
        self.name = sheet.name
        self._sheet = sheet
        top = [_texts(cells) for cells in islice(sheet.rows(), HEADER_WITHIN)]
        if any(len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]) for cells in top):
            raise PageError(f"a table in it has more than {MAX_COLUMNS:,} columns")
        top = [cells[:MAX_COLUMNS] for cells in top]
        named = [names for names in wanted if not all(map(position_in, names))]
        start = _first_full(top)
        self._body = start
        if named or not wanted:
            names = [name for alternatives in named for name in alternatives]
            others = (n for n in range(len(top)) if may_head(chain(*_header(top, n)), names))
            start = max([start, *others], key=lambda n: _found(_header(top, n), named))
            self._body = start + len(_header(top, start))
        self._header = top[start : self._body]
        body = [cells for cells in top[self._body :] if any(cells)]
        usual = max(_usual([len(cells) for cells in body]), 1)
        self.width = max(map(len, self._header), default=usual)
        # The share of its first rows that have just the header's cells.
        self.evenness = sum(len(cells) == self.width for cells in body) / len(body) if body else 1
        self.found = _found(self._header, named)  # how many of the wanted headers it has
        super().__init__(_paths(self._header, self.width))

    def rows(self) -> Iterator[SheetRow]:
        """Without blank rows, the header again, section titles and notes."""
        repeats = {tuple(filter(None, cells)) for cells in self._header}
        openings = {texts[0] for texts in repeats if texts}
        apart = False
        for cells in islice(self._sheet.rows(), self._body, None):
            filled = [cell for cell in cells if not isinstance(cell, str) or cell.strip()]
            is_note = len(filled) == 1 < self.width and (len(cells) == 1 or apart)
            apart = not filled or is_note
            if apart:
                continue
            if _text(filled[0]) not in openings or tuple(_texts(filled)) not in repeats:
                yield SheetRow(self, cells)


def is_number(cell: Cell) -> bool:
    text = as_text(cell)
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def _text(cell: Cell) -> str:
    return collapse(as_text(cell))


def _texts(cells: Cells) -> list[str]:
    return list(map(_text, cells))


def _filled(cells: Cells) -> int:
    return sum(map(bool, _texts(cells)))


def _usual(numbers: list[int]) -> int:
    """The most frequent, and the larger of two that are as frequent."""
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number), default=0)


def _first_full(top: list[list[str]]) -> int:
    """A title, or a line such as `Valid from, 1 May`, fills fewer cells than most rows do."""
    filled = list(map(_filled, top))
    usual = _usual([number for number in filled if number > 1])
    covered = (
        sum(map(bool, _paths(_header(top, n), len(cells)))) if filled[n] > 1 else filled[n]
        for n, cells in enumerate(top)
    )
    return next((n for n, number in enumerate(covered) if number and number >= _FULL * usual), 0)


def _header(top: list[list[str]], start: int) -> list[list[str]]:
    """That row, and those below it which name the parts of a header that spans columns."""
    rows = top[start : start + 1]
    for below in top[start + 1 :]:
        pairs = list(zip(rows[-1], below, strict=False))
        has_parts = any(own and not above for above, own in pairs[1:])
        if not (has_parts and any(rows[-1]) and below[0] in ("", rows[-1][0])):
            break
        if any(map(is_number, below)):
            break
        rows.append(below)
    return rows


def _paths(header: list[list[str]], width: int) -> list[list[str]]:
    """For each column, its headers from the top down. One that spans stands in its first column."""
    paths: list[list[str]] = []
    above = [""] * len(header)
    for column in range(width):
        own = [cells[column] if column < len(cells) else "" for cells in header]
        depth = next((n for n, text in enumerate(own) if text), 0)
        above = above[:depth] + own[depth:]
        paths.append(list(dict.fromkeys(filter(None, above))))
    return paths


def _found(header: list[list[str]], named: Wanted) -> int:
    columns = Columns(_paths(header, max(map(len, header), default=0)))
    return sum(any(columns.fitting(n) for n in names if not position_in(n)) for names in named)
