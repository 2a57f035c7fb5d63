"""A Parquet file, with decimal columns that hold every digit."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from io import BufferedReader
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.deliver import cells
from pipeline.deliver.sink import Sink, SinkContext
from pipeline.deliver.sinks.file import Format
from pipeline.deliver.sinks.upsert_file import UpsertFile
from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data, Value, as_text
from pipeline.model.spec import Column

GROUP_BYTES = 4_000_000  # of rows as JSON: what is in memory at once
MAX_DIGITS = 38  # of the widest decimal that every reader takes


def connect(context: SinkContext) -> Sink:
    return UpsertFile(context, Parquet())


class Parquet(Format):
    def write(self, file: BinaryIO, columns: Sequence[Column], rows: Iterable[Data]) -> None:
        """A column's type is fixed before its first value, so the rows wait in a file."""
        fits = {column.name: _Fit(column) for column in columns}
        with tempfile.TemporaryFile() as waiting:
            for row in rows:
                waiting.write(to_json(row) + b"\n")
                for name, fit in fits.items():
                    fit.see(row.get(name))
            waiting.seek(0)
            schema = pa.schema((name, fit.type()) for name, fit in fits.items())
            with pq.ParquetWriter(file, schema) as writer:
                while group := [from_json(line, Data) for line in waiting.readlines(GROUP_BYTES)]:
                    values = {n: [f.cell(row.get(n)) for row in group] for n, f in fits.items()}
                    writer.write_table(pa.table(values, schema))

    def read(self, file: BinaryIO) -> Iterator[dict[str, Any]]:
        for group in pq.ParquetFile(file).iter_batches():  # its errors are ValueErrors
            yield from group.to_pylist()

    def digest(self, file: BinaryIO) -> str:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def _date(value: Value) -> date | None:
    moment = cells.instant(value)
    return moment and moment.date()


def _number(value: Value) -> int | Decimal | None:
    return value if type(value) in (int, Decimal) else None


# Each gives None for a value that is not of the type.
_CELLS: dict[str, Callable[[Value], Any]] = {
    **dict.fromkeys(cells.NUMERIC, _number),
    "boolean": lambda value: value if isinstance(value, bool) else None,
    "date": _date,
    "datetime": cells.instant,
}


class _Fit:
    """The type that holds all of a column. A stale row may be of the type that it had before."""

    def __init__(self, column: Column) -> None:
        self._kind: str = column.type if column.type in _CELLS else "text"
        self._many = column.many
        self._whole = 0
        self._places = 2 if column.type == "money" else 0

    def see(self, value: Value) -> None:
        for item in value if self._many and isinstance(value, list) else [value]:
            if item is None or self._kind == "text":
                continue
            if _CELLS[self._kind](item) is None:
                self._kind = "text"
            elif self._kind in cells.NUMERIC:
                whole, _, fraction = format(Decimal(item).copy_abs(), "f").partition(".")
                self._whole = max(self._whole, len(whole))
                self._places = max(self._places, len(fraction))
                if self._whole + self._places > MAX_DIGITS:
                    self._kind = "text"

    def type(self) -> Any:
        kinds = {"boolean": pa.bool_(), "date": pa.date32(), "datetime": pa.timestamp("us", "UTC")}
        if self._kind == "integer" and not self._places and self._whole < len(str(2**63)):
            one = pa.int64()
        elif self._kind in cells.NUMERIC:
            one = pa.decimal128(MAX_DIGITS, self._places)
        else:
            one = kinds.get(self._kind, pa.string())
        return pa.list_(one) if self._many else one

    def cell(self, value: Value) -> Any:
        convert = _CELLS.get(self._kind, as_text)
        if value is None or not self._many:
            return None if value is None else convert(value)
        return list(map(convert, value if isinstance(value, list) else [value]))
