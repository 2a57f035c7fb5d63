"""A file in append or changes mode: each plan is added to its end.

The ledger notes where the file ended and a checksum up to there. Whatever follows names its run
in every record, so the file itself says how much of an unconfirmed plan arrived.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO

from pipeline.deliver.sink import (
    CHANGE,
    EXTRA_COLUMNS,
    OBSERVED_AT,
    RUN,
    Batch,
    Receipt,
    SinkContext,
    SinkState,
)
from pipeline.deliver.sinks.file import FileSink
from pipeline.deliver.sinks.lines import LineFormat
from pipeline.model.record import Record, from_json, to_json
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries, readback

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
_BLOCK_BYTES = 1 << 20


class End(Record, frozen=True):
    """The file up to its last whole record."""

    names: tuple[str, ...] = ()  # in its header, if the format has one
    offset: int = 0
    rows: int = 0
    checksum: int = 0  # CRC-32 of the records, which can be continued without reading them


class AppendFile(FileSink):
    def __init__(self, context: SinkContext, spelling: LineFormat) -> None:
        super().__init__(context)
        self._format = spelling
        self._confirmed = self._end = from_json(self.memo, End) if self.memo else End()
        self._torn = b""

    def survey(self) -> SinkState:
        if self.is_empty():
            lost = self._end.rows > 0
            self._confirmed = self._end = End()
            if lost or not self.path.exists():
                self.memo = None
            return SinkState(lost=lost)
        if self.memo and self.is_untouched():
            return SinkState()
        try:
            with self.path.open("rb") as file:
                found = Counter(self._run_of(record) for record in self._unconfirmed(file))
        except ValueError:
            raise self.refusal() from None
        receipts = tuple(Receipt(run, stamp, rows) for (run, stamp), rows in found.items())
        self._check_ours(receipts)
        self.memo = to_json(self._end).decode()
        return SinkState(receipts)

    def send(self, batch: Batch) -> None:
        self.check_free()
        names = tuple(column.name for column in batch.columns)
        if self._format.has_header:
            names = tuple(dict.fromkeys(self._end.names + names))
        lines = (self._format.encode(names, record) for record in batch.records())
        if not self._end.offset or (self._format.has_header and names != self._end.names):
            self._rewrite(names, lines)
        else:
            self._append(lines)
        self._torn = b""
        self.memo = to_json(self._end).decode()

    def read(self, receipts: tuple[Receipt, ...]) -> Iterator[tuple[Receipt, dict[str, Any]]]:
        wanted = {(receipt.run, receipt.observed_at): receipt for receipt in receipts}
        with self.path.open("rb") as file:
            for record in self._unconfirmed(file) if wanted else ():
                if receipt := wanted.get(self._run_of(record)):
                    yield receipt, record

    def _unconfirmed(self, file: BinaryIO) -> Iterator[dict[str, Any]]:
        """Check the confirmed records, yield the whole ones after them, and find the end."""
        spelling, known = self._format, self._confirmed
        lines = spelling.lines(file)
        header = next(lines) if spelling.has_header else b""
        names = tuple(spelling.names(header))
        if spelling.has_header and not self._has_extras(names):
            raise ValueError("another header")
        width = len(known.names) if names != known.names else None
        offset, rows, checksum, confirmed = len(header), 0, 0, 0
        for line in lines:
            if rows >= known.rows and not spelling.is_whole(line):
                self._torn = line
                break
            offset += len(line)
            if not line.strip():
                continue
            rows += 1
            checksum = zlib.crc32(spelling.plain(line), checksum)
            if rows <= known.rows:
                confirmed = zlib.crc32(spelling.plain(line, width), confirmed)
            else:
                yield spelling.decode(names, line)
        if confirmed != known.checksum or names[: len(known.names)] != known.names:
            raise ValueError("other records")
        self._end = End(names, offset, rows, checksum)

    def _has_extras(self, names: Iterable[str]) -> bool:
        present = set(names)
        mode = self.destination.mode
        extras = {column.name for column in EXTRA_COLUMNS[mode]}
        return extras <= present and (CHANGE in present) == (mode == "changes")

    def _run_of(self, record: dict[str, Any]) -> tuple[int, str]:
        if not self._has_extras(record) or not _STAMP.fullmatch(str(record[OBSERVED_AT])):
            raise ValueError("not a record of ours")
        return int(str(record[RUN])), record[OBSERVED_AT]

    def _check_ours(self, receipts: tuple[Receipt, ...]) -> None:
        context = self.context
        if context.sink_record.restored_at:
            return
        if self._torn and not context.interrupted:
            raise self.refusal()
        db, spec = context.workspace.db, context.spec.name
        vouched = self._confirmed.rows or (
            self.memo
            and deliveries.last_writer(db, self.destination.identity) == context.sink_record
        )
        first = receipts[0] if receipts and not vouched else None
        if first and not readback.has_crawl(db, spec, first.observed_at, first.run):
            raise self.refusal()

    def _append(self, lines: Iterator[bytes]) -> None:
        first = next(lines, b"")
        # A power cut can leave zeros where the data had not reached the disk.
        ours = first.startswith(self._torn.rstrip(b"\0")) or self.context.sink_record.restored_at
        if not ours:
            raise self.refusal()
        start = self._end.offset
        with self.path.open("r+b", buffering=0) as file:
            try:
                file.truncate(start)
                file.seek(start - 1)
                if file.read(1) != b"\n":
                    file.write(self._format.newline)
                end = _extend(file, self._end, chain([first] if first else [], lines))
                disk.sync(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(start)
                raise
        self._end = end

    def _rewrite(self, names: tuple[str, ...], lines: Iterator[bytes]) -> None:
        """Start the file, or give it a wider header. Either way it appears whole."""
        with self.replacing() as file:
            file.write(self._format.header(names))
            start = End(names if self._format.has_header else ())
            end = _extend(file, start, chain(self._widened(names), lines))
        self._end = end

    def _widened(self, names: tuple[str, ...]) -> Iterator[bytes]:
        if self._end.rows:
            with self.path.open("rb") as file:
                for record in islice(self._format.read(file), self._end.rows):
                    yield self._format.encode(names, record)


def _extend(file: BinaryIO, end: End, lines: Iterator[bytes]) -> End:
    rows, checksum, block = end.rows, end.checksum, bytearray()
    for line in lines:
        rows, checksum = rows + 1, zlib.crc32(line, checksum)
        block += line
        if len(block) >= _BLOCK_BYTES:
            _drain(file, block)
    _drain(file, block)
    return End(end.names, file.tell(), rows, checksum)


def _drain(file: BinaryIO, block: bytearray) -> None:
    while block:
        del block[: file.write(block)]
