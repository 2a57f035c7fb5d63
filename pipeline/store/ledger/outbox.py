"""The plan in hand, in a temporary table: it spills to disk, and filling it takes no lock."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pipeline.model.delivery import Entry, Kind
from pipeline.model.record import digest_of, from_json, to_json
from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.store.db.database import Database
from pipeline.store.db.names import first_name
from pipeline.store.ledger import provenance
from pipeline.store.ledger.deliveries import DeliveryPlan, record
from pipeline.store.rows import row_dates
from pipeline.store.rows.row_sets import IN_EDITION

PAGE = 1000
_KEPT = "change, row_key, version_id, data_json, old_json, change_id"
_DATA = "coalesce(o.data_json, (SELECT data_json FROM row_versions WHERE id = o.version_id))"
_VALID_ROWS = (
    f"row_spans AS s JOIN row_versions AS v ON v.id = s.version_id WHERE {IN_EDITION} AND v.valid"
)


def paged(db: Database, sql: str, after: Any = 0, **values: object) -> Iterator[tuple[Any, ...]]:
    """The rows of a query that is ordered by its first column and starts past `:after`.

    No cursor stays open between pages, so the caller may write meanwhile.
    """
    while page := db.execute(f"{sql} LIMIT {PAGE}", {**values, "after": after}).fetchall():
        yield from page
        after = page[-1][0]


@contextmanager
def opened(db: Database, run: Run) -> Iterator["Outbox"]:
    with db.scratch("outbox", f"(n INTEGER PRIMARY KEY, {_KEPT}, old_version)"):
        yield Outbox(db, run)


class Outbox:
    def __init__(self, db: Database, run: Run) -> None:
        self.run = run
        self._first_name = first_name(db, run.spec)
        self._db = db
        self._dated = row_dates.exist(db, run.edition)
        self._whole = False

    def take_changes(self, since: int) -> None:
        """The net change of the accepted table from run `since` to this one. From 0, it is all."""
        self._db.execute(
            """
            INSERT INTO outbox (change, row_key, version_id, old_version, change_id)
            SELECT CASE WHEN a.old_version IS NULL THEN 'added'
                        WHEN z.new_version IS NULL THEN 'removed' ELSE 'changed' END,
                z.row_key, coalesce(z.new_version, a.old_version), a.old_version, z.id
            FROM (
                SELECT min(c.id) AS first, max(c.id) AS last
                FROM runs AS r CROSS JOIN changes AS c ON c.run_id = r.id
                WHERE r.spec = ? AND r.id > ? AND r.id <= ? GROUP BY c.row_key ORDER BY first
            ) CROSS JOIN changes AS a ON a.id = first CROSS JOIN changes AS z ON z.id = last
            WHERE a.old_version IS NOT z.new_version ORDER BY first
            """,
            (self.run.spec, since, self.run.id),
        )

    def take_rows(self, earlier: Sequence[Run] = ()) -> None:
        """The run's valid rows, without those that `earlier` extractions left just the same."""
        db = self._db
        with db.scratch("extracted", "(row_key TEXT PRIMARY KEY, version_id) WITHOUT ROWID"):
            for run in earlier:
                db.execute(
                    f"REPLACE INTO extracted SELECT v.row_key, v.id FROM {_VALID_ROWS}",
                    {"spec": run.spec, "edition": run.edition},
                )
            db.execute(
                f"""
                INSERT INTO outbox (change, row_key, version_id)
                SELECT 'added', v.row_key, v.id FROM {_VALID_ROWS}
                AND v.id IS NOT (SELECT version_id FROM extracted WHERE row_key = v.row_key)
                ORDER BY s.id
                """,
                {"spec": self.run.spec, "edition": self.run.edition},
            )
        self._whole = not earlier

    def take_plan(self, plan: DeliveryPlan) -> None:
        """The entries of a plan that was saved."""
        if plan.whole:
            self.take_rows()
        else:
            self._db.execute(
                f"INSERT INTO outbox ({_KEPT})"
                f" SELECT {_KEPT} FROM plan_entries WHERE plan_id = ? ORDER BY position",
                (plan.id,),
            )

    def add(self, change: Kind, key: str, data: int | Data, old: Data | None = None) -> None:
        """One more entry, whose values are a stored version or are given."""
        version, text = (data, None) if isinstance(data, int) else (None, _text(data))
        self._db.execute(
            f"INSERT INTO outbox ({_KEPT}) VALUES (?, ?, ?, ?, ?, NULL)",
            (change, key, version, text, _text(old)),
        )

    def drop(self, n: int) -> None:
        self._db.execute("DELETE FROM outbox WHERE n = ?", (n,))
        self._whole = False

    def drop_key(self, key: str) -> None:
        self._db.execute("DELETE FROM outbox WHERE row_key = ?", (key,))
        self._whole = False

    def set_old(self, n: int, old: Data) -> None:
        self._db.execute("UPDATE outbox SET old_json = ? WHERE n = ?", (_text(old), n))

    def changed(self) -> Iterator[tuple[int, Data, Data]]:
        """The number, old values and new values of each row that changed."""
        sql = f"""
            SELECT n, (SELECT data_json FROM row_versions WHERE id = old_version), {_DATA}
            FROM outbox AS o WHERE n > :after AND change = 'changed' ORDER BY n
            """
        for n, old, new in paged(self._db, sql):
            yield n, from_json(old, Data), from_json(new, Data)

    def numbered(self, skip: int = 0, extras: Sequence[str] = ()) -> Iterator[tuple[int, Entry]]:
        sql = f"""
            SELECT n, change, row_key, {_DATA}, version_id, old_json, change_id
            FROM outbox AS o WHERE n > :after ORDER BY n
            """
        for n, change, key, data, version, old, cause in paged(self._db, sql, self._passed(skip)):
            before = from_json(old, Data) if old else None
            values = self._values(data, version, extras)
            yield n, Entry(self.run.id, change, key, values, before, cause)

    def entries(self, skip: int = 0, extras: Sequence[str] = ()) -> Iterator[Entry]:
        return (entry for _, entry in self.numbered(skip, extras))

    def restated(self, skip: int = 0, extras: Sequence[str] = ()) -> Iterator[Entry]:
        """The removals, and then every accepted row as if it had changed."""
        yield from (entry for entry in self.entries(skip) if entry.change == "removed")
        yield from (Entry(self.run.id, "changed", *row) for row in self._accepted(extras))

    def counts(self, skip: int = 0) -> dict[Kind, int]:
        sql = "SELECT change, count(*) FROM outbox WHERE n > ? GROUP BY change"
        return dict(self._db.execute(sql, (self._passed(skip),)))

    def save(self, plan_id: int, batch: int | None = None) -> None:
        db = self._db
        total = sum(self.counts().values())
        db.update("plans", plan_id, total=total, whole=self._whole, batch=batch)
        if not self._whole:
            db.execute(
                f"INSERT INTO plan_entries (plan_id, position, {_KEPT})"
                f" SELECT ?, row_number() OVER (ORDER BY n), {_KEPT} FROM outbox",
                (plan_id,),
            )
            record(db, plan_id, after=0)  # what the sink was found to have before there was a plan

    def event_id(self, entry: Entry) -> str:
        """Made of what happened, never of run ids, so that it is the same after a restore."""
        run = self.run
        if entry.cause is None:
            sql = "SELECT count(*) FROM runs WHERE spec = ? AND id >= ? AND id < ? AND crawl_id = ?"
            extraction = self._db.value(sql, (run.spec, run.crawl_id, run.id, run.crawl_id))
            return digest_of(self._first_name, entry.key, run.observed_at, extraction, entry.data)[
                :32
            ]
        (happened,) = self._db.execute(
            """
            SELECT (SELECT data_json FROM row_versions WHERE id = c.old_version),
                (SELECT data_json FROM row_versions WHERE id = c.new_version),
                (SELECT count(*) FROM changes WHERE new_version IS c.new_version
                 AND old_version IS c.old_version AND id < c.id)
            FROM changes AS c WHERE id = ?
            """,
            (entry.cause,),
        ).fetchall()
        return digest_of(self._first_name, entry.key, *happened)[:32]

    def table(self, extras: Sequence[str] = ()) -> Iterator[Data]:
        """The whole accepted table."""
        return (data for _, data in self._accepted(extras))

    def _accepted(self, extras: Sequence[str]) -> Iterator[tuple[str, Data]]:
        sql = """
            SELECT a.id, a.row_key, v.data_json, v.id
            FROM accepted AS a INDEXED BY accepted_in_order
            JOIN row_versions AS v ON v.id = a.version_id
            WHERE a.spec = :spec AND a.id > :after ORDER BY a.id
            """
        for _, key, data, version in paged(self._db, sql, spec=self.run.spec):
            yield key, self._values(data, version, extras)

    def _values(self, text: str, version: int | None, extras: Sequence[str]) -> Data:
        if self._dated and version:
            text = provenance.with_dates(self._db, self.run, version)
        data = from_json(text, Data)
        return data | provenance.of_version(self._db, self.run, version, extras) if extras else data

    def _passed(self, skip: int) -> int:
        sql = "SELECT max(n) FROM (SELECT n FROM outbox ORDER BY n LIMIT ?)"
        return int(self._db.value(sql, (skip,)) or 0)


def _text(data: Data | None) -> str | None:
    return None if data is None else to_json(data).decode()
