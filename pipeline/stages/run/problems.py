"""What is amiss in a workspace. `winnow status` lists it, and NOTIFY_URL is told of it."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pipeline.model.clock import from_stamp, to_stamp
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.model.wording import count, printable, size, span
from pipeline.stages.run import freshness, locking
from pipeline.store.crawl import crawls, hosts, pages, sites
from pipeline.store.db import runs, stage_errors
from pipeline.store.files import usage
from pipeline.store.rows import absence
from pipeline.store.workspace import Workspace

ROBOTS_NEWS_SECONDS = 7 * 86400
FAILING_CRAWLS = 3  # in a row: fewer may be a bad night
AFTER_CRAWL_SECONDS = 3600  # extracting, judging and delivering a million rows takes minutes
LOW_SPACE_BYTES = 200_000_000
LOW_SPACE_SHARE = 0.05
SNAPSHOTS = "snapshots"  # a name that no spec may have

Kind = Literal[
    "broken",
    "failure",
    "quarantine",
    "trouble",
    "undelivered",
    "overdue",
    "unconfirmed",
    "failing",
    "refusal",
    "disk",
    "space",
    "truncation",
    "robots",
    "files",
    "kept",
    "warning",
]


class HealthProblem(Record, frozen=True):
    kind: Kind
    subject: str  # a spec, a host, an origin, "snapshots" or "disk"
    message: str
    run_id: int | None = None
    since: str | None = None

    @property
    def needs_person(self) -> bool:
        return self.kind not in ("truncation", "robots", "files", "kept", "warning")

    def __str__(self) -> str:
        return f"{self.subject}: {self.message}"


def of_spec(workspace: Workspace, name: str, spec: Spec | WinnowError) -> Iterator[HealthProblem]:
    if isinstance(spec, WinnowError):
        yield HealthProblem("broken", name, f"the spec broke: {spec}")
    run = runs.last_verdict(workspace.db, name)
    if death := died(workspace, name):
        yield death
    elif run and run.state == "failed":
        yield HealthProblem(
            "failure", name, f"run {run.id} failed: {run.reason}", run.id, run.started_at
        )
    elif run and run.state == "quarantined":
        message = f"run {run.id} is quarantined: {run.reason} See `winnow show {run.id}`"
        yield HealthProblem("quarantine", name, message, run.id, run.started_at)
    yield from _stage_errors(workspace, name)
    if isinstance(spec, Spec):
        yield from _hung(workspace, spec)
    if isinstance(spec, Spec) and spec.enabled:
        yield from _left_behind(workspace, spec)
    crawl = crawls.latest(workspace.db, name, fetched=True)
    if crawl and crawl.result and crawl.result.truncated:
        message = f"run {crawl.id} was truncated by the ceiling on {crawl.result.truncated}"
        yield HealthProblem("truncation", name, message, crawl.id, crawl.started_at)
    for warning in crawl.result.warnings if crawl and crawl.result else ():
        yield HealthProblem("warning", name, warning)


def of_hosts(workspace: Workspace) -> Iterator[HealthProblem]:
    for refusal in hosts.refusals(workspace.db):
        message = (
            f"the site refused us ({refusal.reason}), and gets no request until "
            f"`winnow unblock {refusal.host}`"
        )
        yield HealthProblem("refusal", refusal.host, message, since=refusal.since)
    recent = workspace.clock.now() - ROBOTS_NEWS_SECONDS
    for site in sites.every(workspace.db):
        if site.robots_changed_at and from_stamp(site.robots_changed_at) > recent:
            message = f"robots.txt changed at {site.robots_changed_at}, and its new rules apply"
            yield HealthProblem("robots", site.origin, message, since=site.robots_changed_at)


def of_disk(workspace: Workspace) -> Iterator[HealthProblem]:
    yield from _stage_errors(workspace, SNAPSHOTS)
    used = usage.of_snapshots(workspace)
    if used.bytes > used.alert_bytes:
        message = (
            f"disk alert: they take {size(used.bytes)}, and SNAPSHOT_ALERT_BYTES is "
            f"{size(used.alert_bytes)}. Raise that, or lower SNAPSHOT_RETENTION_DAYS and run "
            "`winnow prune`"
        )
        yield HealthProblem("disk", SNAPSHOTS, message)
    yield from _low_space(workspace)


def died(workspace: Workspace, name: str) -> HealthProblem | None:
    """A run whose process is gone, before the next invocation has marked it as failed."""
    at_work = [(run_id, step) for run_id, step in runs.running(workspace.db, name) if step]
    if not at_work or locking.is_held(workspace, name):
        return None
    run_id, step = at_work[-1]
    if (run_id, step) not in runs.running(workspace.db, name):  # it ended while we looked
        return None
    message = f"run {run_id} failed: it was interrupted in {step}. The next `doit` goes on"
    return HealthProblem("failure", name, message, run_id)


def _hung(workspace: Workspace, spec: Spec) -> Iterator[HealthProblem]:
    """A process that hangs makes every tick skip the spec, and succeed."""
    now, ceiling = workspace.clock.now(), spec.fetch.limits.seconds
    allowed = (ceiling or workspace.settings.run_max_seconds) + AFTER_CRAWL_SECONDS
    turns = 1 + len(spec.compare.sources) if spec.compare else 1  # it waits for its shops
    if since := locking.held_since(workspace, spec.name, now - allowed * turns):
        message = (
            f"overdue: one process has held it for {span(now - since)}, so no other can run it. "
            "If that hangs, end it: nothing is lost"
        )
        yield HealthProblem("overdue", spec.name, message, since=to_stamp(since))


def _left_behind(workspace: Workspace, spec: Spec) -> Iterator[HealthProblem]:
    """What runs that succeed do not show: parts of the table that are no longer current."""
    db, name = workspace.db, spec.name
    cutoff = freshness.cutoff(workspace, spec) if absence.any_unconfirmed(db, name) else None
    if found := cutoff and absence.unconfirmed(db, name, cutoff.id):
        message = (
            f"{count(found.rows, 'row')} not confirmed lately, the oldest since {found.since[:10]} "
            f"at {printable(found.url, 200)}. `winnow show` of the last run says why. "
            f"If they have left the site: `winnow expire {name}`"
        )
        yield HealthProblem("unconfirmed", name, message, since=found.since)
    if failing := [page for page in pages.failing(db, name) if page.crawls >= FAILING_CRAWLS]:
        first = failing[0]
        message = (
            f"{count(len(failing), 'page keeps', 'pages keep')} failing, such as "
            f"{printable(first.url, 200)} in {first.crawls} crawls in a row: {first.reason}"
        )
        yield HealthProblem("failing", name, message, since=first.since)


def _low_space(workspace: Workspace) -> Iterator[HealthProblem]:
    """A full disk cannot record the failures that it causes, so it is a problem of its own."""
    snapshots = workspace.path(workspace.settings.snapshot_dir)
    for folder in filter(Path.is_dir, (workspace.root, workspace.db.path.parent, snapshots)):
        disk = shutil.disk_usage(folder)
        if disk.free < min(LOW_SPACE_BYTES, disk.total * LOW_SPACE_SHARE):
            yield HealthProblem(
                "space", "disk", f"only {size(disk.free)} left for {folder}: make room"
            )
            return


def _stage_errors(workspace: Workspace, subject: str) -> Iterator[HealthProblem]:
    for error in stage_errors.of_spec(workspace.db, subject):
        message = f"{error.stage} failed: {error.message}"
        yield HealthProblem("trouble", subject, message, since=error.since)
