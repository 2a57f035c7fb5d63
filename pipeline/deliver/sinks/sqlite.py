"""A table in an SQLite file."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlite_utils

from pipeline.deliver import cells
from pipeline.deliver.sink import RefusalError, Sink, SinkContext
from pipeline.deliver.sinks.dialect import Dialect, MisfitError, quoted
from pipeline.deliver.sinks.table import TableSink
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Column

_KINDS = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL", "money": "REAL"}
_OLD = "_winnow_old"


def connect(context: SinkContext) -> Sink:
    destination, timeout = context.destination, context.spec.deliver.timeout
    assert destination.path is not None
    return TableSink(context, Sqlite(destination.path, destination.table, timeout))


class Sqlite(Dialect):
    errors = (sqlite3.Error,)

    def __init__(self, path: Path, table: str, timeout: float) -> None:
        self.table = table
        self._path = path
        self._timeout = timeout
        self._db: sqlite_utils.Database | None = None

    @property
    def db(self) -> sqlite_utils.Database:
        if self._db is None:
            connection = sqlite3.connect(self._path, timeout=self._timeout, isolation_level=None)
            connection.execute("PRAGMA fullfsync = ON")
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
        """A numeric column would round a long number to a double, even one given as text."""
        if kind == "TEXT":
            return as_text(value)
        if isinstance(value, int) and kind != "REAL" and -(2**63) <= value < 2**63:
            return value
        if isinstance(value, int | Decimal) and cells.fits_double(value):
            return float(value)
        raise MisfitError("TEXT")

    def folded(self, name: str) -> bytes:
        return name.encode().lower()  # of ASCII letters only, as in SQLite

    def retype(self, table: str, name: str, kind: str) -> None:
        """SQLite alters no column, so the table is made anew with all that its owner added."""
        ours, column = quoted(table), quoted(name)
        inexact = f"typeof({column}) = 'text' OR {column} != CAST({column} AS REAL)"
        if kind != "TEXT" and self.execute(f"SELECT 1 FROM {ours} WHERE {inexact} LIMIT 1"):
            raise MisfitError("TEXT", name)
        sql = "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql NOT NULL"
        create, *attached = (
            s for (s,) in self.execute(f"{sql} ORDER BY type != 'table'", (table,))
        )
        declared = rf"([(,]\s*{re.escape(column)}) *{re.escape(self.columns(table)[name])}"
        create, found = re.subn(declared, lambda match: f"{match[1]} {kind} ", create, count=1)
        if not found:
            raise RefusalError(f"{name} must become a {kind} column. Alter it, or drop {table}")
        names = ", ".join(map(quoted, self.columns(table)))
        self.execute("PRAGMA legacy_alter_table = ON")  # so that views do not follow the old one
        self.execute(f"ALTER TABLE {ours} RENAME TO {_OLD}")
        self.execute("PRAGMA legacy_alter_table = OFF")
        self.execute(create)
        self.execute(f"INSERT INTO {ours} (_rowid_, {names}) SELECT _rowid_, {names} FROM {_OLD}")
        self.execute(f"DROP TABLE {_OLD}")
        for statement in attached:
            self.execute(statement)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None
