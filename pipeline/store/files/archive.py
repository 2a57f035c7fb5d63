"""A backup file: a ZIP archive whose comment ends with the SHA-256 of all that precedes it."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pipeline.model.errors import StoreError
from pipeline.store.files import disk

FORMAT = 1
DATABASE = "pipeline.db"
SNAPSHOT = re.compile(r"snapshots/([0-9a-f]{2})/(?P<sha256>\1[0-9a-f]{62})\.zst")
FILES = "files/"

_SEAL = re.compile(
    rb"winnow backup (?P<format>\d{1,4}) (?:since (?P<origin>[!-~]+) )?"
    rb"sha256 (?P<sha256>[0-9a-f]{64})\Z"
)
_SEAL_BYTES = 256
_DIGITS = 64
_BLOCK_BYTES = 1 << 20


def snapshot_name(sha256: str) -> str:
    return f"snapshots/{sha256[:2]}/{sha256}.zst"


def origin(path: Path) -> str | None:
    """When the backup's first run started: empty if it has none, and None if it is no backup."""
    with path.open("rb") as file:
        seal = _seal(file)
    return (seal["origin"] or b"").decode() if seal else None


@contextmanager
def writing(path: Path, origin: str = "") -> Iterator[ZipFile]:
    since = f"since {origin} " if origin else ""
    with disk.replacing(path, durable=True) as file:
        os.fchmod(file.fileno(), 0o600)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.comment = f"winnow backup {FORMAT} {since}sha256 {'0' * _DIGITS}".encode()
            yield archive
        file.write(_digest(file))


@contextmanager
def reading(path: Path) -> Iterator[ZipFile]:
    """The archive, once every byte of it is known to be as it was written."""
    with path.open("rb") as file:
        seal = _seal(file)
        if seal is None:
            raise StoreError(f"{path} is not a Winnow backup, or it was cut short")
        if int(seal["format"]) > FORMAT:
            raise StoreError(f"{path} was made by a newer Winnow: upgrade this one")
        if _digest(file) != seal["sha256"]:
            raise StoreError(f"{path} is damaged: it does not match its checksum. Use another")
        try:
            with ZipFile(file) as archive:
                yield archive
        except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise StoreError(f"{path} is damaged: {error}. Use another") from None


def _seal(file: BinaryIO) -> re.Match[bytes] | None:
    file.seek(max(file.seek(0, os.SEEK_END) - _SEAL_BYTES, 0))
    return _SEAL.search(file.read())


def _digest(file: BinaryIO) -> bytes:
    """Leaves the file's position where the digest belongs."""
    digest, left = hashlib.sha256(), file.seek(0, os.SEEK_END) - _DIGITS
    file.seek(0)
    while block := file.read(min(left, _BLOCK_BYTES)):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()
