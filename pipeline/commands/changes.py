"""Change reports: between runs, for one key, and between past rows and today's spec."""

from collections.abc import Iterator
from contextlib import suppress

from pipeline.commands import preview
from pipeline.deliver import alerts
from pipeline.deliver.destination import resolve
from pipeline.extract.plan import PageJob
from pipeline.extract.shaping import Shaper
from pipeline.model.errors import NotFoundError, SnapshotError, WinnowError
from pipeline.model.record import Record, from_json, to_json
from pipeline.model.row import Change, Data
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.ledger import outbox
from pipeline.store.rows import accepted, history, row_sets
from pipeline.store.rows.history import RowVersion
from pipeline.store.workspace import Workspace


class Difference(Record, frozen=True):
    old: Run | None
    new: Run
    changes: list[Change]


class Revision(Record, frozen=True):
    """What today's spec would make of a past run's pages."""

    run: Run
    changes: list[Change] | None  # None: its pages are no longer stored


class PastAlert(Record, frozen=True):
    """What a sink's rule would have sent for a past run."""

    sink: str
    run: Run | None  # None: it would have sent nothing for any
    changes: int = 0
    message: str = ""


def diff(workspace: Workspace, first: int, second: int | None = None) -> Difference:
    """From the first run to the second or, given one run, what it did or would do."""
    db = workspace.db
    new = _with_rows(workspace, first if second is None else second)
    old_id = new.baseline_id if second is None else first
    old = _with_rows(workspace, old_id) if old_id is not None else None
    if old and old.spec != new.spec:
        raise WinnowError(f"run {old.id} is of {old.spec}, but run {new.id} is of {new.spec}")
    if second is None and new.applied:
        return Difference(old, new, sorted(accepted.changes(db, new), key=lambda c: c.key))
    return Difference(old, new, list(history.difference(db, old, new)))


def of_key(workspace: Workspace, name: str, key: str, *, accepted_only: bool) -> list[RowVersion]:
    if not runs.newest_first(workspace.db, name, limit=1):
        raise NotFoundError(f"no spec named {name!r} has run: `winnow runs` lists those that have")
    versions = history.of_key(workspace.db, name, key, accepted_only=accepted_only)
    if not versions:
        scope = "accepted run" if accepted_only else "run"
        raise NotFoundError(
            f"no {scope} of {name} has the key {key!r}. A key of several fields joins them with |"
        )
    return versions


def revisions(workspace: Workspace, spec: Spec) -> Iterator[Revision]:
    """For each accepted crawl, newest first, the rows that today's spec would change."""
    seen: set[int] = set()
    done: dict[tuple[str | None, int | None], list[Change] | None] = {}
    for run in runs.newest_first(workspace.db, spec.name):
        if run.state == "succeeded" and run.crawl_id not in seen:
            seen.add(run.crawl_id)
            same = (crawls.get(workspace.db, run.crawl_id).manifest, run.edition)
            if same not in done:
                done[same] = _revise(workspace, spec, run)
            yield Revision(run, done[same])


def past_alerts(workspace: Workspace, spec: Spec) -> Iterator[PastAlert]:
    """Each of today's alerts, on the changes that were accepted, newest first."""
    for sink in spec.by_sink():
        deliver = sink.deliver
        is_alert = bool(deliver.when or deliver.message)
        with suppress(WinnowError):  # its address need not be known yet
            is_alert = resolve(workspace, sink).alerts
        if not is_alert:
            continue
        rule, silent = alerts.AlertRule(sink), True
        for run in runs.newest_first(workspace.db, spec.name):
            if run.applied and (
                found := list(filter(rule.holds, _news(workspace, sink, run, rule)))
            ):
                silent = False
                yield PastAlert(deliver.shown, run, len(found), rule.message(found, len(found)))
        if silent:
            yield PastAlert(deliver.shown, None)


def _news(workspace: Workspace, spec: Spec, run: Run, rule: alerts.AlertRule) -> Iterator[Change]:
    """Computed fields get today's expressions, so that a rule on a new one can be tried."""
    news, shaper = alerts.News(workspace.db, run), Shaper(spec.extract)
    watched = spec.deliver.watched(spec.extract.columns)
    job = PageJob("", "", None, run.observed_at, is_detail=False)
    if news.since is None:
        return
    with outbox.opened(workspace.db, run) as box:
        box.take_changes(since=news.since)
        for n, old, _ in box.changed():
            box.set_old(n, old)
        for entry in box.entries(extras=rule.extras):
            if change := news.of(entry.as_change()):
                sides = (
                    data and shaper.shape(data, (), job).data for data in (change.old, change.new)
                )
                change = Change(change.change, change.key, *sides)
                if change.change != "changed" or watched.intersection(change.fields):
                    yield change


def _revise(workspace: Workspace, spec: Spec, run: Run) -> list[Change] | None:
    try:
        pages = list(crawls.pages(workspace.db, crawls.get(workspace.db, run.crawl_id)))
        before = {r.key: to_json(r.data) for r in row_sets.rows(workspace.db, run) if r.valid}
        changes = []
        for row in preview.extract(workspace, spec, pages):
            if row.valid and row.key is not None:
                text = before.pop(row.key, None)
                old = None if text is None else from_json(text, Data)
                change = Change("added" if old is None else "changed", row.key, old, row.data)
                changes += [change] if change.fields else []
    except SnapshotError:
        return None
    lost = (Change("removed", k or "", from_json(text, Data), None) for k, text in before.items())
    return [*changes, *lost]


def _with_rows(workspace: Workspace, run_id: int) -> Run:
    run = runs.get(workspace.db, run_id)
    if run.edition is None:
        raise NotFoundError(f"run {run.id} has no rows: {run.reason or 'it has no verdict yet'}")
    return run
