"""Rows that share a key: identical ones collapse, and conflicting ones become invalid.

Rows stay in the stream that they were written to. Memory holds a few numbers for each.
"""

import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import accumulate, groupby
from typing import BinaryIO

from msgspec.structs import replace

from pipeline.model.record import digest_of, from_json, to_json
from pipeline.model.row import KEY_CONFLICT, Data, FieldError, Row, clipped

_NO_KEY = bytes(8)
_FEW = 100  # lines of one key that may be held in memory together
_BUCKETS = 64
_CHUNK = 1 << 20


def mark_of(key: str | None) -> bytes:
    """Eight bytes that are equal for equal keys, and almost never for others."""
    return _NO_KEY if key is None else blake2b(key.encode(), digest_size=8).digest()


def shared_marks(one: bytes | bytearray, other: bytes) -> tuple[str, ...]:
    """The keys that two pages both have."""
    shared = set(memoryview(one).cast("Q")).intersection(memoryview(other).cast("Q")) - {0}
    return tuple(f"{mark:016x}" for mark in sorted(shared))


def settle_duplicates(out: BinaryIO, marks: bytearray) -> None:
    """Rewrite `out`, whose lines have these marks, if any of them share a key."""
    lines = None
    for suspects in _same_marks(memoryview(marks).cast("Q")):
        lines = lines or _Lines(out)
        lines.settle(suspects)
    if lines:
        lines.rewrite()


def _same_marks(marks: Sequence[int]) -> Iterator[list[int]]:
    """The numbers of each group of lines. One bucket at a time keeps the sets small."""
    buckets = [array("I") for _ in range(_BUCKETS)]
    for number, mark in enumerate(marks):
        if mark:
            buckets[mark % _BUCKETS].append(number)
    for bucket in buckets:
        if len(set(map(marks.__getitem__, bucket))) < len(bucket):
            for _, group in groupby(sorted(bucket, key=marks.__getitem__), marks.__getitem__):
                if len(numbers := list(group)) > 1:
                    yield numbers


class _Lines:
    def __init__(self, out: BinaryIO) -> None:
        out.seek(0)
        self._out = out
        self._starts = array("Q", accumulate(map(len, out), initial=0))
        self._dropped = bytearray(len(self._starts) - 1)
        self._conflicts: list[str | None] = [None] * len(self._dropped)  # the field that differs

    def settle(self, numbers: list[int]) -> None:
        """Each row is compared with the first of its key that was read in full."""
        if len(numbers) <= _FEW and self._are_copies(numbers):
            for number in numbers[1:]:
                self._dropped[number] = True
            return
        firsts: dict[str | None, Row] = {}
        for row in map(self._row, numbers):
            if row.key not in firsts or (firsts[row.key].pending and not row.pending):
                firsts[row.key] = row
        for key, first in firsts.items():  # more than one only if two keys share a mark
            self._settle_key(first, ((n, row) for n in numbers if (row := self._row(n)).key == key))

    def _are_copies(self, numbers: list[int]) -> bool:
        """The usual case, told without decoding: the lines are equal up to their `url`."""
        first, *others = (self._line(number).rpartition(b'],"url":"')[0] for number in numbers)
        return all(other == first for other in others)

    def _settle_key(self, first: Row, rows: Iterable[tuple[int, Row]]) -> None:
        seen: set[int] = set()
        kept = array("I")
        field = None
        for number, row in rows:
            differs = _differing(first, row)
            version = int(digest_of(_content(row))[:15], 16) if differs else 0
            if version in seen or (row.pending and not first.pending and not differs):
                self._dropped[number] = True
            else:
                seen.add(version)
                kept.append(number)
                field = field or differs
        for number in kept:
            self._conflicts[number] = field and sys.intern(field)

    def rewrite(self) -> None:
        """Lines can grow, so the new text is built after the old and then moved down."""
        start = end = self._starts[-1]
        waiting = bytearray()
        for number, field in enumerate(self._conflicts):
            if not self._dropped[number]:
                waiting += _conflicting(self._row(number), field) if field else self._line(number)
            if len(waiting) > _CHUNK or number == len(self._conflicts) - 1:
                self._out.seek(end)
                end += self._out.write(waiting)
                waiting.clear()
        for position in range(start, end, _CHUNK):
            self._out.seek(position)
            chunk = self._out.read(_CHUNK)
            self._out.seek(position - start)
            self._out.write(chunk)
        self._out.seek(end - start)
        self._out.truncate()

    def _line(self, number: int) -> bytes:
        self._out.seek(self._starts[number])
        return self._out.read(self._starts[number + 1] - self._starts[number])

    def _row(self, number: int) -> Row:
        return from_json(self._line(number), Row)


def _content(row: Row) -> Data:
    """A value that failed is null in the data, but is not the same as one that is absent."""
    failed = {e.field: ("failed",) for e in row.errors if e.field and e.raw is not None}
    return {name: failed.get(name) if value is None else value for name, value in row.data.items()}


def _differing(first: Row, row: Row) -> str | None:
    """The first field in which two rows disagree. A pending row has no opinion on its nulls."""
    ours, theirs = _content(first), _content(row)
    unknown = row.pending and not first.pending
    names = (name for name, value in theirs.items() if value != ours.get(name))
    return next((name for name in names if not (unknown and theirs[name] is None)), None)


def _conflicting(row: Row, field: str) -> bytes:
    message = f"{KEY_CONFLICT} but a different `{field}`: add a field to `extract.key`"
    error = FieldError(field, message, None if (v := row.data.get(field)) is None else clipped(v))
    return to_json(replace(row, valid=False, errors=(*row.errors, error))) + b"\n"
