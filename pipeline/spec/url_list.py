"""A file of URLs: one a line, or a column of a spreadsheet's export."""

import re
from itertools import dropwhile, islice, product
from pathlib import Path

from pipeline.model.errors import SpecError
from pipeline.spec.addresses import url_problem
from pipeline.spec.problems import MAX_PROBLEMS, Problems
from pipeline.spec.text import read_text
from pipeline.spec.url_rows import HEADINGS, SAMPLE_ROWS, Row, find_delimiter, rows_of

MAX_LIST_BYTES = 50_000_000
MAX_LIST_URLS = 1_000_000

_URL = re.compile(r"(?i)https?://")
# A URL, or an attempt at one. Above the first URL, any other text is taken for a title.
_ADDRESS = re.compile(r"(?i)\w+:?//|https?:|www\.|/\w|[\w-]+(?:\.[\w-]+)+(?::\d+)?/")


def read_url_list(path: Path) -> list[str]:
    """The file's URLs, in order. SpecError names each line that does not hold one."""
    text, problems = read_text(path, MAX_LIST_BYTES), Problems(str(path))
    delimiter = find_delimiter(text, path.suffix.lower() in (".csv", ".tsv"), problems)
    header, column = _layout(
        list(islice(rows_of(text, delimiter, problems), SAMPLE_ROWS)), problems
    )

    def is_title(row: Row) -> bool:
        return row[1] != header and not any(map(_ADDRESS.match, row[1][column : column + 1]))

    urls: list[str] = []
    failures = 0
    for number, cells in dropwhile(is_title, rows_of(text, delimiter, problems)):
        cell = cells[column] if column < len(cells) else ""
        if cells == header:
            continue
        if problem := _row_problem(cells, column, header):
            problems.add("", problem, number)
            failures += 1
        elif cell:
            urls.append(cell)
        if len(urls) > MAX_LIST_URLS:
            raise SpecError(f"{path}: the list is over the limit of {MAX_LIST_URLS:,} URLs")
        if failures == MAX_PROBLEMS:
            break
    problems.check()
    if not urls:
        raise SpecError(f"{path}: no URL was found; write one a line, with http:// or https://")
    return urls


def _row_problem(cells: list[str], column: int, header: list[str]) -> str | None:
    if header and any(cells[len(header) :]):
        return "this row has more cells than the header; quote a cell that holds the separator"
    if column >= len(cells):
        return "this row ends before the column of URLs" if any(map(_URL.match, cells)) else None
    return url_problem(cells[column]) if cells[column] else None


def _layout(rows: list[Row], problems: Problems) -> tuple[list[str], int]:
    """The header row, if it names the column that holds the URLs, and that column."""
    found = [(n, i) for n, cells in rows for i, cell in enumerate(cells) if _URL.match(cell)]
    columns = sorted({column for _, column in found})
    above = [cells for number, cells in rows if not found or number < found[0][0]]
    for name, cells in product(HEADINGS, reversed(above)):
        named = [i for i, cell in enumerate(cells) if re.fullmatch(name, cell.lower())]
        if len(named) == 1 and (named[0] in columns or not found):
            return cells, named[0]
    if len(columns) > 1:
        message = "several columns hold URLs; add a header row that calls the one to fetch url"
        problems.stop(message, found[0][0])
    return [], columns[0] if columns else 0
