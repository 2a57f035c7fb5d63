"""The SQLite database, safe to share between threads and processes."""

import os
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from pipeline.model.errors import StoreError
from pipeline.store.files import reserve
from pipeline.store.files.locks import FileLock

if TYPE_CHECKING:
    from pipeline.store.db.tables import Table

T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any]
Columns = msgspec.Struct | Mapping[str, Any]

FORMAT_VERSION = 10
OLDEST_SQLITE = (3, 35)  # for RETURNING, and upserts with no conflict target
# Accepting a million rows holds the write lock for some tens of seconds.
BUSY_SECONDS = 300
BULK_CACHE_KIB = 8_000  # a sort takes as much again; at a million rows, more saves 2% of a run
STATEMENTS = 512  # kept compiled by a connection; a run goes through more than the usual 128
MAX_SPARES = 8  # connections, each with a megabyte or more of schema, statements and pages
_FULL = "the disk is full. Make room, as `winnow prune` does with a lower SNAPSHOT_RETENTION_DAYS"


class Database:
    """Each thread gets its own connection. Outside `write`, every statement commits at once.

    Records are written through sqlite-utils, and SQL does what concerns a whole set of rows.
    """

    def __init__(
        self, path: Path, *, read_only: bool = False, format: int = FORMAT_VERSION
    ) -> None:
        self.path = path
        self.read_only = read_only
        self._format = format
        self._connections: dict[tuple[int, int], sqlite3.Connection] = {}
        self._spares: defaultdict[int, list[sqlite3.Connection]] = defaultdict(list)  # by process
        # Threads queue here. In SQLite they would sleep and retry, in no order.
        self._writing = threading.Lock()

    @property
    def connection(self) -> sqlite3.Connection:
        owner = _owner()
        if owner not in self._connections:
            self._connections[owner] = self._spare() or self._connect()
        return self._connections[owner]

    def release(self) -> None:
        """Leave this thread's connection, with its parsed schema and statements, to the next.

        Call it before a wait, with no query half read. A transaction keeps its connection.
        """
        if self._in_transaction() or not (connection := self._connections.pop(_owner(), None)):
            return
        spares = self._spares[os.getpid()]
        is_file = self.read_only and connection.execute("PRAGMA database_list").fetchone()[2]
        if is_file or len(spares) >= MAX_SPARES:  # a reader must leave no write-ahead log behind
            connection.close()
        else:
            spares.append(connection)

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(sql, rows)

    def insert(self, table: str, *rows: Columns, replace: bool = False) -> int:
        """Add rows, by column name. Gives the id of a single one."""
        with self.write():
            written = self.table(table).insert_all(map(_by_name, rows), replace=replace)
        return written.last_rowid or 0

    def update(self, table: str, key: object, **columns: object) -> None:
        """Change the row that has this primary key."""
        with self.write():
            self.table(table).update(key, columns)  # type: ignore[arg-type]

    def table(self, name: str) -> "Table":
        """Write to it inside `write`, since sqlite-utils alone does not wait for other writers."""
        from pipeline.store.db.tables import Table  # slow, and an idle tick writes nothing

        return Table(self.connection, name)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def records(self, kind: type[T], sql: str, parameters: Parameters = ()) -> Iterator[T]:
        """Each row as a record whose fields are named like the columns."""
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        for row in cursor:
            yield msgspec.convert(dict(zip(names, row, strict=True)), kind, strict=False)

    def record(self, kind: type[T], sql: str, parameters: Parameters = ()) -> T | None:
        found = list(self.records(kind, f"{sql} LIMIT 1", parameters))
        return found[0] if found else None

    @contextmanager
    def write(self, *, durable: bool = False) -> Iterator[None]:
        """A transaction that holds the write lock from its start. A nested one joins the outer.

        Any commit survives a kill. A `durable` one survives a power cut too.
        """
        if self._in_transaction():
            yield
            return
        is_next = self._writing.acquire(timeout=BUSY_SECONDS)
        try:
            if durable:
                self.execute("PRAGMA synchronous = FULL")
            with self._transaction("IMMEDIATE"):
                yield
        finally:
            if is_next:
                self._writing.release()
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def read(self) -> Iterator[None]:
        """One consistent view for several statements. Temporary tables may be written in it."""
        if self._in_transaction():
            yield
            return
        with self._transaction("DEFERRED"):
            yield

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """A larger cache, for work on all of a table's keys: they reach their index in no order."""
        usual = self.value("PRAGMA cache_size")
        self.execute(f"PRAGMA cache_size = -{BULK_CACHE_KIB}")
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = {usual}")

    @contextmanager
    def scratch(self, name: str, columns: str) -> Iterator[None]:
        """An empty temporary table, which spills to disk and takes no lock from other writers."""
        self.execute(f"CREATE TEMP TABLE IF NOT EXISTS {name} {columns}")
        self.execute("PRAGMA temp.secure_delete = OFF")  # some builds would overwrite every page
        try:
            yield
        finally:
            self.execute(f"DELETE FROM temp.{name}")

    def copy_to(self, path: Path) -> None:
        """One consistent moment of it, while others go on writing."""
        with closing(sqlite3.connect(path)) as copy:
            self.connection.backup(copy)

    def replace_with(self, other: "Database") -> None:
        """Take all of the other's content, in one transaction."""
        other.connection.backup(self.connection)
        self.execute("PRAGMA wal_checkpoint(FULL)")

    def close(self) -> None:
        for (process, _), connection in self._connections.items():
            if process == os.getpid():
                connection.close()
        self._connections.clear()
        while spare := self._spare():
            spare.close()

    def _in_transaction(self) -> bool:
        connection = self._connections.get(_owner())
        return connection is not None and connection.in_transaction

    def _spare(self) -> sqlite3.Connection | None:
        try:
            return self._spares[os.getpid()].pop()
        except IndexError:
            return None

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self.execute(f"BEGIN {kind}")
        try:
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise

    def _connect(self) -> sqlite3.Connection:
        check_sqlite()
        if not self.read_only:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = _open(self.path if self.path.exists() or not self.read_only else "")
        try:
            connection = self._migrated(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, as `disk.sync` does
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA journal_size_limit = 20000000")
            connection.execute("PRAGMA wal_autocheckpoint = 4000")  # one costs two fsyncs
            connection.execute(f"PRAGMA query_only = {self.read_only}")
        except BaseException as error:
            connection.close()
            if isinstance(error, sqlite3.Error):
                why = _FULL if reserve.is_full(self.path) else error
                raise StoreError(f"{self.path} cannot be opened: {why}") from error
            raise
        return connection

    def _migrated(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        """A reader that finds an older format migrates a temporary copy."""
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format {version}, and this Winnow reads up to "
                f"{FORMAT_VERSION}: upgrade Winnow"
            )
        if version < self._format:
            from pipeline.store.db.migrations import migrate
            from pipeline.store.db.tables import wrapped

            if self.read_only:
                with closing(connection) as original:
                    original.backup(connection := _open(""))
            lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
            with nullcontext() if self.read_only else lock:
                migrate(wrapped(connection), self._format)
        return connection


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (
            ".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, OLDEST_SQLITE)
        )
        raise StoreError(
            f"Winnow needs SQLite {needed} or newer, and this Python has {found}. "
            "A Python from uv, conda-forge or python.org brings its own"
        )


def _owner() -> tuple[int, int]:
    return os.getpid(), threading.get_ident()


def _open(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        path,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=STATEMENTS,
    )


def _by_name(row: Columns) -> dict[str, Any]:
    return msgspec.structs.asdict(row) if isinstance(row, msgspec.Struct) else dict(row)
