"""A table in a database. Rows and their receipt go in one transaction: both arrive, or neither."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.deliver import cells
from pipeline.deliver.sink import (
    OBSERVED_AT,
    RUN,
    Batch,
    Receipt,
    RefusalError,
    Sink,
    SinkContext,
    SinkState,
)
from pipeline.deliver.sinks.dialect import Dialect, LongKeyError, MisfitError, quoted
from pipeline.deliver.sinks.merge import merge
from pipeline.model.record import Record, from_json, to_json
from pipeline.store.db.names import current_name

RECEIPTS = "_winnow_receipts"
INDEX = "_winnow_"  # how its name starts
_CREATE_RECEIPTS = f"""
    CREATE TABLE IF NOT EXISTS {RECEIPTS} (
        table_name text NOT NULL, serial bigint NOT NULL, receipt text NOT NULL,
        PRIMARY KEY (table_name, serial)
    )"""


class TableShape(Record, frozen=True):
    """The table as we made it."""

    # Our index has a random name. It goes with the table, so one made in its place is not ours.
    index: str
    key: tuple[str, ...] = ()
    kinds: dict[str, str] = {}  # noqa: RUF012 - msgspec copies an empty default


class ReceiptRow(Record, frozen=True):
    """A row of the receipts table. A mirror keeps only its last."""

    serial: int
    spec: str
    owner: str
    mode: str
    receipt: Receipt  # a mirror's counts the whole table
    layout: TableShape


class TableSink(Sink):
    def __init__(self, context: SinkContext, dialect: Dialect) -> None:
        super().__init__(context)
        self.errors = dialect.errors
        self._sql = dialect
        self._last: ReceiptRow | None = None
        self._long_keys = False

    @property
    def _name(self) -> str:
        return self._sql.table

    @property
    def _table(self) -> str:
        return quoted(self._name)

    def survey(self) -> SinkState:
        index, serial = from_json(self.memo, tuple[str, int]) if self.memo else ("", 0)
        with self._sql.transaction(write=False):
            last = self._last = self._inspect()
            self.memo = _memo(last) if last else None
            if last is None:
                return SinkState(lost=serial > 0)
            if self.destination.mirrors:
                touched, untyped = self._is_touched(last), "" in last.layout.kinds.values()
                return SinkState((last.receipt,), touched=touched, outdated=untyped)
            lost = serial > 0 and (index != last.layout.index or serial > last.serial)
            found = self._receipts("serial > ? ORDER BY serial", 0 if lost else serial)
        return SinkState(tuple(row.receipt for row in found), lost)

    def send(self, batch: Batch) -> None:
        wider: dict[str, str] = {}
        while True:
            try:
                with self._sql.transaction(write=True):
                    written = self._write(batch, wider)
                break
            except MisfitError as misfit:
                wider[misfit.column] = misfit.wider
            except LongKeyError as error:
                if self._long_keys:
                    raise RefusalError(f"{error}. Drop that index, which is not Winnow's") from None
                self._long_keys = True
        self._last, self.memo = written, _memo(written)

    def read(self, receipts: tuple[Receipt, ...]) -> Iterator[tuple[Receipt, dict[str, Any]]]:
        with self._sql.transaction(write=False):
            names = list(self._sql.columns(self._name))
            select = f"SELECT {', '.join(map(quoted, names))} FROM {self._table}"
            for receipt in receipts:
                whole, moment = self.destination.mirrors, cells.instant(receipt.observed_at)
                where = "" if whole else f" WHERE {RUN} = {receipt.run:d}"
                for row in self._sql.stream(select + where):
                    record = dict(zip(names, row, strict=True))
                    if whole or cells.instant(record[OBSERVED_AT]) == moment:
                        yield receipt, record

    def close(self) -> None:
        self._sql.close()

    def _receipts(self, clause: str, *parameters: object) -> list[ReceiptRow]:
        sql = f"SELECT receipt FROM {RECEIPTS} WHERE table_name = ? AND {clause}"
        rows = self._sql.execute(sql, (self._name, *parameters))
        return [from_json(text, ReceiptRow) for (text,) in rows]

    def _inspect(self) -> ReceiptRow | None:
        """The last receipt of our table, or None if there is no table."""
        if not self._sql.columns(self._name):
            return None
        found = self._sql.columns(RECEIPTS) and self._receipts("true ORDER BY serial DESC LIMIT 1")
        context, table = self.context, f"the table {self._name}"
        advice = "Choose another deliver.table"
        if not found or found[0].layout.index not in self._sql.indexes(self._name):
            raise RefusalError(f"{table} was not made by Winnow, and is left alone. {advice}")
        last = found[0]
        if last.spec != context.first_name:
            other = current_name(context.workspace.db, last.spec)
            raise RefusalError(
                f"the spec {other} delivers to {table}. {advice}, or drop it if that is gone"
            )
        if last.owner != context.owner and not context.sink_record.restored_at:
            raise RefusalError(f"another workspace delivers to {table}. {advice}, or drop it")
        if last.mode != self.destination.mode:
            raise RefusalError(f"{table} was written in {last.mode} mode. {advice}, or drop it")
        self._sql.rows = max(self._sql.rows, last.receipt.rows)
        return last

    def _is_touched(self, last: ReceiptRow) -> bool:
        if not last.layout.kinds.keys() <= self._sql.columns(self._name).keys():
            return True
        if self.destination.path:
            return self.context.sink_record.signature != self.destination.signature()
        return self._count() != last.receipt.rows

    def _count(self) -> int:
        return int(self._sql.execute(f"SELECT count(*) FROM {self._table}")[0][0])

    def _write(self, batch: Batch, wider: dict[str, str]) -> ReceiptRow:
        last, mirrors = self._inspect(), self.destination.mirrors
        if last != self._last:
            raise RefusalError(f"the table {self._name} changed during the delivery. Try again")
        layout = TableShape(
            last.layout.index if last else f"{INDEX}{os.urandom(6).hex()}",
            batch.key if mirrors else (),
            {column.name: self._sql.type_of(column) for column in batch.columns},
        )
        self._sql.rows += batch.size
        before = self._respelt(last.layout if last else None, layout)
        empty = before is None or (mirrors and _must_refill(before, layout, batch, wider))
        kinds = self._shape(before, layout, wider, empty=empty)
        if mirrors and not empty:
            merge(self._sql, self._name, kinds, layout.key, batch.entries())
        else:
            rows = batch.table() if mirrors else batch.records()
            self._sql.load(self._name, list(kinds), (self._sql.cells(r, kinds) for r in rows))
        self._index(layout)
        receipt = batch.receipt(self._count() if mirrors else batch.size)
        context, serial = self.context, last.serial + 1 if last else 1
        written = ReceiptRow(serial, context.first_name, context.owner, batch.mode, receipt, layout)
        self._add_receipt(written, alone=mirrors or last is None)
        return written

    def _respelt(self, before: TableShape | None, layout: TableShape) -> TableShape | None:
        """Where `Price` and `price` name one column, it takes the field's spelling."""
        if before is None:
            return None
        sql = self._sql
        names = {sql.folded(name): name for name in layout.kinds}
        for old in sql.columns(self._name):
            if (new := names.get(sql.folded(old), old)) != old:
                sql.execute(f"ALTER TABLE {self._table} RENAME {quoted(old)} TO {quoted(new)}")
        # SQLite tables of the first release declare no type for their numbers.
        kinds = {names.get(sql.folded(n), n): kind or "REAL" for n, kind in before.kinds.items()}
        return TableShape(before.index, before.key, kinds)

    def _shape(
        self, before: TableShape | None, layout: TableShape, wider: dict[str, str], *, empty: bool
    ) -> dict[str, str]:
        """Give the table the columns that the rows need. Returns the type that each one has."""
        sql, wanted = self._sql, layout.kinds | wider
        if before is None:
            listed = ", ".join(f"{quoted(name)} {kind}" for name, kind in wanted.items())
            sql.execute(f"CREATE TABLE {self._table} ({listed})")
            return wanted
        present = sql.columns(self._name)
        sql.allow_changes()
        if empty:
            sql.execute(f"DELETE FROM {self._table}")
        retyped = {n for n in before.kinds if before.kinds[n] != layout.kinds.get(n)}
        changing = (retyped if empty else set()) | wider.keys()
        changing |= {name for name in wanted if present.get(name) == ""}
        if changing or empty or self._long_keys:
            sql.execute(f"DROP INDEX {quoted(layout.index)}")
        for name, kind in wanted.items():
            if name not in present:
                sql.execute(f"ALTER TABLE {self._table} ADD COLUMN {quoted(name)} {kind}")
            elif name in changing:
                sql.retype(self._name, name, kind)
        if self.destination.mirrors:  # a dropped field's column stays, as queries may name it
            for name in (before.kinds.keys() - wanted.keys()) & present.keys():
                sql.execute(f"UPDATE {self._table} SET {quoted(name)} = NULL")
        present = sql.columns(self._name)
        return {name: present[name] for name in wanted}

    def _index(self, layout: TableShape) -> None:
        if layout.index in self._sql.indexes(self._name):
            return
        on = f"{quoted(layout.index)} ON {self._table}"
        if layout.key and self._long_keys:
            self._sql.execute(f"CREATE INDEX {on} USING hash ({quoted(layout.key[0])})")
        elif layout.key:
            # Just after a change of key, rows that no crawl has seen since may share the new one.
            key = ", ".join(map(quoted, layout.key))
            twins = f"SELECT 1 FROM {self._table} GROUP BY {key} HAVING count(*) > 1 LIMIT 1"
            unique = "" if self._sql.execute(twins) else "UNIQUE"
            self._sql.execute(f"CREATE {unique} INDEX {on} ({key})")
        elif self.destination.mirrors:
            self._sql.execute(f"CREATE INDEX {on} ((1 + 0)) WHERE 1 = 0")
        else:
            self._sql.execute(f"CREATE INDEX {on} ({RUN})")

    def _add_receipt(self, row: ReceiptRow, *, alone: bool) -> None:
        if not self._sql.columns(RECEIPTS):
            self._sql.execute(_CREATE_RECEIPTS)
        if alone:
            self._sql.execute(f"DELETE FROM {RECEIPTS} WHERE table_name = ?", (self._name,))
        values = (self._name, row.serial, to_json(row).decode())
        self._sql.execute(f"INSERT INTO {RECEIPTS} VALUES (?, ?, ?)", values)


def _memo(row: ReceiptRow) -> str:
    return to_json((row.layout.index, row.serial)).decode()


def _must_refill(
    before: TableShape, layout: TableShape, batch: Batch, wider: Iterable[str]
) -> bool:
    """Whether a mirror's rows cannot be found by their key, or kept under the new types."""
    retyped = any(layout.kinds.get(name, kind) != kind for name, kind in before.kinds.items())
    if retyped or not layout.key or before.key != layout.key or set(wider) & set(layout.key):
        return True
    return any(cells.handle(entry.data, layout.key) != entry.key for entry in batch.entries())
