"""How much one run may ask for."""

import time

from pipeline.fetch.stops import StopError
from pipeline.model import wording
from pipeline.model.settings import Settings
from pipeline.model.spec import Limits


class Ceilings:
    def __init__(self, settings: Settings, limits: Limits) -> None:
        self.requests = 0
        self.bytes = 0
        self._max_requests = limits.requests or settings.run_max_requests
        self._max_bytes = limits.bytes or settings.run_max_bytes
        self._max_seconds = limits.seconds or settings.run_max_seconds
        self._end = time.monotonic() + self._max_seconds

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        """Raises StopError unless there is room for another request."""
        if self.requests >= self._max_requests:
            size = wording.count(self._max_requests, "request")
            raise _reached("requests", size, "RUN_MAX_REQUESTS")
        if self.bytes >= self._max_bytes:
            raise _reached("bytes", wording.size(self._max_bytes), "RUN_MAX_BYTES")
        self.check_time()

    def check_time(self, wait: float = 0) -> None:
        if wait >= self.seconds_left:
            raise _reached("time", f"{self._max_seconds:g} s", "RUN_MAX_SECONDS")


def _reached(name: str, size: str, setting: str) -> StopError:
    reason = f"the ceiling of {size} was reached (fetch.limits.{name}, or {setting})"
    return StopError("spec", reason, name)
