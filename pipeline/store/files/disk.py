"""Writing a file so that a reader, or a crash, finds either the old one or the new one."""

import fcntl
import glob
import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial"


def aside(path: Path) -> Path:
    """A fresh hidden name beside `path`, which `sweep` recognises."""
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL}")


def create(path: Path, flags: int) -> int:
    """A descriptor for the file, which is made if it is missing, and so is its folder."""
    try:
        return os.open(path, flags | os.O_CREAT, 0o666)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags | os.O_CREAT, 0o666)


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends without an error.

    `durable` makes it survive a power cut too. Files that can be checked and made again skip that.
    """
    partial = aside(path)
    try:
        with open(create(partial, os.O_RDWR | os.O_EXCL), "r+b") as file:
            yield file
            if durable:
                file.flush()
                sync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        if isinstance(error, OSError) and str(error.filename) == str(partial):
            error.filename = path  # the name that the user knows
        partial.unlink(missing_ok=True)
        raise
    if durable:
        sync_folder(path.parent)


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target, durable=True) as file:
        shutil.copyfileobj(original, file)


def sync(descriptor: int) -> None:
    """Wait until the file is on the disk. On macOS, fsync leaves it in the drive's cache."""
    if command := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):  # network file systems lack it
            fcntl.fcntl(descriptor, command)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def disk_time(folder: Path) -> int:
    """Now, in nanoseconds, by the clock that stamps the files there. It need not be ours."""
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    return folder.stat().st_mtime_ns


def signature(path: Path | str) -> str | None:
    """Changes whenever the file is written or replaced. None if no file is there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - an idle `doit` makes a thousand of these
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def names_in(folder: Path) -> list[str]:
    """Empty if there is no such folder."""
    try:
        return os.listdir(folder)  # noqa: PTH208 - far quicker than a Path for each
    except (FileNotFoundError, NotADirectoryError):
        return []


def within(folder: Path, path: Path) -> str:
    """The path from the folder on, if it lies inside. `Path.relative_to` takes far longer."""
    return str(path).removeprefix(f"{str(folder).rstrip('/')}/")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def leftovers(path: Path) -> Iterator[Path]:
    """What killed writers of `path` left beside it."""
    return path.parent.glob(f".{glob.escape(path.name)}.*{PARTIAL}")


def sweep(folder: Path, *, deep: bool) -> None:
    """Delete what killed writers left in `folder`. The caller must be its only writer."""
    for below in folder.glob("**/") if deep else [folder]:
        for name in names_in(below):
            if name.startswith(".") and name.endswith(PARTIAL):
                (below / name).unlink(missing_ok=True)
