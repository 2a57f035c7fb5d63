"""Change reports: between runs, for one key, and between past rows and today's spec."""

from collections.abc import Iterator

from pipeline.commands import preview
from pipeline.model.errors import NotFoundError, SnapshotError, WinnowError
from pipeline.model.record import Record, from_json, to_json
from pipeline.model.row import Change, Data
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.rows import history, row_sets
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


def diff(workspace: Workspace, first: int, second: int | None = None) -> Difference:
    """From the first run to the second or, given one run, from its baseline to it."""
    db = workspace.db
    new = _with_rows(workspace, first if second is None else second)
    old_id = new.baseline_id if second is None else first
    old = _with_rows(workspace, old_id) if old_id is not None else None
    if old and old.spec != new.spec:
        raise WinnowError(f"run {old.id} is of {old.spec}, but run {new.id} is of {new.spec}")
    return Difference(old, new, list(history.difference(db, old, new)))


def of_key(workspace: Workspace, name: str, key: str, *, accepted_only: bool) -> list[RowVersion]:
    if not runs.newest_first(workspace.db, name, limit=1):
        raise NotFoundError(f"no spec named {name!r} has run: `winnow runs` lists those that have")
    sightings = history.of_key(workspace.db, name, key, accepted_only=accepted_only)
    if not sightings:
        scope = "accepted run" if accepted_only else "run"
        raise NotFoundError(
            f"no {scope} of {name} has the key {key!r}. A key of several fields joins them with |"
        )
    return sightings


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
