"""Accepted rows as a newer extractor reads them, until a run brings their sinks up to date."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data, Row
from pipeline.store.db.database import Database

# For a query with `a`, a row of `accepted`. NULL unless it has been corrected.
NEW_KEY = "(SELECT new_key FROM corrections WHERE version_id = a.version_id)"


def save(db: Database, spec: str, pairs: Iterable[tuple[Row, Row]]) -> None:
    """Each pair is an accepted row, and what it has become."""
    db.execute_many(
        """
        REPLACE INTO corrections (version_id, new_key, data_json)
        SELECT version_id, ?, ? FROM accepted WHERE spec = ? AND row_key = ?
        """,
        ((new.key, to_json(new.data).decode(), spec, old.key) for old, new in pairs),
    )


def applied(db: Database, spec: str, rows: Iterable[Row]) -> Iterator[Row]:
    """These accepted rows, each corrected where there is a correction."""
    sql = """
        SELECT a.row_key, c.new_key, c.data_json FROM accepted AS a
        JOIN corrections AS c USING (version_id) WHERE a.spec = ?
        """
    known = {key: corrected for key, *corrected in db.execute(sql, (spec,))}
    for row in rows:
        found = known.get(row.key)
        yield replace(row, key=found[0], data=from_json(found[1], Data)) if found else row


def former_keys(db: Database, spec: str, key: str) -> list[str]:
    """The key, and those that it had before it was corrected."""
    sql = """
        WITH RECURSIVE known (row_key) AS (
            VALUES (:key)
            UNION
            SELECT v.row_key FROM known CROSS JOIN corrections AS c ON c.new_key = known.row_key
            CROSS JOIN row_versions AS v ON v.id = c.version_id WHERE v.spec = :spec
        )
        SELECT row_key FROM known
        """
    return [known for (known,) in db.execute(sql, {"spec": spec, "key": key})]
