"""CSV and its kin, with any separator and with stray quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from pipeline.parse.tabular.columns import MAX_COLUMNS
from pipeline.parse.tabular.sheets import Cells, Sheet, SheetTable, Wanted

# Of two that fit as well, the first is the less likely to stand inside a value.
SEPARATORS = "\t;|,"
RARE_SEPARATORS = "^~: "  # taken only where the spec's headers are found with no other

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_DECLARED = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?:\r\n?|\n)', re.I)  # for Excel
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how a code keeps its leading zeros in Excel
# A formula that failed. A workbook gives a blank for it, and `#DIV/0!` must not be the price 0.
_FAILED = frozenset(["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"])
_SAMPLE_LINES = 20


def is_delimited(start: str) -> bool:
    """Whether most of the first lines have equally many of one separator."""
    lines = [line for line in islice(_LINE.findall(start), _SAMPLE_LINES) if line.strip()]
    counts = Counter((mark, line.count(mark)) for mark in SEPARATORS for line in lines)
    return any(marks and times >= max(2, len(lines) / 2) for (_, marks), times in counts.items())


def delimited_table(name: str, text: str, wanted: Wanted) -> SheetTable:
    """With the separator that gives the most of the `wanted` headers, and the most even rows."""
    text = text.rstrip("\x1a").replace("\0", "")  # DOS's end of a file, and a database's padding

    def table(separator: str, start: int = 0) -> SheetTable:
        return SheetTable(Sheet(name, partial(_records, text, separator, start)), wanted)

    def merit(table: SheetTable) -> tuple[int, float]:
        return table.found, table.evenness if table.width > 1 or table.found else -1

    if declared := _DECLARED.match(text):
        return table(declared[1], declared.end())
    best = max(map(table, SEPARATORS), key=merit)
    if best.found < len(wanted):
        return max([best, *map(table, RARE_SEPARATORS)], key=lambda table: table.found)
    return best


def _records(text: str, separator: str, position: int) -> Iterator[Cells]:
    """A quote that is never closed costs no later line."""
    width = 0  # of the last record that was sound
    while found := _LINE.match(text, position):
        line, start, position = found[0].rstrip("\r\n"), position, found.end()
        if '"' not in line and separator != " ":
            cells = line.split(separator)
        elif record := _quoted_record(text, separator, start, width):
            cells, position = record
        else:
            cells = _with_stray_quotes(line, separator, width)
        if '="' in line:
            cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(c)) else c for c in cells]
        if "#" in line:
            cells = ["" if cell in _FAILED else cell for cell in cells]
        width = len(cells) if len(cells) > 1 else width
        yield cells


def _quoted_record(
    text: str, separator: str, start: int, width: int
) -> tuple[list[str], int] | None:
    """The record that starts there and its end, if its quotes are in order."""
    lines: list[str] = []

    def read_on() -> Iterator[str]:
        for line in _LINE.finditer(text, start):
            lines.append(line[0])
            yield line[0]

    try:
        cells = next(csv.reader(read_on(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    whole_rows = (line.count(separator) + 1 >= width > 1 for line in (lines[0], lines[-1]))
    if len(lines) > 1 and all(whole_rows):  # an inch mark further down has closed it
        return None
    return cells, start + sum(map(len, lines))


def _with_stray_quotes(line: str, separator: str, width: int) -> list[str]:
    """A quote counts only at both ends of a cell, and any other is part of the text."""
    mark, plain = re.escape(separator), line.split(separator)
    if line.count('"') > 2 * MAX_COLUMNS:  # the search below takes quadratic time on such a line
        return plain
    found = re.findall(rf'{mark} *(?:"(.*?)" *(?={mark}|$)|([^{mark}]*))', separator + line)
    cells = [re.sub(r'["\\]"', '"', quoted) or bare for quoted, bare in found]
    if len(cells) != width == len(plain):
        return [re.sub(r'\A"(.*)"\Z', r"\1", text) for text in plain]
    return cells
