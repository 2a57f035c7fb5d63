"""Splits a URL list into rows and cells. A comma or a semicolon may also be part of a URL."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise

from pipeline.spec.problems import Problems

SAMPLE_ROWS = 200
# What the column of URLs may be called, most telling first.
HEADINGS = (
    r"urls?",
    r"(?:page|product|start)[ _-]?(?:url|link)s?",
    r"links?|address|href|loc|uri",
)

_DELIMITERS = "\t,;|"
_BLANKS = " \t\n\xa0\u200b\u202f\u3000"
_DECLARATION = re.compile(r'(?i)\s*"?sep=([^\n"])"?[,; \t]*(?:\n|$)')
_COMMENT = re.compile(r'\s*"?#(?![\d,;\t"])')  # `#12` and a lone `#` are cells
_URL_CELL = re.compile(r"""(?i)(?:^|[\t,;|])[ \xa0"'<“]*https?://""")

Row = tuple[int, list[str]]


def rows_of(text: str, delimiter: str | None, problems: Problems) -> Iterator[Row]:
    """The rows that are neither blank nor comments, each with its first line's number."""
    if delimiter is None:
        for number, line in enumerate(_lines(text), start=1):
            if not _COMMENT.match(line) and (cell := _clean(_without_remark(line))):
                yield number, [cell]
        return
    pending: list[str] = []

    def feed() -> Iterator[str]:
        for line in _lines(text):
            pending.append("\n" if not pending and _COMMENT.match(line) else line)
            yield pending[-1]

    number = 1
    unclosed = "a quote that opens in this row is not closed; close it, or double it if it is text"
    try:
        for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            if len(pending) > 1 and "".join(pending).count('"') % 2:
                problems.stop(unclosed, number)
            if any(cells := [_clean(cell) for cell in row]):
                yield number, cells
            number += len(pending)
            pending.clear()
    except csv.Error:
        problems.stop("a cell in this row is too long; check that its quotes are closed", number)


def find_delimiter(text: str, is_csv: bool, problems: Problems) -> str | None:
    """What separates the columns; None if each line is one URL, commas and all."""
    if declared := _DECLARATION.match(text):
        return declared[1]
    filled = (
        line[:10_000].strip(" \n")
        for line in _lines(text)
        if line.strip(_BLANKS + ",;") and not _COMMENT.match(line)
    )
    lines = ["", *map(_without_remark, islice(filled, SAMPLE_ROWS))]
    pairs = list(dropwhile(lambda pair: not _URL_CELL.search(pair[1]), pairwise(lines)))
    if not pairs:
        return None
    heading, body = pairs[0][0], [line for _, line in pairs]
    for mark in _DELIMITERS:
        if mark in heading and any(map(_is_heading, heading.split(mark))):
            return mark
    if _is_heading(heading):
        return next((mark for mark in _DELIMITERS if _has_separators(body, mark)), None)
    for mark in _DELIMITERS:
        widths = {_width(line, mark) for line in (heading, *body)}
        if len(widths) == 1 and widths != {1}:
            return mark
    return _unheaded(body, is_csv, problems)


def _is_heading(cell: str) -> bool:
    return any(re.fullmatch(name, _clean(cell).lower()) for name in HEADINGS)


def _unheaded(body: list[str], is_csv: bool, problems: Problems) -> str | None:
    widths = {mark: {_width(line, mark) for line in body} for mark in _DELIMITERS}
    # Semicolons come before commas, because files that have them also have decimal commas.
    marks = sorted(_DELIMITERS, key=lambda mark: (len(widths[mark]), mark == ","))
    for mark in marks:
        if _has_separators(body, mark):
            return mark
    for mark in marks:
        if len(widths[mark]) > 1 or widths[mark] == {1} or not is_csv:
            continue
        if any(re.search(r"[?=]", line) or "/" in line.partition(mark)[2] for line in body):
            message = f"{mark!r} may separate columns or be part of the URLs"
            problems.stop(f"{message}; add a first row that names the columns, such as url", 1)
        return mark
    return None


def _has_separators(lines: list[str], mark: str) -> bool:
    """Whether the mark stands where no URL has it: before its start, or by a space or a quote."""
    sign = re.escape(mark)
    telling = re.compile(rf'(?i)^(?!https?://).*{sign}|\s{sign}|{sign}(?:[^\s{sign}]* |"|$)')
    bare = (re.sub(r'"[^"]*"', '""', line) for line in lines)
    return any(mark in line and (mark == "\t" or telling.search(line)) for line in bare)


def _width(line: str, mark: str) -> int:
    return re.sub(r'"[^"]*"', "", line).count(mark) + 1


def _lines(text: str) -> Iterator[str]:
    """Excel's `sep=` line is left blank, so that the numbering stays."""
    declared = _DECLARATION.match(text)
    yield from "\n" * (declared[0].count("\n") if declared else 0)
    for match in re.compile(r"[^\n]+\n?|\n").finditer(text, declared.end() if declared else 0):
        yield match[0]


def _without_remark(line: str) -> str:
    return line.partition(" # ")[0]


def _clean(cell: str) -> str:
    cell = cell.strip(_BLANKS)
    if cell[:1] + cell[-1:] in ('""', "''", "<>", "“”"):
        return cell[1:-1].replace('""', '"').strip(_BLANKS)
    return cell
