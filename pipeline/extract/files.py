"""The rows of a CSV file, a workbook or a PDF, one at a time."""

from collections.abc import Iterator, Sequence

from pipeline.extract.plan import Part
from pipeline.model.errors import PageError
from pipeline.model.row import FieldError, as_text, clipped
from pipeline.model.spec import Extract
from pipeline.parse.document import Document
from pipeline.parse.selectors.fields import FieldReader, read_fields
from pipeline.parse.tabular.sheets import SheetRow
from pipeline.parse.values import Context

MAX_ROWS_A_FILE = 1_000_000


def file_parts(
    document: Document, extract: Extract, readers: Sequence[FieldReader], context: Context
) -> Iterator[Part]:
    """Raises PageError."""
    assert document.file
    assert extract.rows
    assert extract.rows.table
    for field in extract.fields:
        source = field.source
        if source.plain or source.css or source.xpath or source.json or source.label:
            raise PageError(f"it is a file, not a page: read {field.name} with `column: HEADER`")
    wanted = [field.source.column for field in extract.fields if field.source.column]
    tables = document.file.tables(extract.rows.table, wanted)
    for number, row in enumerate(row for table in tables for row in table.rows()):
        if number == MAX_ROWS_A_FILE:
            raise PageError(f"it has more than the limit of {MAX_ROWS_A_FILE:,} rows")
        data, errors = read_fields(readers, row, document, context)
        yield Part(data, (_overflow(row), *errors) if row.overflows else errors)


def _overflow(row: SheetRow) -> FieldError:
    message = "the row has more cells than the header, as when a separator in a value is unquoted"
    return FieldError(None, message, clipped(" | ".join(map(as_text, row.cells))))
