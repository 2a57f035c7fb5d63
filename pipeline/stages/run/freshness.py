"""Rows that no crawl has confirmed for longer than the schedule and the ceilings explain."""

from math import ceil

from pipeline.model.clock import from_stamp, to_stamp
from pipeline.model.crawl import CrawlResult
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages.run import schedule
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.workspace import Workspace

# Rounds of the whole site. One shows a row to be missing, one removes it, and one is to spare.
ROUNDS = 3
_LEAST_CRAWLS = 2  # however long ago, one crawl's miss may be a bad day


def cutoff(workspace: Workspace, spec: Spec) -> Run | None:
    """The last run since which every row should have been confirmed or removed."""
    db, baseline = workspace.db, runs.baseline(workspace.db, spec.name)
    if baseline is None:
        return None
    result = crawls.get(db, baseline.crawl_id).result or CrawlResult()
    allowed = ROUNDS * (1 + ceil(result.pages_unreached / max(result.pages_fetched, 1)))
    now = from_stamp(baseline.observed_at)
    oldest = to_stamp(now - allowed * schedule.slot_length(spec.schedule, now))
    by_time = runs.applied_before(db, spec.name, _LEAST_CRAWLS, oldest)
    found = filter(None, (by_time, runs.applied_before(db, spec.name, allowed)))
    return max(found, key=lambda run: run.id, default=None)
