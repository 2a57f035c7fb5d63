"""Gathering one row's history, and the stored page that its values came from."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from pipeline.commands import changes
from pipeline.model.clock import from_stamp
from pipeline.model.crawl import Page
from pipeline.model.errors import NotFoundError, SnapshotError
from pipeline.model.row import Value
from pipeline.model.run import Run
from pipeline.parse.encoding import decode
from pipeline.parse.tabular.files import is_packed
from pipeline.report.charts import DataPoint
from pipeline.report.formats import moment
from pipeline.report.live_views import HistoryView, StoredView
from pipeline.report.views import first
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs
from pipeline.store.rows import browsing
from pipeline.store.rows.browsing import Stored
from pipeline.store.rows.history import RowVersion
from pipeline.store.workspace import Workspace

MAX_VERSIONS = 200
MAX_SHOWN_BYTES = 5_000_000


def history(workspace: Workspace, name: str, key: str) -> HistoryView:
    every = changes.of_key(workspace, name, key, accepted_only=False)
    latest = runs.get(workspace.db, every[-1].run)
    key_fields = specs.get(workspace.db, latest.spec_id).extract.key
    numbers = _numbers(every[-MAX_VERSIONS:])
    charted = {field: points for field, points in numbers.items() if field not in key_fields}
    return HistoryView(name, key, first(reversed(every), len(every), MAX_VERSIONS), charted)


def pages_of(workspace: Workspace, run: Run) -> Iterator[Page]:
    """Those that its crawl stored, for as long as their list is kept."""
    with suppress(SnapshotError):
        listed = crawls.pages(workspace.db, crawls.get(workspace.db, run.crawl_id))
        yield from (page for page in listed if page.snapshot and page.kind == "page")


def stored_page(workspace: Workspace, run: Run, url: str) -> StoredView:
    """SnapshotError if its bytes were pruned or are damaged."""
    fetched = (page for page in pages_of(workspace, run) if url in (page.url, page.address))
    others = (Stored(page.snapshot or "", page.content_type) for page in fetched)
    stored = browsing.stored_page(workspace.db, run, url) or next(others, None)
    if stored is None:
        raise NotFoundError(f"no row of run {run.id} came from that page")
    body = workspace.snapshots.get(stored.snapshot)
    shown = min(len(body), MAX_SHOWN_BYTES)
    text, _ = decode(body[:shown], stored.content_type)
    if is_packed(body):
        path, shown = workspace.snapshots.path(stored.snapshot), len(body)
        text = f"This is a file, not a page. To open it: zstd -d {shlex.quote(str(path))} -o FILE"
    return StoredView(run, url, stored.snapshot, stored.content_type, len(body), text, shown)


def _numbers(versions: Sequence[RowVersion]) -> dict[str, list[DataPoint]]:
    found: defaultdict[str, list[DataPoint]] = defaultdict(list)
    for seen in versions:
        values = seen.row.data if seen.row and seen.row.valid else {}
        for field, value in values.items():
            if (number := _plottable(value)) is not None:
                found[field] += (
                    DataPoint(from_stamp(at), number, f"{value} on {moment(at)}", seen.state)
                    for at in dict.fromkeys((seen.observed_at, seen.last_observed_at))
                )
    return found


def _plottable(value: Value) -> float | None:
    number = float(Decimal(value)) if type(value) in (int, Decimal) else math.nan
    return number if math.isfinite(number) else None
