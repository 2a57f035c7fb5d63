"""Lines of JSON, compressed if they are many: those of one large file would fill the memory."""

from collections.abc import Iterator

import zstandard

from pipeline.model.record import Record

_PIECE_BYTES = 1 << 20


class Lines(Record, frozen=True, array_like=True):
    count: int = 0
    pieces: tuple[bytes, ...] = ()
    rest: bytes = b""

    def unpacked(self) -> Iterator[bytes]:
        yield from map(zstandard.decompress, self.pieces)
        yield self.rest


class LinePacker:
    def __init__(self) -> None:
        self._count = 0
        self._pieces: list[bytes] = []
        self._waiting = bytearray()

    def add(self, line: bytes) -> None:
        self._count += 1
        self._waiting += line + b"\n"
        if len(self._waiting) >= _PIECE_BYTES:
            self._pieces.append(zstandard.compress(self._waiting))
            self._waiting.clear()

    def lines(self) -> Lines:
        return Lines(self._count, tuple(self._pieces), bytes(self._waiting))
