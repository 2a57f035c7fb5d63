"""Lines of JSON, kept compressed: those of one large file would fill the memory."""

from collections.abc import Iterator

import zstandard

from pipeline.model.record import Record

_PIECE_BYTES = 1 << 20


class Lines(Record, frozen=True, array_like=True):
    count: int = 0
    pieces: tuple[bytes, ...] = ()

    def unpacked(self) -> Iterator[bytes]:
        return map(zstandard.decompress, self.pieces)


class LinePacker:
    def __init__(self) -> None:
        self._count = 0
        self._pieces: list[bytes] = []
        self._waiting = bytearray()

    def add(self, line: bytes) -> None:
        self._count += 1
        self._waiting += line + b"\n"
        if len(self._waiting) >= _PIECE_BYTES:
            self._pack()

    def lines(self) -> Lines:
        self._pack()
        return Lines(self._count, tuple(self._pieces))

    def _pack(self) -> None:
        if self._waiting:
            self._pieces.append(zstandard.compress(self._waiting))
            self._waiting.clear()
