"""The `runs` table, and approvals."""

from pipeline.model.crawl import Failure
from pipeline.model.errors import NotFoundError
from pipeline.model.run import Approval, Run
from pipeline.store.db.database import Database

_MAX_ID = 2**63 - 1


def open_run(db: Database, spec: str, spec_id: int, now: str, step: str, crawl: Run | None) -> Run:
    """A new run: one that will crawl, or one that extracts the crawl of the run `crawl` again."""
    with db.write():
        observed_at, truncated = (crawl.observed_at, crawl.truncated) if crawl else (now, None)
        opened = {"spec": spec, "spec_id": spec_id, "started_at": now, "step": step}
        run_id = db.insert("runs", {**opened, "observed_at": observed_at, "truncated": truncated})
        return update(db, run_id, crawl_id=crawl.crawl_id if crawl else run_id)


def update(db: Database, run_id: int, **columns: object) -> Run:
    db.update("runs", run_id, **columns)
    return get(db, run_id)


def fail(db: Database, run_id: int, failure: Failure, now: str) -> Run:
    return update(
        db,
        run_id,
        state="failed",
        quarantined=False,
        cause=failure.cause,
        reason=str(failure),
        finished_at=now,
        step=None,
    )


def get(db: Database, run_id: int) -> Run:
    run = _newest(db, "id = ?", run_id) if 0 < run_id <= _MAX_ID else None
    if run is None:
        raise NotFoundError(f"there is no run {run_id}: `winnow runs` lists them")
    return run


def newest_first(db: Database, spec: str | None = None, limit: int = -1) -> list[Run]:
    where = "WHERE spec = :spec" if spec else ""
    sql = f"SELECT * FROM runs {where} ORDER BY id DESC LIMIT :limit"
    return list(db.records(Run, sql, {"spec": spec, "limit": limit}))


def running(db: Database, spec: str) -> list[tuple[int, str | None]]:
    """The runs that have no verdict yet, each with the stage that was last at work on it."""
    sql = "SELECT id, step FROM runs WHERE spec = ? AND state = 'running'"
    return db.execute(sql, (spec,)).fetchall()


def current(db: Database, spec: str) -> Run | None:
    """The run that a spec's latest files show: the newest, unless that revisited an old crawl."""
    return _newest(
        db,
        """spec = ? AND crawl_id >= coalesce(
            (SELECT id FROM crawls WHERE spec = ? AND fetched ORDER BY id DESC LIMIT 1), 0)""",
        spec,
        spec,
    )


def last_of_crawl(db: Database, spec: str, crawl_id: int) -> Run:
    further = _newest(db, "spec = ? AND id > ? AND crawl_id = ?", spec, crawl_id, crawl_id)
    return further or get(db, crawl_id)


def baseline(db: Database, spec: str) -> Run | None:
    """The last run that moved the accepted table."""
    return _newest(db, "spec = ? AND applied", spec)


def changed_by(db: Database, run: Run) -> Run | None:
    """The run whose table this one changed."""
    return _newest(db, "spec = ? AND applied AND id < ?", run.spec, run.id)


def accepted_as_of(db: Database, spec: str, crawl_id: int, *, complete: bool = False) -> Run | None:
    """The last accepted run of that crawl or, failing that, of the nearest crawl before it."""
    return db.record(
        Run,
        "SELECT * FROM runs WHERE spec = ? AND state = 'succeeded' AND crawl_id <= ?"
        " AND complete >= ? ORDER BY crawl_id DESC, id DESC",
        (spec, crawl_id, complete),
    )


def applied_before(db: Database, spec: str, crawls: int, moment: str | None = None) -> Run | None:
    """The last run to move the table that lies so many crawls back, and before that moment."""
    where = """spec = ?1 AND applied AND observed_at < coalesce(?3, 'z') AND crawl_id <= (
        SELECT crawl_id FROM runs WHERE spec = ?1 AND applied
        GROUP BY crawl_id ORDER BY crawl_id DESC LIMIT 1 OFFSET ?2)"""
    return _newest(db, where, spec, crawls, moment)


def held_between(db: Database, baseline: Run, run: Run) -> list[Run]:
    """The last run of each crawl between theirs that was quarantined, newest first."""
    sql = """
        SELECT *, max(id) FROM runs WHERE spec = ? AND id > ?2 AND crawl_id > ?2 AND crawl_id < ?3
        GROUP BY crawl_id HAVING quarantined ORDER BY crawl_id DESC
        """
    return list(db.records(Run, sql, (run.spec, baseline.crawl_id, run.crawl_id)))


def previous(db: Database, run: Run) -> Run | None:
    return _newest(db, "spec = ? AND id < ?", run.spec, run.id)


def add_approval(db: Database, approval: Approval) -> None:
    db.insert("approvals", approval)


def approval(db: Database, run_id: int) -> Approval | None:
    return db.record(Approval, "SELECT * FROM approvals WHERE run_id = ?", (run_id,))


def last_verdict(db: Database, spec: str) -> Run | None:
    """The newest ended run of the newest crawl. Reading older pages again hides no failure."""
    sql = """
        SELECT * FROM runs WHERE spec = :spec AND state != 'running' AND crawl_id >= coalesce((
            SELECT id FROM runs WHERE spec = :spec AND id = crawl_id AND edition NOT NULL
            ORDER BY id DESC LIMIT 1), 0)
        ORDER BY crawl_id DESC, id DESC
        """
    return db.record(Run, sql, {"spec": spec})


def total(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM runs"))


def first_started_at(db: Database) -> str:
    """Tells one workspace's history from another's. Empty if nothing has run."""
    return db.value("SELECT started_at FROM runs ORDER BY id LIMIT 1") or ""


def all_running(db: Database) -> list[Run]:
    return list(db.records(Run, "SELECT * FROM runs WHERE state = 'running'"))


def accepted_of_crawl(db: Database, crawl_id: int) -> list[Run]:
    sql = (
        "SELECT * FROM runs WHERE spec = (SELECT spec FROM crawls WHERE id = ?1)"
        " AND id >= ?1 AND crawl_id = ?1 AND state = 'succeeded'"
    )
    return list(db.records(Run, sql, (crawl_id,)))


def _newest(db: Database, where: str, *parameters: object) -> Run | None:
    return db.record(Run, f"SELECT * FROM runs WHERE {where} ORDER BY id DESC", parameters)
