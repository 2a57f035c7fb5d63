"""Rows, runs and stored pages, a screenful at a time. Read-only, for the live pages."""

from collections.abc import Iterator

from pipeline.model.record import Record
from pipeline.model.run import Run
from pipeline.store.db.database import Database
from pipeline.store.rows.row_dates import ACCEPTED_DATA, dated
from pipeline.store.rows.row_sets import IN_EDITION


class StoredRow(Record, frozen=True):
    """A row as it is stored, as a search decodes only those that may match."""

    key: str  # empty if it has none
    data_json: str
    valid: bool
    pending: bool
    stale: bool


class Stored(Record, frozen=True):
    snapshot: str
    content_type: str | None


def accepted_lines(db: Database, spec: str, skip: int = 0) -> Iterator[StoredRow]:
    """The current table in its own order. The rows skipped are only counted off in an index."""
    table = "accepted AS a INDEXED BY accepted_in_order"
    sql = f"""
        SELECT v.row_key, {ACCEPTED_DATA}, v.valid, v.pending, a.stale
        FROM {table} CROSS JOIN row_versions AS v ON v.id = a.version_id
        WHERE a.spec = :spec
        AND a.id >= (SELECT id FROM {table} WHERE spec = :spec ORDER BY id LIMIT 1 OFFSET :skip)
        ORDER BY a.id
        """
    return (StoredRow(*columns) for columns in db.execute(sql, {"spec": spec, "skip": skip}))


def run_lines(db: Database, run: Run, skip: int = 0) -> Iterator[StoredRow]:
    """A run's rows, valid or not, in the order of the index, which spares sorting them."""
    sql = f"""
        SELECT v.row_key, {dated(":edition")}, v.valid, v.pending, false
        FROM row_spans AS s INDEXED BY row_spans_by_edition
        CROSS JOIN row_versions AS v ON v.id = s.version_id
        WHERE {IN_EDITION} ORDER BY s.until, s.id LIMIT -1 OFFSET :skip
        """
    values = {"spec": run.spec, "edition": run.edition, "skip": skip}
    return (StoredRow(*columns) for columns in db.execute(sql, values))


def count_runs(db: Database, spec: str) -> int:
    return int(db.value("SELECT count(*) FROM runs WHERE spec = ?", (spec,)))


def some_runs(db: Database, spec: str, skip: int, limit: int) -> list[Run]:
    """Newest first."""
    sql = "SELECT * FROM runs WHERE spec = ? ORDER BY id DESC LIMIT ? OFFSET ?"
    return list(db.records(Run, sql, (spec, limit, skip)))


def stored_page(db: Database, run: Run, url: str) -> Stored | None:
    """The bytes that a run's rows of this URL came from."""
    snapshot = db.value(
        """
        SELECT p.snapshot FROM urls AS u JOIN page_spans AS p ON p.url_id = u.id
        WHERE u.url = :url AND p.spec = :spec AND p.since <= :edition AND p.until > :edition
        """,
        {"url": url, "spec": run.spec, "edition": run.edition},
    )
    if snapshot is None:
        return None
    content_type = db.value(
        """
        SELECT r.content_type FROM fetch_log AS f CROSS JOIN responses AS r ON r.id = f.response_id
        WHERE f.run_id = :crawl AND r.snapshot = :snapshot
        UNION ALL SELECT content_type FROM responses WHERE snapshot = :snapshot LIMIT 1
        """,
        {"crawl": run.crawl_id, "snapshot": snapshot},
    )
    return Stored(snapshot, content_type)


def check(db: Database) -> None:
    """Raises unless the tables that every page needs can be read. It takes no pass over them."""
    for table in ("specs", "runs", "row_versions", "accepted", "fetch_log", "plans"):
        db.value(f"SELECT * FROM {table} ORDER BY id DESC LIMIT 1")
