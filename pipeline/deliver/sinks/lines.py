"""Formats with one record after another, which can be appended to."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from pipeline.deliver.sinks.file import Format
from pipeline.model.row import Data
from pipeline.model.spec import Column

BOM = b"\xef\xbb\xbf"
MAX_RECORD_BYTES = 200_000_000


class LineFormat(Format):
    has_header: bool
    newline: bytes

    @abstractmethod
    def header(self, names: Sequence[str]) -> bytes: ...

    @abstractmethod
    def names(self, header: bytes) -> list[str]: ...

    @abstractmethod
    def encode(self, names: Sequence[str], row: Data) -> bytes: ...

    @abstractmethod
    def decode(self, names: Sequence[str], line: bytes) -> dict[str, Any]: ...

    @abstractmethod
    def plain(self, line: bytes, width: int | None = None) -> bytes:
        """A record as we would have written it when the file had `width` columns."""

    def is_whole(self, line: bytes) -> bool:
        return line.endswith(b"\n")

    def lines(self, file: BinaryIO) -> Iterator[bytes]:
        """Each record's bytes. Only the last can be less than whole."""
        line = b""
        while more := file.readline(MAX_RECORD_BYTES):
            line += more
            if self.is_whole(line):
                yield line
                line = b""
            elif len(line) >= MAX_RECORD_BYTES:
                raise ValueError("a record never ends")
        if line:
            yield line

    def write(self, file: BinaryIO, columns: Sequence[Column], rows: Iterable[Data]) -> None:
        names = [column.name for column in columns]
        file.write(self.header(names))
        file.writelines(self.encode(names, row) for row in rows)

    def read(self, file: BinaryIO) -> Iterator[dict[str, Any]]:
        lines = self.lines(file)
        names = self.names(next(lines, b"")) if self.has_header else []
        return (self.decode(names, line) for line in lines if line.strip())

    def digest(self, file: BinaryIO) -> str:
        digest = hashlib.sha256()
        for line in self.lines(file):
            if line.strip():
                digest.update(self.plain(line))
        return digest.hexdigest()
