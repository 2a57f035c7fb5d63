"""A file of URLs: one a line, or a column of a spreadsheet's export."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pipeline.model.errors import SpecError
from pipeline.spec.addresses import url_problem
from pipeline.spec.problems import MAX_PROBLEMS, Problems
from pipeline.spec.text import read_text

MAX_LIST_BYTES = 50_000_000
MAX_LIST_URLS = 1_000_000

_SAMPLE_LINES = 200
_DELIMITERS = "\t,;|"
_BLANKS = " \t\n\xa0\u200b\u202f\u3000"
_URL = re.compile(r"https?://", re.IGNORECASE)
_ADDRESS = re.compile(r"(?i)\w+:/|www\.|/\w|[\w-]+(?:\.[\w-]+)+(?::\d+)?/")
_HEADINGS = (r"urls?", r"links?|address|href|loc|uri", r"(?:page|product|start)[ _-]?(?:url|link)")

Line = tuple[int, list[str]]


def read_url_list(path: Path) -> list[str]:
    """The file's URLs, in order. SpecError names each line that does not hold one."""
    text = read_text(path, MAX_LIST_BYTES)
    return parse_url_list(text, str(path), path.suffix.lower() in (".csv", ".tsv"))


def parse_url_list(text: str, file: str, is_csv: bool) -> list[str]:
    problems = Problems(file)
    delimiter = _delimiter(text, is_csv, problems)
    header, column = _layout(
        list(islice(_rows(text, delimiter, problems), _SAMPLE_LINES)), problems
    )
    urls: list[str] = []
    failures = 0
    started = False
    for number, cells in _rows(text, delimiter, problems):
        cell = cells[column] if column < len(cells) else ""
        started = started or bool(_ADDRESS.match(cell)) or (not header and _has_url(cells))
        if cells == header or not started:
            started = started or cells == header
        elif problem := _row_problem(cells, cell, header):
            problems.add("", problem, number)
            failures += 1
        elif cell:
            urls.append(cell)
        if len(urls) > MAX_LIST_URLS:
            raise SpecError(f"{file}: the list is over the limit of {MAX_LIST_URLS:,} URLs")
        if failures == MAX_PROBLEMS:
            break
    problems.check()
    if not urls:
        raise SpecError(f"{file}: no URL was found; write one a line, with http:// or https://")
    return urls


def _row_problem(cells: list[str], cell: str, header: list[str]) -> str | None:
    if header and any(cells[len(header) :]):
        return (
            "this row has more cells than the header; put a cell that holds a separator in quotes"
        )
    if not cell and not header and _has_url(cells):
        return "the URL is in another column than in the rows above; move it"
    return url_problem(cell) if cell else None


def _has_url(cells: list[str]) -> bool:
    return any(_URL.match(cell) for cell in cells)


def _lines(text: str) -> Iterator[str]:
    """Comments and Excel's `sep=` line become blank, so that the numbering stays."""
    for match in re.finditer(r".*\n|.+", text):
        is_remark = re.match(r"""(?i)\s*(?:"?#(?![,;\t"])|"?sep=."?[,;\s]*$)""", match[0])
        yield "\n" if is_remark else match[0]


def _rows(text: str, delimiter: str | None, problems: Problems) -> Iterator[Line]:
    """The rows that are not blank, with their line numbers."""
    if delimiter is None:
        for number, line in enumerate(_lines(text), start=1):
            if cell := _clean(re.split(r"\s#\s", line)[0]):
                yield number, [cell]
        return
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(re.search(r"\n.*https?://.*\n|\n.*https?://.*$(?<!\n)\Z\n", c) for c in row):
                raise csv.Error("a quote above this line is not closed")
            if any(cells := [_clean(cell) for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        problems.add("", f"this is not valid CSV ({error}); check the quotes", reader.line_num)
        raise problems.error() from None


def _clean(cell: str) -> str:
    cell = cell.strip(_BLANKS)
    if cell[:1] + cell[-1:] in ('""', "''", "<>", "“”"):
        return cell[1:-1].replace('""', '"').strip(_BLANKS)
    return cell


def _delimiter(text: str, is_csv: bool, problems: Problems) -> str | None:
    """What separates the columns; None if each line is one URL, commas and all."""
    if declared := re.match(r'(?i)\s*"?sep=([^\n"])', text):
        return declared[1]
    sample = islice((line for line in _lines(text) if line.strip(_BLANKS + ",;")), _SAMPLE_LINES)
    lines = [line.strip(" \n") for line in sample]
    starts = (
        i
        for i, line in enumerate(lines)
        if re.search(r"""(?i)(?:^|[\t,;|])[\s"']*https?://""", line)
    )
    first = next(starts, None)
    if first is None:
        return None
    heading, body = lines[first - 1] if first else "", lines[first:]
    if any(re.fullmatch(name, _clean(heading).lower()) for name in _HEADINGS):
        return None
    widths = {mark: _widths(body, mark) for mark in _DELIMITERS}
    for mark in _DELIMITERS:
        if _widths([heading], mark)[0] == widths[mark][0] > 1:
            return mark
    marks = [mark for mark in _DELIMITERS if widths[mark][0] > 1]
    marks.sort(key=lambda mark: (len(set(widths[mark])), mark == ","))
    return _unheaded_delimiter(body, marks, is_csv, problems)


def _unheaded_delimiter(
    body: list[str], marks: list[str], is_csv: bool, problems: Problems
) -> str | None:
    for mark in marks:
        sign = re.escape(mark)
        # No URL has the mark next to a space or a quote, or before its own start.
        certain = rf'(?i)^(?!https?://).*{sign}|{sign}(?:\S* |"|$)' if mark != "\t" else r"\t"
        if any(re.search(certain, re.split(r"\s#\s", line[:2000])[0]) for line in body):
            return mark
    for mark in marks if is_csv else ():
        if len(set(_widths(body, mark))) == 1:
            message = (
                f"{mark!r} may separate columns or be part of the URL; "
                "add a first row that names the columns, with url for this one"
            )
            if any(re.search(r"[?=]", line) or "/" in line.partition(mark)[2] for line in body):
                problems.add("", message)
                raise problems.error()
            return mark
    return None


def _widths(lines: list[str], mark: str) -> list[int]:
    return [re.sub(r'"[^"]*"', "", line).count(mark) + 1 for line in lines]


def _layout(rows: list[Line], problems: Problems) -> tuple[list[str], int]:
    """The header row, if there is one, and the column that holds the URLs."""
    first = next((i for i, (_, cells) in enumerate(rows) if _has_url(cells)), len(rows))
    columns = sorted({i for _, cells in rows for i, cell in enumerate(cells) if _URL.match(cell)})
    for name in _HEADINGS:
        for _, cells in reversed(rows[:first]):
            for column in columns or range(len(cells)):
                if column < len(cells) and re.fullmatch(name, cells[column].lower()):
                    return cells, column
    if len(columns) > 1:
        message = "several columns hold URLs; head the one to fetch with url, in a first row"
        problems.add("", message, rows[first][0])
        raise problems.error()
    return [], columns[0] if columns else 0
