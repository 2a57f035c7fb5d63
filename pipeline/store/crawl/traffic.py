"""Each host's recent traffic, in a small file whose lock is the right to send it a request.

It is not in the database, where a long transaction of another spec would hold up every crawl.
"""

import fcntl
import hashlib
import os
import re
from pathlib import Path

import msgspec

from pipeline.model.record import Record, from_json, to_json
from pipeline.store.files import disk

_FILE_BYTES = 1024
_DAY_SECONDS = 86400


class Traffic(Record, frozen=True):
    host: str
    last: float = 0  # when the host had our last request, at the latest
    gap: float = 0  # the pace of whoever sent that
    pause: float = 0  # how long after that the host asked to be left alone
    unfinished: bool = False  # found set, its sender was killed
    day: int = 0
    requests: int = 0  # on that day, in UTC

    def at(self, now: float) -> "Traffic":
        """As it stands now. After a kill or a clock set back, the last request counts as new."""
        today = int(now // _DAY_SECONDS)
        last = now if self.unfinished else min(self.last, now)
        requests = self.requests if self.day >= today else 0
        return Traffic(self.host, last, self.gap, self.pause, False, today, requests)


class TrafficFile:
    """Entering takes the lock. Two instances exclude each other, also in one process."""

    def __init__(self, state: Path, host: str) -> None:
        self._host = host
        readable = re.sub(r"[^a-z0-9.-]", "_", host)[:100]
        name = f"{readable}-{hashlib.sha256(host.encode()).hexdigest()[:8]}.json"
        self._descriptor = disk.create(state / "hosts" / name, os.O_RDWR)

    def read(self) -> Traffic:
        content = os.pread(self._descriptor, _FILE_BYTES, 0)
        return _parse(content) or Traffic(self._host, unfinished=bool(content))

    def write(self, traffic: Traffic) -> None:
        # One write of a fixed length: a kill cannot tear it, and a full disk cannot refuse it.
        os.pwrite(self._descriptor, to_json(traffic).ljust(_FILE_BYTES), 0)

    def close(self) -> None:
        os.close(self._descriptor)

    def __enter__(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def __exit__(self, *exception: object) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)


def every(state: Path) -> list[Traffic]:
    """Read without the locks, so that looking never waits for a crawl."""
    found = (_parse(path.read_bytes()) for path in state.glob("hosts/*.json"))
    return [traffic for traffic in found if traffic]


def _parse(content: bytes) -> Traffic | None:
    try:
        return from_json(content, Traffic)
    except (msgspec.DecodeError, UnicodeError):
        return None
