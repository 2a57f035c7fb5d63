"""A spec's name in the database, and the first name that it keeps in the world outside."""

from itertools import chain, count

from pipeline.store.db.database import Database


def first_name(db: Database, spec: str) -> str:
    """What marks its sinks, makes its event ids and names its media folder. No rename changes it.

    A spec that reuses another's first name gets a number after it, as in `mugs.2`.
    """
    given: dict[str, str] = dict(db.execute("SELECT spec, first_name FROM renames"))
    candidates = chain([spec], (f"{spec}.{number}" for number in count(2)))
    return given.get(spec) or next(name for name in candidates if name not in given.values())


def current_name(db: Database, first: str) -> str:
    found = db.value("SELECT spec FROM renames WHERE first_name = ?", (first,))
    return str(found or first.partition(".")[0])


def is_used(db: Database, spec: str) -> bool:
    return any(
        db.value(f'SELECT 1 FROM "{table}" WHERE "{column}" = ? LIMIT 1', (spec,))
        for table, column in _columns(db)
    )


def rename(db: Database, old: str, new: str) -> None:
    """In one transaction. Doing it again changes nothing."""
    with db.write(durable=True):
        if is_used(db, old):
            db.insert("renames", {"spec": old, "first_name": first_name(db, old)}, replace=True)
        db.execute("PRAGMA defer_foreign_keys = ON")
        for table, column in _columns(db):
            db.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE "{column}" = ?', (new, old))
        db.execute("DELETE FROM builds WHERE spec = ? AND name = 'run.json'", (new,))  # names it


def _columns(db: Database) -> list[tuple[str, str]]:
    """Wherever a table holds a spec's name, the column is called `spec`."""
    sql = """
        SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table' AND c.name = iif(t.name = 'specs', 'name', 'spec')
        """
    return db.execute(sql).fetchall()
