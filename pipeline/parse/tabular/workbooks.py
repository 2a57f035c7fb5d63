"""The sheets of an Excel or OpenDocument workbook."""

import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING
from zipfile import ZipFile

from pipeline.model.errors import PageError, SettingsError
from pipeline.model.wording import printable
from pipeline.parse.tabular.sheets import Cell, Cells, Sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_SHEET_CELLS = 20_000_000  # blank ones too: the library sets 32 bytes aside for each

_ADDRESS = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>]*(?<!/)>""")
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?(?![\w-])([^<>]*)>")
_REPEATED = re.compile(rb"""-repeated=["']([0-9]+)""")
_NEEDS_EXTRA = "reading a workbook needs: pip install 'winnow[xlsx]'"
_ENCRYPTED = "it is an encrypted workbook, and Winnow uses no password"
_ENCRYPTED_PART = "EncryptedPackage".encode("utf-16le")
_ZEROS_FORMAT = re.compile(rb'formatCode="0{2,}"')

Widths = dict[tuple[int, int], int]  # by row and column: how many digits a number is shown with


def sheets_of(body: bytes) -> Iterator[tuple[str, bool, "partial[Sheet]"]]:
    """Each sheet's name, whether it is shown, and how to read it. Raises PageError."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook, PasswordError
        from python_calamine import SheetVisibleEnum as Visibility
    except ImportError:
        raise SettingsError(_NEEDS_EXTRA) from None

    def read(name: str) -> Sheet:
        try:
            sheet = workbook.get_sheet_by_name(name)
            widths = _padded_cells(body, name) if has_padding else {}
        except ImportError:
            raise SettingsError(_NEEDS_EXTRA) from None
        except Exception as error:  # a damaged file can make openpyxl raise anything
            raise _damaged(error) from None
        return Sheet(name, partial(_rows, sheet, widths))

    has_padding = body.startswith(b"PK") and _inspect(ZipFile(BytesIO(body)))
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(body))
    except CalamineError as error:
        is_encrypted = isinstance(error, PasswordError) or _ENCRYPTED_PART in body
        raise PageError(_ENCRYPTED) if is_encrypted else _damaged(error) from None
    for sheet in workbook.sheets_metadata:
        yield sheet.name, sheet.visible == Visibility.Visible, partial(read, sheet.name)


def _damaged(error: Exception) -> PageError:
    return PageError(f"it is not a sound workbook: {printable(str(error), 200)}")


def _inspect(archive: ZipFile) -> bool:
    """Refuses a sheet that would exhaust memory. Says whether a format pads numbers with zeros."""
    has_padding = False
    for name in archive.namelist():
        content = archive.read(name) if name.endswith(".xml") else b""
        if name == "META-INF/manifest.xml" and b":encryption-data" in content:
            raise PageError(_ENCRYPTED)
        span = _open_span if name == "content.xml" else _excel_span
        if span(content) > MAX_SHEET_CELLS:
            raise PageError(f"a sheet in it spans more than {MAX_SHEET_CELLS:,} cells")
        has_padding |= name == "xl/styles.xml" and bool(_ZEROS_FORMAT.search(content))
    return has_padding


def _excel_span(sheet: bytes) -> int:
    """The cells from the corner to the furthest values."""
    height, columns = 0, set()
    for found in _ADDRESS.finditer(sheet):
        columns.add(found[1])
        height = max(height, int(found[2][:9]))
    return height * max(map(_column_number, columns), default=0)


def _open_span(content: bytes) -> int:
    """The same for all sheets of OpenDocument, where one tag may stand for many rows or cells."""
    total = row = column = height = width = 0
    for tag, attributes in (found.groups() for found in _OPEN_TAG.finditer(content)):
        times = int(found[1][:9]) if (found := _REPEATED.search(attributes)) else 1
        if tag is None:
            total, row, height, width = total + height * width, 0, 0, 0
        elif tag == b"-row":
            row, column = row + times, 0
        else:
            column += times
            if b":value" in attributes:
                height, width = row, max(width, column)
    return total + height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1][:4]))


def _padded_cells(body: bytes, name: str) -> Widths:
    """A code may be the number 42, shown as `00042`. Only this slower library tells formats."""
    import warnings
    from contextlib import closing

    from openpyxl import load_workbook

    with (
        warnings.catch_warnings(action="ignore"),  # of the features that it would not save again
        closing(load_workbook(BytesIO(body), read_only=True, data_only=True)) as workbook,
    ):
        sheet = workbook[name]
        sheet.reset_dimensions()
        return {
            (cell.row - 1, cell.column - 1): len(cell.number_format)
            for row in sheet.iter_rows()
            for cell in row
            if cell.value is not None and re.fullmatch("0{2,}", cell.number_format)
        }


def _rows(sheet: "CalamineSheet", widths: Widths) -> Iterator[Cells]:
    """A merged cell's value stands in each of its rows, in its first column."""
    if sheet.start is None:
        return
    indent = sheet.start[1]  # the library leaves out blank columns on the left, but no rows
    merges: dict[int, list[tuple[int, int, bool]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if 0 <= left - indent < sheet.width:
            merges.setdefault(top, []).append((left - indent, bottom, right > left))
    hanging: dict[int, tuple[Cell, int]] = {}  # by column: a value, and the last row that has it
    for number, values in enumerate(sheet.iter_rows()):
        cells = [
            _cell(value, widths.get((number, column), 0) if widths else 0)
            for column, value in enumerate(values, indent)
        ]
        hanging = {column: held for column, held in hanging.items() if held[1] >= number}
        for column, (value, _) in hanging.items():
            cells[column] = value
        title = None
        for column, bottom, is_wide in merges.get(number, ()):
            hanging[column] = cells[column], bottom
            if is_wide and cells[column] != "" and cells.count("") == len(cells) - 1:
                title = [cells[column]]
        yield title or cells


def _cell(value: object, digits: int) -> Cell:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")  # a spreadsheet's precision: the rest is binary noise
        if not number.is_finite():
            return str(value)
        if number != int(number):
            return number
        whole = int(value) if value == int(value) else int(number)
        return str(whole).zfill(digits) if digits else whole
    return value.isoformat() if isinstance(value, date | time) else str(value)
