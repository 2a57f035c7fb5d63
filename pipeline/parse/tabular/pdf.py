"""The tables of a PDF: those with ruled cells, or else text that stands in columns."""

import re
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from math import inf
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.model.errors import PageError, SettingsError
from pipeline.model.wording import printable, size
from pipeline.parse.tabular.sheets import Sheet, is_number

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

MAX_PDF_PAGES = 1000
MAX_RULE_WIDTH = 3  # in points. A filled shape that is thicker is a background
BASELINE_SHIFT = 3  # in points. Words whose feet are this close stand on one line
MAX_PDF_TEXT_BYTES = 50_000_000  # of drawing commands, inflated
# In heights of a line of text:
WORD_GAP = 0.15  # narrower than a space, and wider than the gap between letters
CELL_GAP = 0.7  # wider than a space, also in a typewriter's font, where that is 0.6
WRAP_GAP = 0.5  # the lines of one cell are closer than this
ROW_GAP = 0.1  # and closer by this than two rows are, where rows are spaced at all

_STREAM = re.compile(rb"\bobj\b((?:(?!endobj).){0,2000}?)stream\r?\n", re.S)

Rows = list[list[str]]


class Phrase(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float


Line = list[Phrase]


def pdf_sheets(body: bytes) -> list[Sheet]:
    """A table that runs over several pages is one sheet. Raises PageError."""
    try:
        import pdfplumber
        from pdfminer.pdfdocument import PDFEncryptionError
    except ImportError:
        raise SettingsError("reading a PDF needs: pip install 'winnow[pdf]'") from None
    _check_streams(body)
    try:
        with pdfplumber.open(BytesIO(body)) as pdf:
            if len(pdf.pages) > MAX_PDF_PAGES:
                raise PageError(f"it has more than {MAX_PDF_PAGES:,} pages")
            tables = _tables(pdf.pages)
    except PageError:
        raise
    except Exception as error:  # a damaged file can make the library raise anything
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise PageError("it is an encrypted PDF, and Winnow uses no password") from None
        raise PageError(f"it is not a sound PDF: {printable(str(error), 200)}") from None
    return [Sheet("", rows.__iter__) for rows in tables]


def _check_streams(body: bytes) -> None:
    """The library inflates a page's commands without a limit. It leaves images alone."""
    left = MAX_PDF_TEXT_BYTES
    for found in _STREAM.finditer(body):
        if b"/Image" not in found[1]:
            data = body[found.end() : body.find(b"endstream", found.end())]
            with suppress(zlib.error):
                left -= len(zlib.decompressobj().decompress(data, left + 1))
            if left < 0:
                raise PageError(f"it unpacks to more than {size(MAX_PDF_TEXT_BYTES)}")


def _tables(pages: "list[Page]") -> list[Rows]:
    ruled: list[Rows] = []
    unruled: list[list[Line]] = []  # the other lines of each page
    kinds = ""  # a letter a page: text, a picture alone, or blank
    for page in pages:
        kinds += "t" if page.chars else "p" if page.images else ""
        rest = page
        for table in page.filter(_is_no_background).find_tables():
            if not _is_grid(rows := _ruled_rows(table)):
                continue
            if continues := bool(ruled) and _continues(ruled[-1], rows):
                ruled[-1] += rows
            else:
                ruled.append(rows)
            if continues or len(rows) > 1:  # a header may be the only row that has rules
                rest = rest.outside_bbox(table.bbox, strict=False)
        unruled.append(_lines(rest))
        page.close()
    if "t" not in kinds or "p" in kinds.strip("p"):  # a picture may be its cover
        raise PageError("it is a scanned PDF: pages of it are pictures, with no text to read")
    return [*ruled, list(_aligned_rows(unruled))]


def _is_no_background(shape: dict[str, Any]) -> bool:
    """Stripes behind every other row would pass for a table of just those rows."""
    is_filled = shape["object_type"] in ("rect", "curve") and not shape["stroke"]
    return not is_filled or bool(min(shape["width"], shape["height"]) <= MAX_RULE_WIDTH)


def _ruled_rows(table: "Table") -> Rows:
    """A merged cell's text stands in each of its rows, in its first column."""
    rows: Rows = []
    hanging: dict[int, tuple[str, float]] = {}  # by column: a text, and where its cell ends
    for row, texts in zip(table.rows, table.extract(), strict=True):
        top = row.bbox[1]
        for column, (box, text) in enumerate(zip(row.cells, texts, strict=True)):
            if box:
                hanging[column] = text or "", box[3]
        cells = [hanging.get(column, ("", top)) for column in range(len(texts))]
        own = [text if bottom > top else "" for text, bottom in cells]
        is_title = own[0] and not any(own[1:]) and not any(row.cells[1:])
        rows.append(own[:1] if is_title else own)
    return rows


def _is_grid(rows: Rows) -> bool:
    """A frame round the page is not, nor rules between the columns alone."""
    stacks = (text.split("\n") for cells in rows for text in cells)
    if len(rows) <= 3 and any(len(lines) > 2 and all(map(is_number, lines)) for lines in stacks):
        return False
    return any(sum(map(bool, cells)) > 1 for cells in rows)


def _continues(table: Rows, rows: Rows) -> bool:
    """As wide, and with no header of its own: a row without a digit, after one with."""
    last, first = (next(c for c in cells if len(c) > 1) for cells in (reversed(table), rows))
    had, has = (any(map(str.isdigit, "".join(cells))) for cells in (last, first))
    return len(last) == len(first) and (has or not had)


def _lines(page: "Page") -> list[Line]:
    from pdfplumber.utils.clustering import cluster_objects

    words: list[dict[str, Any]] = page.extract_words(x_tolerance_ratio=WORD_GAP)
    lines = []
    for line in cluster_objects(words, "bottom", BASELINE_SHIFT):
        phrases: Line = []
        for word in sorted(line, key=lambda word: word["x0"]):
            new = Phrase(word["text"], word["x0"], word["x1"], word["top"], word["bottom"])
            if phrases and new.left - phrases[-1].right < CELL_GAP * (new.bottom - new.top):
                old = phrases.pop()
                new = old._replace(text=f"{old.text} {new.text}", right=new.right)
            phrases.append(new)
        lines.append(phrases)
    return lines


def _aligned_rows(pages: list[list[Line]]) -> Iterator[list[str]]:
    """A line is a title if it crosses columns, or is short and apart as a page's number is."""
    spans = _column_spans([line for lines in pages for line in lines])
    edges = sorted((right + left) / 2 for (_, right), (left, _) in pairwise(spans))

    def cells_of(phrases: Line) -> list[str]:
        cells = [""] * (len(edges) + 1)
        for phrase in phrases:
            column = bisect_right(edges, (phrase.left + phrase.right) / 2)
            cells[column] = f"{cells[column]} {phrase.text}".strip()
        return cells

    def crosses(line: Line) -> bool:
        return len(line) == 1 < sum(a < line[0].right and line[0].left < b for a, b in spans)

    for lines in pages:
        gaps = [_gap(above, below) for above, below in pairwise(lines) if len(below) > 1]
        usual = median(gaps) if gaps else 0  # between two rows
        rows: list[Line] = []
        for line in lines:
            gap = _gap(rows[-1], line) if rows and not (crosses(rows[-1]) or crosses(line)) else inf
            cells = cells_of(line)
            is_rest = not (cells[0] or any(map(is_number, cells))) and 2 * len(line) <= len(cells)
            if gap < WRAP_GAP and (gap < usual - ROW_GAP or is_rest):
                rows[-1] += line
            else:
                rows.append(list(line))
        apart = [True, *(_gap(a, b) > usual + 1 for a, b in pairwise(rows)), True]
        for row, sides in zip(rows, pairwise(apart), strict=False):
            cells = cells_of(row)
            is_title = crosses(row) or (all(sides) and 2 * len(row) <= len(cells))
            yield [" ".join(phrase.text for phrase in row)] if is_title else cells


def _gap(above: Line, below: Line) -> float:
    return (below[0].top - above[-1].bottom) / max(below[0].bottom - below[0].top, 1)


def _column_spans(lines: list[Line]) -> list[tuple[float, float]]:
    """From where to where each column reaches, by the fullest lines. One alone may be a freak."""
    counts = Counter(map(len, lines))
    fullest = max((number for number, times in counts.items() if times > 1), default=0)
    full = [line for line in lines if len(line) == fullest]
    return [
        (min(phrase.left for phrase in column), max(phrase.right for phrase in column))
        for column in zip(*full, strict=True)
    ]
