"""The first few, and the count, of what a run has many of. Read-only, for its page."""

from collections.abc import Iterator
from typing import Any

from pipeline.model.crawl import Crawl, Page
from pipeline.model.delivery import Kind
from pipeline.model.record import from_json
from pipeline.model.row import Change
from pipeline.model.run import Run
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows import accepted

_OF_KIND: dict[Kind, str] = {
    "added": "old_version IS NULL",
    "changed": "old_version IS NOT NULL AND new_version IS NOT NULL",
    "removed": "new_version IS NULL",
}


def statuses(db: Database, run_id: int) -> list[tuple[int | None, int]]:
    """How often each status answered the run's requests, most frequent first."""
    sql = """
        SELECT r.status, count(*) FROM fetch_log AS f JOIN responses AS r ON r.id = f.response_id
        WHERE f.run_id = ? GROUP BY 1 ORDER BY 2 DESC, 1
        """
    return db.execute(sql, (run_id,)).fetchall()


def missed_pages(db: Database, crawl: Crawl) -> Iterator[Page]:
    """The pages that gave no bytes. SnapshotError if the manifest has been pruned."""
    lines = crawls.manifest(db, crawl)
    return (from_json(line, Page) for line in lines if b'"outcome":"ok"' not in line)


def changes(db: Database, run: Run, kind: Kind, limit: int) -> list[Change]:
    sql = f"""
        SELECT row_key,
            (SELECT data_json FROM row_versions WHERE id = old_version),
            (SELECT data_json FROM row_versions WHERE id = new_version)
        FROM changes WHERE run_id = ? AND {_OF_KIND[kind]} ORDER BY id LIMIT ?
        """
    return [accepted.to_change(*columns) for columns in db.execute(sql, (run.id, limit))]


def earlier_spec_id(db: Database, run: Run) -> int | None:
    """The version of the spec that the run before used or, if that is the same, the one before."""
    previous = runs.previous(db, run)
    if previous and previous.spec_id != run.spec_id:
        return previous.spec_id
    sql = "SELECT max(id) FROM specs WHERE name = ? AND id < ?"
    found: int | None = db.value(sql, (run.spec, run.spec_id))
    return found


def runs_from(db: Database, spec: str, first_run: int) -> list[Run]:
    sql = "SELECT * FROM runs WHERE spec = ? AND id >= ? ORDER BY id"
    return list(db.records(Run, sql, (spec, first_run)))


def rows_sent(db: Database, spec: str, first_run: int) -> dict[int, int]:
    """How many rows each run from that one on has delivered, to all sinks together."""
    sql = """
        SELECT r.id, sum(p.sent) FROM runs AS r JOIN plans AS p ON p.run_id = r.id
        WHERE r.spec = ? AND r.id >= ? GROUP BY r.id
        """
    return dict(db.execute(sql, (spec, first_run)).fetchall())


def activity(db: Database, spec: str, first_run: int) -> tuple[Any, ...]:
    """Figures that move whenever a run from that one on opens, ends, is judged or delivers."""
    sql = """
        SELECT max(r.id), total(r.state = 'succeeded'), total(r.state = 'running'), total(p.sent),
            total(p.finished)
        FROM runs AS r LEFT JOIN plans AS p ON p.run_id = r.id WHERE r.spec = ? AND r.id >= ?
        """
    return tuple(db.execute(sql, (spec, first_run)).fetchall()[0])
