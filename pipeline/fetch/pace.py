"""One request at a time to a host, at its pace and within its daily budget, across processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.fetch.ceilings import Ceilings
from pipeline.fetch.stops import StopError
from pipeline.model import wording
from pipeline.model.clock import to_stamp
from pipeline.store.crawl.traffic import Traffic, TrafficFile
from pipeline.store.workspace import Workspace

MAX_PAUSE_SECONDS = 7 * 86400
# A wait this short keeps the lock, so that those who share a host take turns.
_HOLD_SECONDS = 2
_OPEN_FILES = 32


@dataclass
class Slot:
    """What the holder of a host learns during its request."""

    received_at: float | None = None  # by `time.monotonic`: the latest that the host had it
    pause: float = 0


class Pacer:
    def __init__(self, workspace: Workspace, ceilings: Ceilings) -> None:
        self._workspace = workspace
        self._clock = workspace.clock
        self._ceilings = ceilings
        self._files: dict[str, TrafficFile] = {}

    @contextmanager
    def slot(self, host: str, gap: float) -> Iterator[Slot]:
        """Waits until a request may go, at least `gap` after the last, and holds the host."""
        file = self._file(host)
        while True:
            with file:
                traffic, wait = self._look(file, gap)
                if wait <= _HOLD_SECONDS:
                    if wait > 0:
                        self._clock.sleep(wait)
                    yield from self._hold(file, traffic.at(self._clock.now()), gap)
                    return
            self._clock.sleep(wait - _HOLD_SECONDS / 2)

    def sit_out_pause(self, host: str) -> bool:
        """Sleeps through a long Retry-After, and tells whether there was one."""
        file = self._file(host)
        if file.read().pause <= _HOLD_SECONDS:
            return False
        with file:
            _, wait = self._look(file, 0)
        self._clock.sleep(max(wait, 0))
        return True

    def close(self) -> None:
        while self._files:
            self._files.popitem()[1].close()

    def _look(self, file: TrafficFile, gap: float) -> tuple[Traffic, float]:
        found, now = file.read(), self._clock.now()
        traffic = found.at(now)
        if traffic.last != found.last:  # or each look would start the wait anew
            file.write(traffic)
        budget = self._workspace.settings.host_daily_requests
        if traffic.requests >= budget:
            reason = (
                f"today's budget of {wording.count(budget, 'request')} to {traffic.host} "
                "is spent (HOST_DAILY_REQUESTS)"
            )
            raise StopError("local", reason, "host_budget")
        resumes = traffic.last + traffic.pause
        if resumes > now and resumes - now >= self._ceilings.seconds_left:
            reason = (
                f"{traffic.host} asked us to wait until {to_stamp(resumes)} (Retry-After), "
                "which is past the run's time ceiling"
            )
            raise StopError("refused", reason, "time")
        wait = max(resumes, traffic.last + max(gap, traffic.gap)) - now
        self._ceilings.check_time(max(wait, 0))
        return traffic, wait

    def _hold(self, file: TrafficFile, traffic: Traffic, gap: float) -> Iterator[Slot]:
        traffic = replace(traffic, gap=gap, pause=0, requests=traffic.requests + 1)
        file.write(replace(traffic, unfinished=True))
        slot = Slot()
        try:
            yield slot
        finally:
            known = slot.received_at is not None and not slot.pause
            ago = time.monotonic() - (slot.received_at or 0) if known else 0
            pause = min(slot.pause, MAX_PAUSE_SECONDS)
            file.write(replace(traffic, last=self._clock.now() - ago, pause=pause))

    def _file(self, host: str) -> TrafficFile:
        if host not in self._files:
            if len(self._files) >= _OPEN_FILES:
                self.close()
            self._files[host] = TrafficFile(self._workspace.state, host)
        return self._files[host]
