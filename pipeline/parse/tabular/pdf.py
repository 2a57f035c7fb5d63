"""The tables of a PDF: those with ruled cells, or else text that stands in columns."""

import re
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.model.errors import PageError, SettingsError
from pipeline.model.wording import printable, size
from pipeline.parse.tabular.sheets import Sheet, is_number

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

MAX_PDF_PAGES = 1000
MAX_PDF_TEXT_BYTES = 50_000_000  # of drawing commands, inflated
# In heights of a line of text:
CELL_GAP = 0.7  # wider than a space, also in a typewriter's font, where that is 0.6
WRAP_GAP = 0.5  # the lines of one cell are closer than this

_STREAM = re.compile(rb"\bobj\b((?:(?!endobj).){0,2000}?)stream\r?\n", re.S)

Rows = list[list[str]]


class Phrase(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float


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
    unruled: list[list[list[Phrase]]] = []  # the lines of each page that has no ruled table
    kinds = ""  # a letter a page: text, a picture alone, or blank
    for page in pages:
        kinds += "t" if page.chars else "p" if page.images else ""
        found = [rows for rows in map(_ruled_rows, page.find_tables()) if _is_grid(rows)]
        for rows in found:
            if ruled and _continues(ruled[-1], rows):
                ruled[-1] += rows
            else:
                ruled.append(rows)
        if not found:
            unruled.append(_lines(page))
        page.close()
    if "t" not in kinds or "p" in kinds.strip("p"):  # a picture may be its cover
        raise PageError("it is a scanned PDF: pages of it are pictures, with no text to read")
    return [*ruled, list(_aligned_rows(unruled))]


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
    """A frame round the page, or a stripe behind a line, is not."""
    return any(sum(map(bool, cells)) > 1 for cells in rows)


def _continues(table: Rows, rows: Rows) -> bool:
    """As wide, and with no header of its own: one has words where the rows above have numbers."""
    last, first = (next(c for c in cells if len(c) > 1) for cells in (reversed(table), rows))
    return len(last) == len(first) and (any(map(is_number, first)) or not any(map(is_number, last)))


def _lines(page: "Page") -> list[list[Phrase]]:
    from pdfplumber.utils.clustering import cluster_objects

    words: list[dict[str, Any]] = page.extract_words(x_tolerance_ratio=0.15)
    lines = []
    for line in cluster_objects(words, "bottom", 3):
        phrases: list[Phrase] = []
        for word in sorted(line, key=lambda word: word["x0"]):
            new = Phrase(word["text"], word["x0"], word["x1"], word["top"], word["bottom"])
            if phrases and new.left - phrases[-1].right < CELL_GAP * (new.bottom - new.top):
                old = phrases.pop()
                new = old._replace(text=f"{old.text} {new.text}", right=new.right)
            phrases.append(new)
        lines.append(phrases)
    return lines


def _aligned_rows(pages: list[list[list[Phrase]]]) -> Iterator[list[str]]:
    """A line that is set apart, such as a page's number, or that crosses columns is a title."""
    edges = _column_edges([line for lines in pages for line in lines])
    for lines in pages:
        rows: Rows = []
        gaps = [b[0].top - a[0].bottom for a, b in pairwise(lines)]
        between_rows = [gap for gap, line in zip(gaps, lines[1:], strict=True) if len(line) > 1]
        usual = sorted(between_rows)[len(between_rows) // 2] if between_rows else 0
        for gap, line in zip([usual, *gaps], lines, strict=False):
            cells = [""] * (len(edges) + 1)
            for phrase in line:
                column = bisect_right(edges, (phrase.left + phrase.right) / 2)
                cells[column] = f"{cells[column]} {phrase.text}".strip()
            height = line[0].bottom - line[0].top
            wraps = gap < min(WRAP_GAP * height, usual - 1)
            if wraps and rows and len(rows[-1]) > 1:
                rows[-1] = [f"{a} {b}".strip() for a, b in zip(rows[-1], cells, strict=True)]
            elif not rows or gap > usual + height:
                is_short = 2 * len(line) <= len(cells)
                rows.append([" ".join(phrase.text for phrase in line)] if is_short else cells)
            else:
                rows.append(cells)
        yield from rows


def _column_edges(lines: list[list[Phrase]]) -> list[float]:
    """The middles of the gaps that the fullest lines all leave."""
    counts = Counter(len(line) for line in lines if len(line) > 1)
    fullest = max((number for number, times in counts.items() if times > 1), default=0)
    full = [line for line in lines if len(line) == fullest]
    spans = [
        (min(phrase.left for phrase in column), max(phrase.right for phrase in column))
        for column in zip(*full, strict=True)
    ]
    return sorted((right + left) / 2 for (_, right), (left, _) in pairwise(spans))
