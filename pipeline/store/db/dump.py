"""Tables as JSON Lines and back. The database's own list says which tables there are."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import msgspec

from pipeline.model.record import to_json
from pipeline.store.db.database import Database
from pipeline.store.db.integrity import PACKED
from pipeline.store.files.snapshots import pack, unpack

_OF_THIS_DISK = ("builds", "_sqlite_migrations")
_DECODER = msgspec.json.Decoder(dict[str, str | int | float | dict[str, bytes] | None])


def tables(db: Database) -> list[str]:
    """`sqlite_sequence` comes last, as loading the others moves it."""
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    names = sorted(name for (name,) in db.execute(sql) if name not in _OF_THIS_DISK)
    return [*names, "sqlite_sequence"]


def lines(db: Database, table: str) -> Iterator[bytes]:
    """Each row of a table or a view, by its columns' names."""
    for row in _rows(db, f'SELECT * FROM "{table}"'):
        if table in PACKED:
            row["body"] = unpack(row["sha256"], row["body"]).decode()
        yield to_json({n: {"base64": v} if isinstance(v, bytes) else v for n, v in row.items()})


def row_lines(db: Database) -> Iterator[bytes]:
    """Every run's rows in full, for readers other than Winnow."""
    sql = "SELECT * FROM rows WHERE run_id = ?"
    for run_id, spec in db.execute("SELECT id, spec FROM runs ORDER BY id").fetchall():
        for row in _rows(db, sql, run_id):
            yield to_json(
                {
                    "spec": spec,
                    "run_id": run_id,
                    "key": row["row_key"],
                    "data": msgspec.Raw(row["data_json"]),
                    "valid": bool(row["valid"]),
                    "errors": msgspec.Raw(row["errors_json"] or "[]"),
                    "url": row["url"],
                    "snapshot": row["snapshot_sha256"],
                }
            )


def load(db: Database, table: str, source: Iterable[bytes]) -> None:
    """Replace a table's rows. ValueError names the line that does not fit."""
    columns = [name for _, name, *_ in db.execute(f'PRAGMA table_info("{table}")')]
    names = set(columns)

    def values(number: int, line: bytes) -> list[object]:
        try:
            row = _DECODER.decode(line)
            if row.keys() != names:
                raise ValueError(f"its columns are not {', '.join(columns)}")
            if table in PACKED:
                row["body"] = {"base64": pack(str(row["body"]).encode())}
            return [v["base64"] if isinstance(v, dict) else v for v in map(row.get, columns)]
        except (msgspec.DecodeError, ValueError, KeyError) as error:
            raise ValueError(f"line {number}: {error}") from None

    quoted = ", ".join(f'"{name}"' for name in columns)
    db.execute(f'DELETE FROM "{table}"')
    db.execute_many(
        f'INSERT INTO "{table}" ({quoted}) VALUES ({", ".join("?" * len(columns))})',
        (values(number, line) for number, line in enumerate(source, 1)),
    )


def loading(db: Database) -> AbstractContextManager[None]:
    """One transaction in which tables may come in any order. Check their references afterwards."""
    db.execute("PRAGMA foreign_keys = OFF")
    return db.write()


def _rows(db: Database, sql: str, *parameters: object) -> Iterator[dict[str, Any]]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)
