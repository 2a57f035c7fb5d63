"""A bounded sample of a table that picks the same keys on every day and every machine."""

import heapq
import re
from itertools import islice
from zlib import crc32

from msgspec.structs import replace

from pipeline.model.row import Row, Value, as_text

SAMPLE_ROWS = 5000  # enough to show a fault in one row of a hundred
MAX_TEXT, MAX_ITEMS = 1000, 50  # of a value: these bound the sample's memory
ENDS = 100  # characters at each end of a long text that outlast a label added beside them
_EVERY_RANK = 1 << 32
_FRAGILE = re.compile(r"[^\x00-\x3e\x40-\x7f]{1,4}")  # beyond ASCII, or a question mark
_GAP = re.compile(r" \[… \d+ .*…\] ")


class Sample:
    """The rows whose labels hash lowest. Two tables cut at one rank hold the same labels."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, Row]] = []
        self._offered = 0
        self.cut = _EVERY_RANK

    def offer(self, row: Row, label: str | None) -> None:
        self._offered += 1
        rank = _rank(label or str(self._offered))
        if rank >= self.cut:
            return
        entry = (-rank, self._offered, _shortened(row))
        if len(self._heap) < SAMPLE_ROWS:
            heapq.heappush(self._heap, entry)
        else:
            self.cut = -heapq.heappushpop(self._heap, entry)[0]

    def rows(self, cut: int = _EVERY_RANK) -> list[Row]:
        """Those at or below the cut, in the table's order."""
        kept = sorted(self._heap, key=lambda entry: entry[1])
        return [row for rank, _, row in kept if -rank <= cut]


def _rank(label: str) -> int:
    # CRC-32 is linear, so serial numbers would cluster without the multiplication.
    return crc32(label.encode(errors="replace")) * 0x9E3779B1 % _EVERY_RANK


def _shortened(row: Row) -> Row:
    for value in row.data.values():
        if isinstance(value, list) or _is_long(value):
            return replace(row, data={name: _short(value) for name, value in row.data.items()})
    return row


def _is_long(value: Value) -> bool:
    return isinstance(value, str) and len(value) > MAX_TEXT


def _short(value: Value) -> Value:
    """A long text keeps its ends, a checksum, and some of what a wrong encoding would spoil."""
    if isinstance(value, list):
        return [_short(item) for item in value[:MAX_ITEMS]]
    if not _is_long(value):
        return value
    text = as_text(value)
    head, tail = MAX_TEXT - 3 * ENDS, len(text) - 2 * ENDS
    fragile = " ".join(found[0] for found in islice(_FRAGILE.finditer(text, head, tail), 12))
    return f"{text[:head]} [… {_rank(text)} {fragile} …] {text[tail:]}"


def is_shortened(text: str) -> bool:
    return bool(_GAP.match(text, MAX_TEXT - 3 * ENDS))
