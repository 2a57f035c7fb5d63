"""Which snapshots the database needs, and the record of crawls that no longer have theirs."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from pipeline.model.errors import SnapshotError
from pipeline.model.record import to_json
from pipeline.store.db.database import Database
from pipeline.store.files.snapshots import unpack_lines

_IN_MANIFEST = re.compile(rb'"snapshot":"([0-9a-f]{64})"')
_KEPT = "SELECT id FROM crawls WHERE id NOT IN pruned AND id NOT IN dropping"
_PRUNED = "WITH pruned AS (SELECT crawl_id FROM pruned_crawls), "
_PRUNED += "dropping AS (SELECT value FROM json_each(:dropping))"


def expired(db: Database, cutoff: str) -> list[int]:
    """The crawls that were last used before `cutoff`, and that no verdict or open plan needs."""
    return [crawl_id for (crawl_id,) in db.execute(_EXPIRED, {"cutoff": cutoff})]


def mark_pruned(db: Database, crawl_ids: Iterable[int], now: str) -> None:
    with db.write(durable=True):
        db.insert(
            "pruned_crawls", *({"crawl_id": n, "pruned_at": now} for n in crawl_ids), replace=True
        )


def drop_manifests(db: Database) -> None:
    """Once these are gone no pruned crawl can be extracted, unless a kept one equals it."""
    with db.write(durable=True):
        db.execute(
            """
            DELETE FROM manifests WHERE sha256 NOT IN (
                SELECT manifest FROM crawls
                WHERE manifest NOT NULL AND id NOT IN (SELECT crawl_id FROM pruned_crawls))
            """
        )


def expect_again(db: Database, stored: Iterable[str]) -> None:
    """A snapshot that was written off and has been fetched since counts as lost if it goes."""
    if db.value("SELECT 1 FROM written_off LIMIT 1"):
        db.execute_many("DELETE FROM written_off WHERE sha256 = ?", zip(stored))


def in_manifest(db: Database, sha256: str) -> set[str]:
    """The snapshots that a manifest lists. SnapshotError if it is missing or damaged."""
    packed = db.value("SELECT body FROM manifests WHERE sha256 = ?", (sha256,)) or b""
    found = map(_IN_MANIFEST.search, unpack_lines(sha256, packed))
    return {name[1].decode() for name in found if name}


@contextmanager
def needs(
    db: Database, dropping: Collection[int] = (), cutoff: float | None = None
) -> Iterator[None]:
    """Fills the table `needed` with the snapshots that must stay when `dropping` is pruned.

    With a `cutoff`, so do those that were fetched since then outside of any run.
    """
    values = {"dropping": to_json(list(dropping)).decode(), "since": cutoff and cutoff * 1000}
    with db.scratch("needed", "(sha256 TEXT PRIMARY KEY NOT NULL) WITHOUT ROWID"):
        with db.read():
            for source in _SOURCES:
                db.execute(f"{_PRUNED} INSERT OR IGNORE INTO needed {source}", values)
            sql = f"{_PRUNED} SELECT DISTINCT manifest FROM crawls WHERE id IN ({_KEPT})"
            before: set[str] = set()
            for (manifest,) in db.execute(f"{sql} AND manifest NOT NULL", values).fetchall():
                with suppress(SnapshotError):  # `winnow fsck` tells of that
                    listed = in_manifest(db, manifest)
                    db.execute_many("INSERT OR IGNORE INTO needed VALUES (?)", zip(listed - before))
                    before = listed
        yield


def is_needed(db: Database, sha256: str) -> bool:
    return db.value("SELECT 1 FROM needed WHERE sha256 = ?", (sha256,)) is not None


def promised(db: Database) -> Iterator[str]:
    """Those of `needed` that were never written off."""
    sql = "SELECT sha256 FROM needed WHERE sha256 NOT IN (SELECT sha256 FROM written_off)"
    return (sha256 for (sha256,) in db.execute(sql))


def ever_fetched(db: Database, snapshots: Collection[str]) -> dict[str, str]:
    """A URL for each of these snapshots that the fetch log knows."""
    sql = """
        SELECT snapshot, (SELECT url FROM urls WHERE id = url_id) FROM responses
        WHERE snapshot IN (SELECT value FROM json_each(?)) GROUP BY snapshot
        """
    return dict(db.execute(sql, (to_json(list(snapshots)).decode(),))) if snapshots else {}


def pruned_runs(db: Database, spec: str, dropping: Collection[int]) -> set[int]:
    """The spec's runs whose crawl is pruned, or is about to be."""
    sql = f"{_PRUNED} SELECT id FROM runs WHERE spec = :spec AND crawl_id NOT IN ({_KEPT})"
    values = {"spec": spec, "dropping": to_json(list(dropping)).decode()}
    return {run_id for (run_id,) in db.execute(sql, values)}


