"""A table in an SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlite_utils

from pipeline.deliver import cells
from pipeline.deliver.sink import Sink, SinkContext
from pipeline.deliver.sinks.dialect import Dialect, MisfitError, quoted
from pipeline.deliver.sinks.table import TableSink
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Column

# Any numeric column would round a long number to a double. One with no type keeps what it gets.
_UNTYPED = ""
_KINDS = {"integer": "INTEGER", "boolean": "INTEGER", "number": _UNTYPED, "money": _UNTYPED}


def connect(context: SinkContext) -> Sink:
    assert context.destination.path is not None
    return TableSink(context, Sqlite(context.destination.path, context.spec.deliver.timeout))


class Sqlite(Dialect):
    errors = (sqlite3.Error,)

    def __init__(self, path: Path, timeout: float) -> None:
        self._path = path
        self._timeout = timeout
        self._db: sqlite_utils.Database | None = None

    @property
    def db(self) -> sqlite_utils.Database:
        if self._db is None:
            connection = sqlite3.connect(self._path, timeout=self._timeout, isolation_level=None)
            self._db = sqlite_utils.Database(connection, execute_plugins=False)
        return self._db

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        if write:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        elif not self._path.exists():  # looking must not create it
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self.db.conn.rollback()
            raise

    def execute(self, sql: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
        return self.db.conn.execute(sql, parameters or ()).fetchall()

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        yield from self.db.conn.execute(sql)

    def load(self, table: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        listed, marks = ", ".join(map(quoted, names)), ", ".join("?" * len(names))
        self.db.conn.executemany(f"INSERT INTO {quoted(table)} ({listed}) VALUES ({marks})", rows)

    def columns(self, table: str) -> dict[str, str]:
        if self._db is None and not self._path.exists():
            return {}
        return dict(self.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))

    def indexes(self, table: str) -> list[str]:
        return [index.name for index in sqlite_utils.db.Table(self.db, table).indexes]

    def type_of(self, column: Column) -> str:
        return "TEXT" if column.many else _KINDS.get(column.type, "TEXT")

    def cell(self, value: Value, kind: str) -> Any:
        if kind == "TEXT":
            return as_text(value)
        if isinstance(value, int) and -(2**63) <= value < 2**63:
            return value
        if isinstance(value, Decimal) and cells.fits_double(value):
            return float(value)
        if kind != _UNTYPED:
            raise MisfitError(_UNTYPED)
        return as_text(value)

    def retype(self, table: str, name: str, kind: str) -> None:
        table, name = quoted(table), quoted(name)
        self.execute(f"ALTER TABLE {table} ADD COLUMN _winnow_retyped {kind}")
        self.execute(f"UPDATE {table} SET _winnow_retyped = {name}")
        self.execute(f"ALTER TABLE {table} DROP COLUMN {name}")
        self.execute(f"ALTER TABLE {table} RENAME COLUMN _winnow_retyped TO {name}")

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None
