"""JSON Lines: one object a row, in which a number has exactly its digits."""

from collections.abc import Sequence
from typing import Any

from pipeline.deliver.sink import Sink, SinkContext
from pipeline.deliver.sinks.append_file import AppendFile
from pipeline.deliver.sinks.lines import BOM, LineFormat
from pipeline.deliver.sinks.upsert_file import UpsertFile
from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data


def connect(context: SinkContext) -> Sink:
    return (UpsertFile if context.destination.mirrors else AppendFile)(context, JsonLines())


class JsonLines(LineFormat):
    has_header = False
    newline = b"\n"

    def header(self, names: Sequence[str]) -> bytes:
        return b""

    def names(self, header: bytes) -> list[str]:
        return []

    def encode(self, names: Sequence[str], row: Data) -> bytes:
        return to_json({name: row.get(name) for name in names}) + b"\n"

    def decode(self, names: Sequence[str], line: bytes) -> dict[str, Any]:
        return from_json(line.removeprefix(BOM), Data)

    def plain(self, line: bytes, width: int | None = None) -> bytes:
        return line.removeprefix(BOM).rstrip() + b"\n"
