"""Locks between processes. The kernel drops them with their holder, so none is ever stale."""

import fcntl
import os
from pathlib import Path
from typing import Self

from pipeline.store.files import disk


class FileLock:
    """An flock on a file of its own. Two instances exclude each other, also in one process."""

    def __init__(self, path: Path, *, shared: bool = False) -> None:
        self.path = path
        self._mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        self._descriptor: int | None = None

    def acquire(self, *, wait: bool = False) -> bool:
        descriptor = disk.create(self.path, os.O_RDWR)
        try:
            fcntl.flock(descriptor, self._mode | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        self.acquire(wait=True)
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
