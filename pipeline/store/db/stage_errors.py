"""Errors of a stage that no run records, kept until that stage next succeeds."""

from msgspec.structs import replace

from pipeline.model.record import Record
from pipeline.store.db.database import Database


class StageError(Record, frozen=True):
    spec: str
    stage: str
    message: str
    since: str


def note(db: Database, error: StageError) -> None:
    """An error that follows another keeps its time."""
    sql = "SELECT since FROM troubles WHERE spec = ? AND stage = ?"
    since = db.value(sql, (error.spec, error.stage)) or error.since
    db.insert("troubles", replace(error, since=since), replace=True)


def clear(db: Database, spec: str, stage: str) -> None:
    # Reading first keeps the usual case from waiting for another spec's write lock.
    if any(error.stage == stage for error in of_spec(db, spec)):
        with db.write():
            db.execute("DELETE FROM troubles WHERE spec = ? AND stage = ?", (spec, stage))


def of_spec(db: Database, spec: str) -> list[StageError]:
    return list(
        db.records(StageError, "SELECT * FROM troubles WHERE spec = ? ORDER BY since", (spec,))
    )
