"""Snapshots that a process relies on before the database says so.

A crawl pins a snapshot, and only then looks whether it is there. Pruning reads the pins and
deletes under one lock. So either the pin saves the file, or the crawl finds it gone.
"""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.store.files.locks import FileLock

_LINE_BYTES = 65


class SnapshotPins:
    """Each process adds to a file of its own, which it keeps locked while it lives."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "claims"
        self._pins_lock = state / "locks" / "upkeep.claims.lock"
        self._watch_lock = state / "locks" / "upkeep.watch.lock"
        self._descriptors: dict[int, int] = {}
        self._opening = threading.Lock()

    def add(self, sha256: str) -> None:
        descriptor = self._own_file()
        with FileLock(self._pins_lock, shared=True):
            os.write(descriptor, f"{sha256:64.64}\n".encode())

    def close(self) -> None:
        if (descriptor := self._descriptors.pop(os.getpid(), None)) is not None:
            os.close(descriptor)

    @contextmanager
    def watching(self) -> Iterator["Watch"]:
        """Enter before reading the database: only what ended by then is sure to be found there."""
        with FileLock(self._watch_lock):
            self._sweep()
            yield Watch(self._folder, self._pins_lock)

    def _own_file(self) -> int:
        with self._opening:
            if os.getpid() not in self._descriptors:
                watch = FileLock(self._watch_lock)
                if watch.acquire():
                    try:
                        self._sweep()
                    finally:
                        watch.release()
                self._folder.mkdir(parents=True, exist_ok=True)
                with FileLock(self._pins_lock, shared=True):
                    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL
                    descriptor = os.open(self._folder / os.urandom(8).hex(), flags, 0o666)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                self._descriptors[os.getpid()] = descriptor
            return self._descriptors[os.getpid()]

    def _sweep(self) -> None:
        """Delete the files of processes that have ended."""
        with FileLock(self._pins_lock):
            for path in self._folder.glob("*"):
                with suppress(BlockingIOError), path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()


class Watch:
    def __init__(self, folder: Path, lock: Path) -> None:
        self._folder = folder
        self._lock = lock
        self._read: dict[Path, int] = {}
        self._pinned: set[str] = set()

    @contextmanager
    def frozen(self) -> Iterator[set[str]]:
        """All that is pinned. Nobody can add to it until the block ends, so keep that short."""
        with FileLock(self._lock):
            for path in self._folder.glob("*"):
                with path.open("rb") as file:
                    file.seek(self._read.get(path, 0))
                    # A full disk may have cut a line short, so each is read from its end.
                    self._pinned.update(line[-_LINE_BYTES:].decode().strip() for line in file)
                    self._read[path] = file.tell()
            yield self._pinned
