"""Errors of a stage that no run records, kept until that stage next succeeds."""

from pipeline.model.record import Record
from pipeline.store.database import Database


class Trouble(Record, frozen=True):
    spec: str
    stage: str
    message: str
    since: str


def note(db: Database, trouble: Trouble) -> None:
    db.execute(
        "INSERT INTO troubles VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET message = excluded.message",
        (trouble.spec, trouble.stage, trouble.message, trouble.since),
    )


def clear(db: Database, spec: str, stage: str) -> None:
    # Reading first keeps the usual case from waiting for another spec's write lock.
    if any(trouble.stage == stage for trouble in of_spec(db, spec)):
        db.execute("DELETE FROM troubles WHERE spec = ? AND stage = ?", (spec, stage))


def of_spec(db: Database, spec: str) -> list[Trouble]:
    return list(
        db.records(Trouble, "SELECT * FROM troubles WHERE spec = ? ORDER BY since", (spec,))
    )
