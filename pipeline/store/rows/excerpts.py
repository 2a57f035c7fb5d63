"""The first few, and the count, of what a run has many of. Read-only, for its page."""

from collections.abc import Iterator
from typing import Any

from pipeline.model.crawl import Crawl, Page
from pipeline.model.record import from_json
from pipeline.model.run import Run
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.db.database import Database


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


def activity(db: Database, spec: str, first_run: int) -> tuple[Any, ...]:
    """Figures that move whenever a run from that one on opens, ends, is judged or delivers."""
    sql = """
        SELECT max(r.id), total(r.state = 'succeeded'), total(r.state = 'running'), total(p.sent),
            total(p.finished)
        FROM runs AS r LEFT JOIN plans AS p ON p.run_id = r.id WHERE r.spec = ? AND r.id >= ?
        """
    return tuple(db.execute(sql, (spec, first_run)).fetchall()[0])
