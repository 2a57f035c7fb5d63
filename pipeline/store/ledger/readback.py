"""Rows read back from a sink, for when the sink knows more than the ledger does."""

from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.store.db.database import Database
from pipeline.store.ledger.outbox import paged
from pipeline.store.rows.row_sets import IN_EDITION

_COLUMNS = "row_key, observed_at, data_json"


@contextmanager
def opened(db: Database, sink_id: int) -> Iterator["Readback"]:
    """A working copy of what is stored for the destination. Only `save` changes the ledger."""
    shape = "(row_key TEXT, observed_at TEXT, data_json, UNIQUE (row_key, observed_at))"
    with db.scratch("readback", shape):
        db.execute(
            f"INSERT INTO readback SELECT {_COLUMNS} FROM rows_ahead WHERE destination_id = ?",
            (sink_id,),
        )
        yield Readback(db)


class Readback:
    def __init__(self, db: Database) -> None:
        self._db = db

    def __bool__(self) -> bool:
        return self._db.value("SELECT 1 FROM readback LIMIT 1") is not None

    def __iter__(self) -> Iterator[tuple[str, str, Data | None]]:
        """Each row's key, the time of its crawl, and its values unless it was removed."""
        sql = f"SELECT rowid, {_COLUMNS} FROM readback WHERE rowid > :after ORDER BY rowid"
        for _, key, observed_at, data in paged(self._db, sql):
            yield key, observed_at, from_json(data, Data) if data else None

    def __contains__(self, key: str) -> bool:
        return self._db.value("SELECT 1 FROM readback WHERE row_key = ?", (key,)) is not None

    def get(self, key: str, observed_at: str | None = None) -> Data | None:
        sql = (
            "SELECT data_json FROM readback"
            " WHERE row_key = ? AND observed_at = coalesce(?, observed_at)"
        )
        data = self._db.value(sql, (key, observed_at))
        return from_json(data, Data) if data else None

    def put(self, key: str, data: Data | None, observed_at: str = "") -> None:
        text = None if data is None else to_json(data).decode()
        self._db.execute("REPLACE INTO readback VALUES (?, ?, ?)", (key, observed_at, text))

    def forget(self, key: str) -> None:
        self._db.execute("DELETE FROM readback WHERE row_key = ?", (key,))

    def save(self, sink_id: int) -> None:
        self._db.execute("DELETE FROM rows_ahead WHERE destination_id = ?", (sink_id,))
        into = f"INSERT INTO rows_ahead (destination_id, {_COLUMNS})"
        self._db.execute(f"{into} SELECT ?, {_COLUMNS} FROM readback", (sink_id,))


def accepted_versions(db: Database, spec: str) -> Iterator[tuple[str, int, Data]]:
    """The key, version and values of each accepted row."""
    sql = """
        SELECT a.id, a.row_key, v.id, v.data_json FROM accepted AS a INDEXED BY accepted_in_order
        JOIN row_versions AS v ON v.id = a.version_id
        WHERE a.spec = :spec AND a.id > :after ORDER BY a.id
        """
    for _, key, version, data in paged(db, sql, spec=spec):
        yield key, version, from_json(data, Data)


def valid_version(db: Database, run: Run, key: str) -> tuple[int, Data] | None:
    found = _in_run(db, run, key)
    return (found[0][1], from_json(found[0][2], Data)) if found and found[0][0] else None


def gone(db: Database, run: Run, key: str) -> bool:
    """Whether the run shows that the key has left the site."""
    kept = db.value("SELECT 1 FROM accepted WHERE spec = ? AND row_key = ?", (run.spec, key))
    return run.complete and not kept and not _in_run(db, run, key)


def has_crawl(db: Database, spec: str, observed_at: str, run_id: int | None = None) -> bool:
    """Whether the spec has a run, or that very run, of a crawl at that moment."""
    sql = "SELECT 1 FROM runs WHERE spec = ? AND observed_at = ? AND id = coalesce(?, id) LIMIT 1"
    return db.value(sql, (spec, observed_at, run_id)) is not None


def _in_run(db: Database, run: Run, key: str) -> list[tuple[int, int, str]]:
    return db.execute(
        f"""
        SELECT v.valid, v.id, v.data_json FROM row_versions AS v
        CROSS JOIN row_spans AS s INDEXED BY row_spans_by_version ON s.version_id = v.id
        WHERE v.spec = :spec AND v.row_key = :key AND {IN_EDITION} ORDER BY v.valid DESC LIMIT 1
        """,
        {"spec": run.spec, "edition": run.edition, "key": key},
    ).fetchall()
