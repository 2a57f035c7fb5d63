"""Crawls and their manifests."""

from collections.abc import Iterator, Sequence

from pipeline.model.crawl import Crawl, CrawlResult, Page
from pipeline.model.errors import SnapshotError
from pipeline.model.record import from_json, to_json
from pipeline.model.run import Run
from pipeline.store.crawl import media
from pipeline.store.crawl.pages import remember_failures, remember_links
from pipeline.store.db.database import Database
from pipeline.store.files.snapshots import pack_lines, unpack_lines


def begin(db: Database, run: Run, asked: str) -> None:
    db.insert(
        "crawls", {"id": run.id, "spec": run.spec, "asked": asked, "started_at": run.started_at}
    )


def end(db: Database, run: Run, pages: Sequence[Page], result: CrawlResult) -> Crawl:
    sha256, packed = pack_lines(to_json(page) + b"\n" for page in pages)
    with db.write():
        before = latest(db, run.spec, fetched=True)
        db.insert("manifests", {"sha256": sha256, "body": packed}, replace=True)
        text, fetched = to_json(result).decode(), result.failure is None
        db.update("crawls", run.id, manifest=sha256, result_json=text, fetched=fetched)
        if fetched and (before is None or before.manifest != sha256):
            remember_links(db, run.spec, pages)
        if result.failure is None:
            remember_failures(db, run.spec, pages, run.started_at)
    return get(db, run.id)


def get(db: Database, crawl_id: int) -> Crawl:
    (crawl,) = _select(db, "id = ?", crawl_id)
    return crawl


def latest(db: Database, spec: str, *, fetched: bool = False) -> Crawl | None:
    """A spec's last crawl, or its last that succeeded in fetching."""
    found = _select(db, "spec = ? AND fetched >= ? ORDER BY id DESC LIMIT 1", spec, fetched)
    return found[0] if found else None


def since_last_fetched(db: Database, spec: str) -> list[Crawl]:
    """The crawls that failed or died after the last good one, oldest first."""
    good = latest(db, spec, fetched=True)
    return _select(db, "spec = ? AND id > ? ORDER BY id", spec, good.id if good else 0)


def manifest(db: Database, crawl: Crawl) -> Iterator[bytes]:
    """Its lines."""
    if crawl.manifest is None:
        raise SnapshotError(f"the crawl of run {crawl.id} never ended, so it has no list of pages")
    body = db.value("SELECT body FROM manifests WHERE sha256 = ?", (crawl.manifest,))
    if body is None:
        raise SnapshotError(
            f"the pages of run {crawl.id} were pruned (SNAPSHOT_RETENTION_DAYS), so they cannot "
            "be extracted again. Its rows are still there"
        )
    return unpack_lines(crawl.manifest, body)


def pages(db: Database, crawl: Crawl) -> Iterator[Page]:
    """The manifest, with the files as they stand now: one may have been downloaded since."""
    listed = (from_json(line, Page) for line in manifest(db, crawl))
    return media.with_current_paths(db, crawl.spec, listed)


def make_due(db: Database, crawl: Crawl) -> None:
    """Treat the crawl as one that asked for other pages, so that the next tick crawls again."""
    db.update("crawls", crawl.id, asked="")


def _select(db: Database, where: str, *parameters: object) -> list[Crawl]:
    sql = f"SELECT id, spec, asked, started_at, manifest, result_json FROM crawls WHERE {where}"
    return [
        Crawl(id_, spec, asked, at, sha256, from_json(result, CrawlResult) if result else None)
        for id_, spec, asked, at, sha256, result in db.execute(sql, parameters)
    ]
