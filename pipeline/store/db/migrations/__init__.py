"""Format N of the database is the SQL of the folders 1 to N. A released folder never changes."""

import sqlite3
from pathlib import Path

from pipeline.model.errors import StoreError


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database up to date, one format at a time, each wholly or not at all."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 0 and connection.execute("SELECT 1 FROM sqlite_schema").fetchall():
        raise StoreError("DATABASE_PATH names a database that is not Winnow's: choose another")
    connection.execute("PRAGMA journal_mode = WAL")
    for folder in sorted(Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]"))[version:]:
        script = "\n".join(part.read_text("utf-8") for part in sorted(folder.glob("*.sql")))
        connection.executescript(
            f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {int(folder.name)};\nCOMMIT;"
        )
