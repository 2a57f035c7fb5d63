"""An Excel workbook with one sheet: typed cells under a frozen header."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date
from decimal import Decimal
from io import BufferedReader, BytesIO
from typing import Any, BinaryIO, cast

import openpyxl
from lxml.etree import SerialisationError
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from pipeline.deliver import cells
from pipeline.deliver.sink import RefusalError, Sink, SinkContext
from pipeline.deliver.sinks.file import Format
from pipeline.deliver.sinks.upsert_file import UpsertFile
from pipeline.model.row import Data, Value, as_text
from pipeline.model.spec import Column
from pipeline.model.wording import shown

MAX_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
_FIRST_YEAR = 1901  # Excel counts days from 1900, and gets that year wrong
_WIDTH = 18
_NOT_IN_TITLE = re.compile(r"[\\/*?:\[\]'\x00-\x1f]")
# XML cannot carry these characters, so Excel spells them `_x0007_`; a text like that is escaped.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def connect(context: SinkContext) -> Sink:
    return UpsertFile(context, Workbook(context.destination.table))


class Workbook(Format):
    def __init__(self, title: str) -> None:
        self._title = _NOT_IN_TITLE.sub("_", title)[:31]
        if self._title.lower() == "history":  # Excel keeps that name for its tracked changes
            self._title += "_"

    def write(self, file: BinaryIO, columns: Sequence[Column], rows: Iterable[Data]) -> None:
        # Packed in memory: an archive that meets a full disk complains again when it is collected.
        packed = BytesIO()
        try:
            self._book(columns, rows).save(packed)
        except SerialisationError as error:
            raise RefusalError(
                f"the sheet cannot be built in the temporary folder ({error}). The disk may be full"
            ) from None
        file.write(packed.getbuffer())

    def read(self, file: BinaryIO) -> Iterator[dict[str, Any]]:
        try:
            with closing(openpyxl.load_workbook(file, read_only=True)) as book:
                rows = book.worksheets[0].iter_rows(values_only=True)
                names = [_original(name) for name in next(rows, ())]
                for row in rows:
                    yield dict.fromkeys(names) | dict(zip(names, map(_original, row), strict=False))
        except (zipfile.BadZipFile, LookupError, SyntaxError) as error:
            raise ValueError(error) from None

    def digest(self, file: BinaryIO) -> str:
        """Of the bytes: a workbook that was saved again may have gained anything."""
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()

    def _book(self, columns: Sequence[Column], rows: Iterable[Data]) -> openpyxl.Workbook:
        book = openpyxl.Workbook(write_only=True)
        sheet: Any = book.create_sheet(self._title)
        sheet.freeze_panes = "A2"
        header = [_text(sheet, column.name, column) for column in columns]
        for number, cell in enumerate(header, 1):
            cell.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(number)].width = _WIDTH
        sheet.append(header)
        try:
            for number, row in enumerate(rows, 1):
                if number > MAX_ROWS:
                    raise RefusalError(f"a sheet holds at most {MAX_ROWS:,} rows. Use another sink")
                sheet.append(_row(sheet, row, columns))
        except BaseException:
            with suppress(OSError, SerialisationError):
                sheet.close()
            raise
        return book


def _row(sheet: Any, row: Data, columns: Sequence[Column]) -> list[Any]:
    try:
        return [_cell(sheet, row.get(column.name), column) for column in columns]
    except RefusalError as error:
        first = columns[0].name
        raise RefusalError(f"where {first} is {shown(row.get(first))}, {error}") from None


def _cell(sheet: Any, value: Value, column: Column) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | Decimal) and cells.fits_double(value):
        if column.type != "money":
            return value
        cell = WriteOnlyCell(sheet, float(value))
        cell.number_format = "0." + "0" * max(len(as_text(value).partition(".")[2]), 2)
        return cell
    return _moment(value, column) or _text(sheet, as_text(value), column)


def _moment(value: Value, column: Column) -> date | None:
    moment = cells.instant(value) if column.type in ("date", "datetime") else None
    if moment is None or moment.year < _FIRST_YEAR:
        return None
    return moment.date() if column.type == "date" else moment.replace(tzinfo=None)


def _text(sheet: Any, text: str, column: Column) -> Any:
    text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    # Excel counts in UTF-16, where an emoji is two.
    if (length := len(text.encode("utf-16-le", "surrogatepass")) // 2) > MAX_CELL_CHARACTERS:
        raise RefusalError(
            f"a value of {column.name} has {length:,} characters, and a cell holds at most "
            f"{MAX_CELL_CHARACTERS:,}. Shorten the field with `re`, or use another sink"
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes `=...` for a formula, and `#N/A` for an error
    if text.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # and so would Excel, once someone edits the cell
    return cell


def _original(cell: Any) -> Any:
    return _ESCAPED.sub(lambda m: chr(int(m[1], 16)), cell) if isinstance(cell, str) else cell
