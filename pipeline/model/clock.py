"""Time as Winnow writes it down: UTC, ISO 8601, fixed width, so that text order is time order."""

import time
from datetime import UTC, datetime


class Clock:
    """The wall clock. It is passed in wherever time matters, so that a test can replace it."""

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def stamp(self) -> str:
        return to_stamp(self.now())


def to_stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def from_stamp(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()
