"""For `fetch.recheck`: how each page was when it was last asked for, and who took it unasked."""

from collections.abc import Iterable, Mapping

from msgspec.structs import asdict

from pipeline.model.record import Record
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows.row_sets import IN_EDITION, OPEN


class LastAsked(Record, frozen=True, gc=False):
    page: str  # its identity
    signals: str  # a digest of each `lastmod` or listing row that it had by then
    asked_at: str
    crawl_id: int  # the crawl that brought its values
    address: str
    snapshot: str | None  # None: it was gone
    content_type: str | None
    first_seen: str | None
    no_row_since: str | None = None
    unannounced: bool = False  # it had changed, and its signals had not


def seen_at(run: str, row: str) -> str:
    """SQL for when the oldest page of a row in that run had last been asked for."""
    return f"""coalesce((
        SELECT k.asked_at FROM kept_pages AS k
        WHERE k.spec = {run}.spec AND k.url_id = coalesce({row}.detail_url_id, {row}.url_id)
        AND k.until > {run}.crawl_id AND k.since <= {run}.crawl_id), {run}.observed_at)"""


def last_asked(db: Database, spec: str) -> dict[str, LastAsked]:
    found = db.records(LastAsked, "SELECT * FROM last_asked WHERE spec = ?", (spec,))
    return {record.page: record for record in found}


def accepted_crawls(db: Database, spec: str) -> set[int]:
    sql = "SELECT crawl_id FROM runs WHERE spec = ? AND applied"
    return {crawl_id for (crawl_id,) in db.execute(sql, (spec,))}


def in_doubt(db: Database, spec: str) -> set[str]:
    """The pages of the accepted rows that wait to be removed, or were last found invalid."""
    sql = f"""
        SELECT url FROM accepted AS a JOIN urls ON urls.id = coalesce(detail_url_id, url_id)
        WHERE spec = :spec AND confirmed_run NOT NULL AND (missing_since NOT NULL OR EXISTS (
            SELECT 1 FROM row_versions AS v
            CROSS JOIN row_spans AS s INDEXED BY row_spans_by_version ON s.version_id = v.id
            WHERE v.spec = :spec AND v.row_key = a.row_key AND NOT v.pending AND {IN_EDITION}))
        """
    baseline = runs.baseline(db, spec)
    values = {"spec": spec, "edition": baseline and baseline.edition}
    return {url for (url,) in db.execute(sql, values)}


def update(db: Database, spec: str, asked: Iterable[LastAsked], dropped: Iterable[str]) -> None:
    with db.write():
        sql = "DELETE FROM last_asked WHERE spec = ? AND page = ?"
        db.execute_many(sql, ((spec, page) for page in dropped))
        if rows := [{"spec": spec, **asdict(record)} for record in asked]:
            db.insert("last_asked", *rows, replace=True)


def forget(db: Database, spec: str, crawl_id: int) -> None:
    """For a crawl without `recheck`, whose pages are newer than any on record."""
    db.execute("DELETE FROM last_asked WHERE spec = ?", (spec,))
    record_kept(db, spec, crawl_id, {})


def record_kept(db: Database, spec: str, crawl_id: int, kept: Mapping[str, str]) -> None:
    """`kept` has the address of each page that the crawl took unasked, with its `asked_at`.

    A span holds for the crawls from `since` to before `until`, so a page that stays writes nothing.
    """
    sql = """
        SELECT url, asked_at FROM kept_pages JOIN urls ON id = url_id WHERE spec = ? AND until = ?
        """
    before, now = set(db.execute(sql, (spec, OPEN))), set(kept.items())
    url_id = "(SELECT id FROM urls WHERE url = ?)"
    with db.write():
        db.execute_many(
            f"UPDATE kept_pages SET until = ? WHERE spec = ? AND url_id = {url_id} AND until = ?",
            ((crawl_id, spec, url, OPEN) for url, _ in before - now),
        )
        db.execute_many(
            "INSERT INTO kept_pages (spec, url_id, asked_at, since, until)"
            f" VALUES (?, {url_id}, ?, ?, ?)",
            ((spec, url, at, crawl_id, OPEN) for url, at in sorted(now - before)),
        )
