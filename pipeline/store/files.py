"""Writing a file so that a reader, or a crash, finds either the old one or the new one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial"


def aside(path: Path) -> Path:
    """A fresh hidden name beside `path`, which `sweep` recognises."""
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL}")


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends without an error.

    `durable` makes it survive a power cut too. Files that can be checked and made again skip that.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = aside(path)
    try:
        with partial.open("x+b") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    if durable:
        sync_folder(path.parent)


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def disk_time(folder: Path) -> int:
    """Now, in nanoseconds, by the clock that stamps the files there. It need not be ours."""
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    return folder.stat().st_mtime_ns


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sweep(folder: Path, *, deep: bool) -> None:
    """Delete what killed writers left in `folder`. The caller must be its only writer."""
    for partial in folder.glob(f"{'**/' if deep else ''}.*{PARTIAL}"):
        partial.unlink(missing_ok=True)
