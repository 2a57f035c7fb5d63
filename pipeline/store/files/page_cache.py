"""What each page of a spec's latest crawl gave, in a file that may be lost at any time."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_PREPARE = """
    PRAGMA synchronous = OFF;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS pages (name BLOB PRIMARY KEY, checksum INTEGER, body BLOB);
"""


class PageCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def keep_only(self, wanted: set[bytes]) -> set[bytes]:
        """Drop every other entry, and any that is damaged. Gives `wanted`, less what remains."""
        sql = "SELECT rowid, CAST(name AS BLOB), checksum, CAST(body AS BLOB) FROM pages"
        for rowid, name, checksum, body in self._execute(sql):
            if name in wanted and body and zlib.crc32(name + body) == checksum:
                wanted.remove(name)
            else:
                self._execute("DELETE FROM pages WHERE rowid = ?", (rowid,))
        return wanted

    def put(self, name: bytes, body: bytes) -> None:
        self._execute("REPLACE INTO pages VALUES (?, ?, ?)", (name, zlib.crc32(name + body), body))

    def get(self, name: bytes) -> bytes:
        return bytes(self._execute("SELECT body FROM pages WHERE name = ?", (name,)).fetchone()[0])


@contextmanager
def opened(path: Path | None) -> Iterator[PageCache]:
    """One transaction. With no path, the cache is a temporary file."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not _is_sound(path):
            path.unlink()
    with closing(sqlite3.connect(path or "")) as connection, connection:
        connection.executescript(_PREPARE)
        yield PageCache(connection)


def _is_sound(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        try:
            return connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        except (sqlite3.DatabaseError, UnicodeError):
            return False