def count_pruned(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM pruned_crawls"))


def write_off(db: Database, snapshots: Iterable[str]) -> None:
    db.insert("written_off", *({"sha256": name} for name in snapshots))


_EXPIRED = """
    WITH baselines AS MATERIALIZED (
        SELECT spec, max(id) AS id, crawl_id FROM runs WHERE applied GROUP BY spec
    )
    SELECT id FROM crawls WHERE id NOT IN (SELECT crawl_id FROM pruned_crawls)
    EXCEPT SELECT crawl_id FROM runs
        WHERE state = 'running' OR coalesce(finished_at, started_at) >= :cutoff
    EXCEPT SELECT crawl_id FROM baselines
    EXCEPT SELECT max(id) FROM crawls GROUP BY spec, fetched
        HAVING fetched OR max(id) = (SELECT max(id) FROM crawls AS c WHERE c.spec = crawls.spec)
    EXCEPT SELECT r.crawl_id FROM runs AS r LEFT JOIN baselines AS b USING (spec)
        WHERE r.state = 'quarantined' AND (b.id IS NULL OR (r.crawl_id, r.id) > (b.crawl_id, b.id))
    EXCEPT SELECT crawl_id FROM runs WHERE id IN (SELECT run_id FROM plans WHERE NOT finished)
"""

_GOOD = "error IS NULL AND (status BETWEEN 200 AND 299 OR status = 304)"
_EVIDENCE = """
    SELECT (
        SELECT snapshot FROM page_spans AS p
        WHERE p.spec = e.spec AND p.url_id = e.url_id AND p.until > (
            SELECT edition FROM runs WHERE id = coalesce(e.confirmed_run,
                (SELECT max(id) FROM runs WHERE spec = e.spec AND applied)))
        ORDER BY p.until LIMIT 1)
    FROM (SELECT DISTINCT spec, {} AS url_id, confirmed_run FROM accepted) AS e
"""
_SOURCES = (
    f"""
    SELECT snapshot FROM responses WHERE id IN (
        SELECT response_id FROM fetch_log WHERE run_id IN ({_KEPT})
        UNION ALL
        SELECT response_id FROM fetch_log WHERE run_id IS NULL AND requested_ms >= :since)
    """,
    "SELECT snapshot FROM responses WHERE id IN (SELECT settled_id FROM latest_responses)",
    # A URL that is gone or has moved keeps the last page that it gave.
    f"""
    SELECT snapshot FROM (
        SELECT snapshot, max(id) FROM responses WHERE {_GOOD} AND url_id IN (
            SELECT l.url_id FROM latest_responses AS l WHERE NOT EXISTS (
                SELECT 1 FROM responses WHERE id = l.settled_id AND {_GOOD}))
        GROUP BY url_id)
    """,
    "SELECT robots_body_sha256 FROM sites",
    "SELECT snapshot FROM renderings",
    _EVIDENCE.format("url_id"),
    _EVIDENCE.format("detail_url_id"),
)
