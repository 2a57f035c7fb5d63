"""What each page of the latest crawl gave, in one file that may be lost or damaged at any time.

A record is a name, a length, a checksum and a packed Reading. Each extraction writes a new file
with the records that it needs and no others, which is also where it keeps them out of memory.
"""

import os
import struct
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

import msgspec
import zstandard

from pipeline.extract.plan import Job, Reading, Recipe
from pipeline.model.record import to_json
from pipeline.store.files import disk
from pipeline.store.files.snapshots import pack

_HEADER = struct.Struct("<16sII")
_DECODER = msgspec.msgpack.Decoder(Reading)


def pack_reading(reading: Reading) -> bytes:
    return pack(msgspec.msgpack.encode(reading))


def add(path: Path, recipe: Recipe, job: Job, reading: Reading) -> None:
    """One more record for the next extraction to find. The caller holds the spec's lock."""
    with os.fdopen(disk.create(path, os.O_WRONLY | os.O_APPEND), "ab", buffering=0) as file:
        file.write(_record(_name(_hash_of(recipe), job), pack_reading(reading)))


class Readings:
    def __init__(self, recipe: Recipe, file: BinaryIO, previous: Path | None) -> None:
        self._recipe = _hash_of(recipe)
        self._file = file
        self._previous = previous
        self._offsets: dict[Job, int] = {}
        self._decompress = zstandard.ZstdDecompressor().decompress

    def carry_over(self, jobs: Sequence[Job]) -> list[Job]:
        """Take what the previous file has for these jobs. Returns the jobs that remain."""
        wanted = {_name(self._recipe, job): job for job in jobs}
        for name, packed in _records(self._previous) if self._previous else ():
            if job := wanted.pop(name, None):
                self._append(job, name, packed)
        return list(wanted.values())

    def put(self, job: Job, packed: bytes) -> None:
        self._append(job, _name(self._recipe, job), packed)

    def get(self, job: Job) -> Reading:
        """Only after the last `put`."""
        self._file.seek(self._offsets[job])
        _, length, _ = _HEADER.unpack(self._file.read(_HEADER.size))
        return _DECODER.decode(self._decompress(self._file.read(length)))

    def _append(self, job: Job, name: bytes, packed: bytes) -> None:
        self._offsets[job] = self._file.tell()
        self._file.write(_record(name, packed))


@contextmanager
def open_readings(recipe: Recipe, path: Path | None) -> Iterator[Readings]:
    """Readings that take the place of those at `path` if the block ends without an error."""
    for abandoned in path.parent.glob(f".{path.name}.*{disk.PARTIAL}") if path else ():
        abandoned.unlink(missing_ok=True)
    with disk.replacing(path) if path else tempfile.TemporaryFile() as file:
        yield Readings(recipe, file, path)


def _hash_of(recipe: Recipe) -> blake2b:
    return blake2b(to_json(recipe), digest_size=16)


def _name(recipe: blake2b, job: Job) -> bytes:
    digest = recipe.copy()
    digest.update(to_json(job))
    return digest.digest()


def _record(name: bytes, packed: bytes) -> bytes:
    return _HEADER.pack(name, len(packed), zlib.crc32(name + packed)) + packed


def _records(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The records up to the first that is not sound."""
    with suppress(OSError, struct.error), path.open("rb") as file:
        size = path.stat().st_size
        while True:
            name, length, checksum = _HEADER.unpack(file.read(_HEADER.size))
            if length > size or zlib.crc32(name + (packed := file.read(length))) != checksum:
                return
            yield name, packed
