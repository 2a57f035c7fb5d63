"""When a crawl is due. Time is cut into slots, so that cron's jitter never skips one."""

# ruff: noqa: DTZ001, DTZ006 - slots follow the wall clock, whose zone only the C library knows

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count

from pipeline.model.clock import from_stamp
from pipeline.model.spec import Schedule, Spec
from pipeline.store.crawl import crawls
from pipeline.store.workspace import Workspace

FIRST_RETRY_SECONDS = 5 * 60
LONGEST_RETRY_SECONDS = 6 * 3600
# A clock that is set back by less than this was only being kept in step.
CLOCK_STEP_SECONDS = 60
_FIRST_MONDAY = datetime(1970, 1, 5)  # slots count from a Monday, so weekly ones start then


def next_slot(schedule: Schedule, moment: float) -> float:
    """When the slot after the one that holds `moment` starts, by the machine's time zone."""
    wall = datetime.fromtimestamp(moment)
    doubled = wall.replace(fold=1).timestamp() - wall.replace(fold=0).timestamp()
    return min(
        next(start for start in _starts(schedule, after) if start > moment)
        for after in {wall, wall - timedelta(seconds=doubled)}
    )


def slot_length(schedule: Schedule, moment: float) -> float:
    following = next_slot(schedule, moment)
    return schedule.period or next_slot(schedule, following) - following


def due_at(workspace: Workspace, spec: Spec, asked: str, *, patient: bool = True) -> float | None:
    """When the next crawl is due, for the pages with the digest `asked`. None means at once.

    A `patient` caller waits out the back-off after a failed crawl.
    """
    last = crawls.latest(workspace.db, spec.name)
    if last is None or last.asked != asked or last.result is None:
        return None
    started = from_stamp(last.started_at)
    now = workspace.clock.now()
    if last.fetched:
        return after_crawl(spec.schedule, started, now)
    if not patient or started > now + CLOCK_STEP_SECONDS:
        return None
    failures = sum(c.result is not None for c in crawls.since_last_fetched(workspace.db, spec.name))
    return started + _back_off(spec.schedule, failures, started)


def after_crawl(schedule: Schedule, started: float, now: float) -> float | None:
    """When a good crawl is due again. At once, if a clock that ran fast put it in a later slot."""
    if started > now + CLOCK_STEP_SECONDS and started >= next_slot(schedule, now):
        return None
    return next_slot(schedule, started)


def _back_off(schedule: Schedule, failures: int, moment: float) -> float:
    longest = min(max(slot_length(schedule, moment), 3600), LONGEST_RETRY_SECONDS)
    return float(min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 10), longest))


def _starts(schedule: Schedule, after: datetime) -> Iterator[float]:
    """Slots that start while the clocks change are treated as cron treats its jobs.

    One whose time is skipped starts at the change. One whose time comes twice starts once,
    unless the schedule is hourly or quicker.
    """
    quick = (schedule.period or 0) <= 3600
    if schedule.cron:
        quick = any(field.startswith("*") for field in schedule.cron.split()[:2])
    for wall in _wall_times(schedule, after):
        first, second = (wall.replace(fold=fold).timestamp() for fold in (0, 1))
        if first > second:
            around = range(int(second), int(first) + 1)
            yield around[bisect_left(around, wall, key=datetime.fromtimestamp)]
        else:
            yield from (first, second) if quick else (first,)


def _wall_times(schedule: Schedule, after: datetime) -> Iterator[datetime]:
    if schedule.period is None:
        from cronsim import CronSim

        return CronSim(schedule.cron or "", after)
    period = timedelta(seconds=schedule.period)
    return (_FIRST_MONDAY + n * period for n in count((after - _FIRST_MONDAY) // period + 1))
