"""How current the tables are that a comparison reads."""

from contextlib import suppress

from pipeline.model.clock import from_stamp
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.run import Run
from pipeline.model.spec import Compare, Schedule
from pipeline.stages.run import schedule, specs
from pipeline.store.db import runs
from pipeline.store.workspace import Workspace

# A price is stale once it is older than both, though no crawl failed: cron may have stopped.
FRESH_SECONDS, FRESH_SLOTS = 7 * 86400, 2


class ShopTable(Record, frozen=True):
    baseline: Run | None
    trouble: str | None  # why its last run was not accepted
    behind: bool  # because of that, it has missed a scheduled crawl
    fresh_seconds: float


def tables(workspace: Workspace, compare: Compare) -> dict[str, ShopTable]:
    return {name: _table(workspace, name) for name in compare.sources}


def _table(workspace: Workspace, name: str) -> ShopTable:
    baseline, last = runs.baseline(workspace.db, name), runs.last_verdict(workspace.db, name)
    when, trouble = Schedule(), None
    with suppress(WinnowError):  # its own task says what is wrong with it
        when = specs.load(workspace, name).schedule
    if baseline is None:
        return ShopTable(None, None, False, 0)
    if last and last.state != "succeeded":
        trouble = f"run {last.id} {'is quarantined' if last.quarantined else 'failed'}"
    seen = from_stamp(baseline.observed_at)
    behind = trouble is not None and schedule.next_slot(when, seen) <= workspace.clock.now()
    fresh = max(FRESH_SECONDS, FRESH_SLOTS * schedule.slot_length(when, seen))
    return ShopTable(baseline, trouble, behind, fresh)
