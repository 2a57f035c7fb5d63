"""The samples on a run's page. They are taken once and kept, so a large run opens like a small."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeline.model.crawl import Page
from pipeline.model.delivery import Kind
from pipeline.model.errors import SnapshotError
from pipeline.model.record import Record, from_json, to_json
from pipeline.model.row import Change, FieldError, Row
from pipeline.model.run import Run
from pipeline.report.comparing import clip, row_change, text_difference
from pipeline.report.views import (
    MAX_LISTED,
    Excerpts,
    FirstFew,
    InvalidRow,
    Miss,
    Missed,
    Request,
    RowChange,
    first,
)
from pipeline.store.crawl import crawls, fetches
from pipeline.store.db import runs, specs
from pipeline.store.db.database import Database
from pipeline.store.files import disk
from pipeline.store.rows import accepted, excerpts, history, row_sets
from pipeline.store.workspace import Workspace

T = TypeVar("T")
K = TypeVar("K")

MAX_CHANGES = 10  # of each kind
MAX_ERRORS = 3  # of one row
MAX_SPEC_LINES = 120
_KINDS: tuple[Kind, ...] = ("added", "changed", "removed")


class _Kept(Record, frozen=True):
    run: Run
    excerpts: Excerpts


def of_run(workspace: Workspace, run: Run) -> Excerpts:
    return _kept(workspace, run) or _take(workspace.db, run)


def keep(workspace: Workspace, run: Run) -> None:
    """Store them in the run's folder, if it has one and has ended."""
    path = _path(workspace, run)
    if run.state != "running" and path.parent.is_dir() and not _kept(workspace, run):
        disk.write(path, to_json(_Kept(run, _take(workspace.db, run))))


def _path(workspace: Workspace, run: Run) -> Path:
    return workspace.artifacts(run.spec).run_folder(run.id) / "excerpts.json"


def _kept(workspace: Workspace, run: Run) -> Excerpts | None:
    with suppress(OSError, msgspec.DecodeError):
        kept = from_json(_path(workspace, run).read_bytes(), _Kept)
        return kept.excerpts if kept.run == run else None
    return None


def _take(db: Database, run: Run) -> Excerpts:
    statuses = excerpts.statuses(db, run.crawl_id)
    log = fetches.of_run(db, run.crawl_id)
    requests = (Request(f.url, f.status, f.bytes, f.error, f.robots_decision) for f in log)
    invalid = row_sets.invalid_rows(db, run, MAX_LISTED) if run.rows_invalid else []
    earlier_id = excerpts.earlier_spec_id(db, run)
    earlier = specs.get(db, earlier_id) if earlier_id else None
    difference = text_difference(earlier.text, specs.get(db, run.spec_id).text) if earlier else ()
    return Excerpts(
        requests=first(requests, sum(times for _, times in statuses)),
        statuses=tuple(statuses),
        missed=_missed(db, run),
        invalid=first(map(_invalid, invalid), run.rows_invalid),
        stale=first(accepted.stale(db, run.spec) if run == runs.baseline(db, run.spec) else ()),
        changes=_changes(db, run),
        earlier_version=earlier.version if earlier else None,
        spec_diff=first(difference, limit=MAX_SPEC_LINES),
    )


def _missed(db: Database, run: Run) -> dict[Miss, FirstFew[Missed]] | None:
    crawl = crawls.get(db, run.crawl_id)
    try:
        pages = excerpts.missed_pages(db, crawl) if crawl.manifest else ()
    except SnapshotError:
        return None
    return {
        miss: first((Missed(page.url, page.reason) for page in found.items), found.total)
        for miss, found in _grouped(pages, _miss, MAX_LISTED).items()
    }


def _miss(page: Page) -> Miss:
    return "media" if page.kind == "media" else page.outcome


def _invalid(row: Row) -> InvalidRow:
    errors = (FieldError(e.field, clip(e.message, 300), e.raw and clip(e.raw)) for e in row.errors)
    return InvalidRow(row.key, row.url, first(errors, len(row.errors), MAX_ERRORS))


def _changes(db: Database, run: Run) -> dict[Kind, FirstFew[RowChange]]:
    """What the run did to the table or, if it did nothing, how it differs from its baseline."""
    found: dict[Kind, FirstFew[Change]] = {}
    if run.applied:
        counts = accepted.count_changes(db, run)
        for kind in _KINDS:
            if total := getattr(counts, kind):
                found[kind] = first(accepted.changes(db, run, kind, MAX_CHANGES), total)
    elif run.edition is not None and run.state != "failed":
        baseline = runs.get(db, run.baseline_id) if run.baseline_id else None
        found = _grouped(history.difference(db, baseline, run), lambda c: c.change, MAX_CHANGES)
    listings = {kind: found.get(kind, FirstFew()) for kind in _KINDS}
    return {
        kind: first((row_change(c.key, c.old, c.new) for c in listing.items), listing.total)
        for kind, listing in listings.items()
    }


def _grouped(things: Iterable[T], key: Callable[[T], K], limit: int) -> dict[K, FirstFew[T]]:
    totals: Counter[K] = Counter()
    kept: defaultdict[K, list[T]] = defaultdict(list)
    for thing in things:
        group = key(thing)
        totals[group] += 1
        if totals[group] <= limit:
            kept[group].append(thing)
    return {group: FirstFew(tuple(kept[group]), total) for group, total in totals.items()}
