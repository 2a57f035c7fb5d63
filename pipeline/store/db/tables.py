"""sqlite-utils without its look at the schema and its savepoint for every record written.

Those are half of what logging a page costs. Our tables come from migrations alone, and are written
in a transaction that is rolled back as a whole.
"""

import sqlite3
from contextlib import nullcontext
from typing import Any

import sqlite_utils

_primary_keys: dict[str, list[str]] = {}  # by table


def wrapped(connection: sqlite3.Connection) -> sqlite_utils.Database:
    return sqlite_utils.Database(connection, recursive_triggers=False, execute_plugins=False)


class Table(sqlite_utils.db.Table):
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        super().__init__(_Joined(connection, recursive_triggers=False, execute_plugins=False), name)

    def exists(self) -> bool:
        """So a name that is misspelt is an error, and no new table."""
        return True

    @property
    def pks(self) -> list[str]:
        if self.name not in _primary_keys:
            _primary_keys[self.name] = super().pks
        return _primary_keys[self.name]


class _Joined(sqlite_utils.Database):
    def atomic(self) -> Any:
        return nullcontext(self) if self.conn.in_transaction else super().atomic()
