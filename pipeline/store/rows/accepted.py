"""The current table of a spec, which sinks mirror, and the log of its changes."""

from collections.abc import Iterator
from typing import Any

from pipeline.model.delivery import Kind
from pipeline.model.record import Record, from_json
from pipeline.model.row import Change, Data, Row
from pipeline.model.run import Run, Stale
from pipeline.store.crawl import rechecks
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows import row_sets

_OF_KIND: dict[Kind, str] = {
    "added": "old_version IS NULL",
    "changed": "old_version IS NOT NULL AND new_version IS NOT NULL",
    "removed": "new_version IS NULL",
}


class ChangeCounts(Record, frozen=True):
    added: int
    changed: int
    removed: int


def rows(
    db: Database, spec: str, *, missing: bool = True, confirmed_by: int | None = None
) -> Iterator[Row]:
    """Each key as last accepted, with the page that last confirmed it.

    Without `missing`, not those that a crawl has since failed to find where they were.
    With `confirmed_by`, only those that this run was the last to confirm.
    """
    return map(row_sets.to_row, _select(db, spec, missing, confirmed_by))


def lines(db: Database, spec: str) -> Iterator[bytes]:
    """`rows`, as lines of JSON."""
    return map(row_sets.to_line, _select(db, spec, True, None))


def _select(
    db: Database, spec: str, missing: bool, confirmed_by: int | None
) -> Iterator[tuple[Any, ...]]:
    baseline = runs.baseline(db, spec)
    edition = "coalesce((SELECT edition FROM runs WHERE id = a.confirmed_run), :edition)"
    return db.execute(
        f"""
        SELECT {row_sets.row_columns("a", edition)}
        FROM accepted AS a INDEXED BY accepted_in_order
        JOIN row_versions AS v ON v.id = a.version_id
        WHERE a.spec = :spec AND (:missing OR a.missing_since IS NULL)
        AND (:run IS NULL OR coalesce(a.confirmed_run, :baseline) = :run) ORDER BY a.id
        """,
        {
            "spec": spec,
            "edition": baseline and baseline.edition,
            "missing": missing,
            "baseline": baseline and baseline.id,
            "run": confirmed_by,
        },
    )


def confirming_runs(db: Database, spec: str) -> list[int]:
    """Each run that was the last to confirm some key."""
    baseline = runs.baseline(db, spec)
    sql = "SELECT DISTINCT coalesce(confirmed_run, ?) FROM accepted WHERE spec = ? ORDER BY 1"
    return [run_id for (run_id,) in db.execute(sql, (baseline and baseline.id, spec))]


def seen_at(db: Database, spec: str) -> Iterator[tuple[str, str]]:
    """Each key, in the order of `rows`, with when the last crawl that confirmed it started."""
    baseline = runs.baseline(db, spec)
    sql = f"""
        SELECT a.row_key, {rechecks.seen_at("r", "a")}
        FROM accepted AS a INDEXED BY accepted_in_order
        JOIN runs AS r ON r.id = coalesce(a.confirmed_run, ?) WHERE a.spec = ? ORDER BY a.id
        """
    return db.execute(sql, (baseline and baseline.id, spec))


def size(db: Database, spec: str) -> int:
    return int(db.value("SELECT count(*) FROM accepted WHERE spec = ?", (spec,)))


def stale(db: Database, spec: str) -> list[Stale]:
    """The keys whose latest row was invalid or pending, those that waited longest first."""
    sql = f"""
        SELECT a.row_key AS key, {rechecks.seen_at("r", "a")} AS since
        FROM accepted AS a INDEXED BY accepted_stale JOIN runs AS r ON r.id = a.confirmed_run
        WHERE a.spec = ? AND stale ORDER BY since, key
        """
    return list(db.records(Stale, sql, (spec,)))


def changes(db: Database, run: Run, kind: Kind | None = None, limit: int = -1) -> Iterator[Change]:
    """What accepting the run did to the table."""
    cursor = db.execute(
        f"""
        SELECT row_key,
            (SELECT data_json FROM row_versions WHERE id = old_version),
            (SELECT data_json FROM row_versions WHERE id = new_version)
        FROM changes WHERE run_id = ? AND {_OF_KIND[kind] if kind else "true"} ORDER BY id LIMIT ?
        """,
        (run.id, limit),
    )
    return (to_change(*columns) for columns in cursor)


def to_change(key: str, old_json: str | None, new_json: str | None) -> Change:
    old, new = (from_json(text, Data) if text else None for text in (old_json, new_json))
    return Change(
        "added" if old is None else "removed" if new is None else "changed", key, old, new
    )


def count_changes(db: Database, run: Run) -> ChangeCounts:
    total, had, has = db.execute(
        "SELECT count(*), count(old_version), count(new_version) FROM changes WHERE run_id = ?",
        (run.id,),
    ).fetchall()[0]
    return ChangeCounts(added=total - had, changed=had + has - total, removed=total - has)


def last_change(db: Database, spec: str) -> int | None:
    """The last run that changed the table."""
    found: int | None = db.value(
        "SELECT id FROM runs WHERE spec = ? AND applied"
        " AND EXISTS (SELECT 1 FROM changes WHERE run_id = runs.id) ORDER BY id DESC LIMIT 1",
        (spec,),
    )
    return found
