"""When a crawl is due. Time is cut into slots, so that cron's jitter never skips one."""

import time
from datetime import datetime

from pipeline.model.clock import from_stamp
from pipeline.model.spec import Schedule, Spec
from pipeline.store.crawl import crawls
from pipeline.store.workspace import Workspace

FIRST_RETRY_SECONDS = 5 * 60
LONGEST_RETRY_SECONDS = 6 * 3600
_FIRST_MONDAY = 4 * 86400  # slots count from a Monday's midnight, so weekly ones start then


def next_slot(schedule: Schedule, moment: float) -> float:
    """When the slot after the one that holds `moment` starts, by the machine's time zone."""
    if schedule.period is None:
        return _next_by_cron(schedule.cron or "", moment)
    offset = time.localtime(moment).tm_gmtoff
    wait = schedule.period - (moment + offset - _FIRST_MONDAY) % schedule.period
    if schedule.period < 86400:
        return moment + wait
    # A slot of days ends at midnight, also where the clocks change before then.
    return moment + wait + offset - time.localtime(moment + wait).tm_gmtoff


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
    if started > workspace.clock.now() + 86400:  # the clock was wrong, and has been set back
        return None
    if last.fetched:
        return next_slot(spec.schedule, started)
    if not patient:
        return None
    failures = sum(c.result is not None for c in crawls.since_last_fetched(workspace.db, spec.name))
    return started + _back_off(spec.schedule, failures, started)


def _back_off(schedule: Schedule, failures: int, moment: float) -> float:
    longest = min(max(slot_length(schedule, moment), 3600), LONGEST_RETRY_SECONDS)
    return float(min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 10), longest))


def _next_by_cron(expression: str, moment: float) -> float:
    from cronsim import CronSim

    local = datetime.fromtimestamp(moment)  # noqa: DTZ006 - cron reads the wall clock
    return next(
        slot.timestamp() for slot in CronSim(expression, local) if slot.timestamp() > moment
    )
