"""A table in PostgreSQL, with a column type for each field's type."""

import math
import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from typing import Any

import psycopg
from psycopg.types.json import set_json_loads

from pipeline.deliver import cells
from pipeline.deliver.sink import RefusalError, Sink, SinkContext
from pipeline.deliver.sinks.dialect import Dialect, LongKeyError, MisfitError, quoted
from pipeline.deliver.sinks.table import INDEX, RECEIPTS, TableSink
from pipeline.model.record import from_json, to_json
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Column

MAX_NAME_BYTES = 63
_MAX_WAIT_SECONDS = 3600
# A statement gets a second more than `timeout` for so many rows: a tenth of a small server's pace.
_ROWS_A_SECOND = 5000
_TIMESTAMP = "timestamp with time zone"
_KINDS = {
    "integer": "bigint",
    "number": "numeric",
    "money": "numeric",
    "boolean": "boolean",
    "date": "date",
    "datetime": _TIMESTAMP,
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_JSON_NUL = re.compile(r"(\\\\)|\\u0000")


def connect(context: SinkContext) -> Sink:
    destination = context.destination
    timeout = context.spec.deliver.timeout
    return TableSink(context, Postgres(destination.address, destination.table, timeout))


class _Connection(psycopg.Connection[tuple[Any, ...]]):
    """Every wait has a deadline here, since a server that has stalled enforces none of its own."""

    seconds: Callable[[], float]

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._timed(gen, self.seconds()), *arguments, **options)

    def _timed(self, steps: Generator[Any, Any, Any], seconds: float) -> Generator[Any, Any, Any]:
        deadline, ready = time.monotonic() + seconds, None
        while ready or time.monotonic() < deadline:
            try:
                ready = yield steps.send(ready)
            except StopIteration as end:
                return end.value
        self.close()
        raise psycopg.OperationalError(
            f"timed out: no answer in {seconds:.0f} s. If it is only slow, raise deliver.timeout"
        )


class Postgres(Dialect):
    errors = (psycopg.Error, UnicodeError)  # the latter for a host name that DNS cannot spell

    def __init__(self, address: str, table: str, timeout: float) -> None:
        self.table = table
        self._address = address
        self._timeout = timeout

    @cached_property
    def _connection(self) -> _Connection:
        try:
            options: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(self._address)
        except (psycopg.Error, ValueError):  # its message would quote the URL
            raise RefusalError("that is not a valid PostgreSQL URL") from None
        wait = min(math.ceil(self._timeout), _MAX_WAIT_SECONDS)
        defaults = {"connect_timeout": wait, "keepalives_idle": wait, "application_name": "winnow"}
        settings: dict[str, Any] = defaults | options | {"client_encoding": "UTF8"}
        connection = _Connection.connect(autocommit=True, prepare_threshold=None, **settings)
        connection.seconds = lambda: wait + 1 + self.rows / _ROWS_A_SECOND  # after lock_timeout
        set_json_loads(lambda text: from_json(text, object), connection)
        return connection

    @cached_property
    def _schema(self) -> str | None:
        """`shop.mugs` is a table in the schema shop, unless we made one of that very name."""
        schema, _, name = self.table.partition(".")
        if not (schema and name) or any(n.startswith(INDEX) for n in self.indexes(self.table)):
            return None
        _check_name(schema)
        self.table = name
        return quoted(schema)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        with self._connection.transaction():
            self.execute(
                "SELECT set_config('lock_timeout', ?, true), set_config('TimeZone', 'UTC', true)",
                (str(math.ceil(min(self._timeout, _MAX_WAIT_SECONDS) * 1000)),),
            )
            if self._schema:
                self.execute("SELECT set_config('search_path', ?, true)", (self._schema,))
            _check_name(self.table)
            # Until the receipts table is there, deliveries to other tables race to create it.
            for name in (self.table,) if self.columns(RECEIPTS) else (self.table, RECEIPTS):
                self.execute("SELECT pg_advisory_xact_lock(hashtext(?))", (f"winnow {name}",))
            if write and self._schema:
                self._create_schema(self._schema)
            try:
                yield
            except psycopg.errors.ProgramLimitExceeded as error:
                raise LongKeyError(error) if "index" in str(error) else error from None

    def _create_schema(self, schema: str) -> None:
        if self.execute("SELECT to_regnamespace(?)", (schema,)) == [(None,)]:
            self.execute(f"CREATE SCHEMA {schema}")

    def allow_changes(self) -> None:
        """A published table needs a replica identity, and a key that may be null cannot be one."""
        sql = """
            SELECT 1 FROM pg_class AS c JOIN pg_publication_tables
            ON tablename = relname AND schemaname = current_schema()
            WHERE c.oid = to_regclass(?) AND relreplident = 'd'
            AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary)
            """
        if self.execute(sql, (quoted(self.table),)):
            self.execute(f"ALTER TABLE {quoted(self.table)} REPLICA IDENTITY FULL")

    def execute(self, sql: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
        statement = sql.replace("?", "%s") if parameters else sql
        cursor = self._connection.execute(statement.encode(), parameters)
        return cursor.fetchall() if cursor.description else []

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        with self._connection.cursor("winnow") as cursor:
            cursor.itersize = 1000
            yield from cursor.execute(sql.encode())

    def load(self, table: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        statement = f"COPY {quoted(table)} ({', '.join(map(quoted, names))}) FROM STDIN"
        with self._connection.cursor() as cursor, cursor.copy(statement.encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def columns(self, table: str) -> dict[str, str]:
        sql = """
            SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """
        return dict(self.execute(sql, (quoted(table),)))

    def indexes(self, table: str) -> list[str]:
        sql = """
            SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid
            WHERE indrelid = to_regclass(?)
            """
        return [name for (name,) in self.execute(sql, (quoted(table),))]

    def type_of(self, column: Column) -> str:
        _check_name(column.name)
        return "jsonb" if column.many else _KINDS.get(column.type, "text")

    def cell(self, value: Value, kind: str) -> Any:
        if kind == "jsonb":
            return _JSON_NUL.sub(lambda match: match[1] or "\ufffd", to_json(value).decode())
        if kind == "text" or _fits(value, kind):
            return as_text(value).replace("\0", "\ufffd")
        raise MisfitError("numeric" if kind == "bigint" and _fits(value, "numeric") else "text")

    def retype(self, table: str, name: str, kind: str) -> None:
        cast = f"{quoted(name)}::text::{kind}"
        self.execute(f"ALTER TABLE {quoted(table)} ALTER {quoted(name)} TYPE {kind} USING {cast}")

    def close(self) -> None:
        if connection := self.__dict__.pop("_connection", None):
            connection.close()


def _fits(value: Value, kind: str) -> bool:
    if kind == "bigint":
        return type(value) is int and -(2**63) <= value < 2**63
    if kind == "numeric":
        return type(value) in (int, Decimal)
    if kind == "boolean":
        return isinstance(value, bool)
    if kind in ("date", _TIMESTAMP):
        spelt = _DATE.fullmatch if kind == "date" else _DATE.match
        return cells.instant(value) is not None and spelt(value) is not None
    return True  # a type that the table's owner chose: the server decides


def _check_name(name: str) -> None:
    if len(name.encode()) > MAX_NAME_BYTES:
        raise RefusalError(f"PostgreSQL cuts a name after {MAX_NAME_BYTES} bytes: shorten {name}")
