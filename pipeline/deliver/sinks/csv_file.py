"""CSV by RFC 4180, in UTF-8, that a spreadsheet can open without running anything."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pipeline.deliver.sink import Sink, SinkContext
from pipeline.deliver.sinks.append_file import AppendFile
from pipeline.deliver.sinks.lines import BOM, MAX_RECORD_BYTES, LineFormat
from pipeline.deliver.sinks.upsert_file import UpsertFile
from pipeline.model.row import Data, Value, as_text

# Apostrophes in front count too, so that taking one off always gives the original back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@]|\s*-(?![0-9]+(?:\.[0-9]+)?\Z))")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def connect(context: SinkContext) -> Sink:
    return (UpsertFile if context.destination.mirrors else AppendFile)(context, Csv())


class Csv(LineFormat):
    has_header = True
    newline = b"\r\n"

    def __init__(self) -> None:
        csv.field_size_limit(MAX_RECORD_BYTES)

    def header(self, names: Sequence[str]) -> bytes:
        return _join(map(_cell, names))

    def names(self, header: bytes) -> list[str]:
        return [_original(cell) for cell in _split(header)]

    def encode(self, names: Sequence[str], row: Data) -> bytes:
        return _join([_cell(row.get(name)) for name in names])

    def decode(self, names: Sequence[str], line: bytes) -> dict[str, Any]:
        return dict(zip(names, map(_original, _split(line)), strict=True))

    def plain(self, line: bytes, width: int | None = None) -> bytes:
        if width is None and b'"' not in line:
            return line.removeprefix(BOM).rstrip(b"\r\n") + self.newline
        return _join(_split(line)[:width])

    def is_whole(self, line: bytes) -> bool:
        return line.endswith(b"\n") and line.count(b'"') % 2 == 0


def _cell(value: Value) -> str:
    if not isinstance(value, str):
        return as_text(value)
    return f"'{value}" if _FORMULA.match(value) else value


def _original(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _join(cells: Iterable[str]) -> bytes:
    quoted = ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]
    return (",".join(quoted) or '""').encode() + b"\r\n"


def _split(line: bytes) -> list[str]:
    try:
        return next(csv.reader([line.removeprefix(BOM).decode()]), [])
    except csv.Error as error:
        raise ValueError(error) from None
