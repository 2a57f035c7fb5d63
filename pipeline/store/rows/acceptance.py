"""Moving the current table to an accepted run. This is the only place where a row is removed."""

from collections.abc import Iterable, Sequence

from pipeline.model.record import from_json
from pipeline.model.row import Data, key_of
from pipeline.model.run import Run
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows.absence import CLEARED, Fate
from pipeline.store.rows.corrections import NEW_KEY
from pipeline.store.rows.row_sets import IN_EDITION

_PRESENT = """(
    row_key TEXT PRIMARY KEY, position INTEGER, valid INTEGER,
    version_id INTEGER, url_id INTEGER, detail_url_id INTEGER
) WITHOUT ROWID"""


def apply(
    db: Database,
    run: Run,
    fates: Iterable[tuple[int, Fate]],
    key: Sequence[str],
    removed_after: int,
) -> None:
    """Make `run` the baseline. Its valid rows replace the table's.

    A row that it lacks is gone if the run is complete, unless `fates` says otherwise.
    """
    with (
        db.in_bulk(),
        db.write(),
        db.scratch("present", _PRESENT),
        db.scratch("absent", "(id INTEGER PRIMARY KEY, fate TEXT)"),
        db.scratch("leaving", "(id INTEGER PRIMARY KEY)"),
    ):
        before = runs.baseline(db, run.spec)
        values = {
            "spec": run.spec,
            "run": run.id,
            "crawl": run.crawl_id,
            "edition": run.edition,
            "before": before and before.id,
            "fate": "gone" if run.complete else "unread",
            "removed_after": removed_after,
        }
        for statement in _COMPARE:
            db.execute(statement, values)
        db.execute_many("UPDATE absent SET fate = ?2 WHERE id = ?1", fates)
        for statement in _TAKE_ROWS + _FIND_LEAVING:
            db.execute(statement, values)
        db.execute_many("INSERT OR IGNORE INTO leaving VALUES (?)", _rekeyed(db, key))
        for statement in _REMOVE:
            db.execute(statement, values)
        runs.update(db, run.id, applied=True)


def _rekeyed(db: Database, key: Sequence[str]) -> list[tuple[int]]:
    """Rows that the run has under another key, since that was corrected or `extract.key` edited."""
    absent = db.execute(
        f"""
        SELECT id, row_key, {NEW_KEY}, (SELECT data_json FROM row_versions WHERE id = version_id)
        FROM accepted AS a WHERE id IN (SELECT id FROM absent) AND id NOT IN leaving
        """
    )
    return [
        (row_id,)
        for row_id, old_key, corrected, data in absent
        for new_key in {corrected, key_of(from_json(data, Data), key) if key else None}
        if new_key not in (None, old_key)
        and db.value("SELECT valid FROM present WHERE row_key = ?", (new_key,))
    ]


_COMPARE = (
    f"""
    INSERT OR IGNORE INTO present
    SELECT v.row_key, s.id, v.valid, v.id, s.url_id, s.detail_url_id
    FROM row_spans AS s JOIN row_versions AS v ON v.id = s.version_id
    WHERE {IN_EDITION} AND v.row_key != '' ORDER BY v.row_key, v.valid DESC
    """,
    # In the order of the keys, so that both tables are read from end to end and not at random.
    f"""
    INSERT INTO absent SELECT id, iif({NEW_KEY} IN (SELECT row_key FROM present), 'unread', :fate)
    FROM accepted AS a
    WHERE spec = :spec AND row_key NOT IN (SELECT row_key FROM present) ORDER BY row_key
    """,
)

_TAKE_ROWS = (
    """
    INSERT INTO changes (run_id, row_key, old_version, new_version)
    SELECT :run, p.row_key, a.version_id, p.version_id
    FROM present AS p LEFT JOIN accepted AS a ON a.spec = :spec AND a.row_key = p.row_key
    WHERE p.valid AND a.version_id IS NOT p.version_id ORDER BY p.position
    """,
    """
    UPDATE accepted SET confirmed_run = :before
    WHERE confirmed_run IS NULL AND id IN (
        SELECT id FROM absent
        UNION ALL
        SELECT a.id FROM present AS p
        CROSS JOIN accepted AS a ON a.spec = :spec AND a.row_key = p.row_key WHERE NOT p.valid)
    """,
    """
    UPDATE accepted SET stale = true, missed = 0, missed_crawl = NULL, missing_since = NULL
    WHERE spec = :spec AND row_key IN (SELECT row_key FROM present WHERE NOT valid)
    """,
    """
    INSERT INTO accepted (spec, row_key, version_id, url_id, detail_url_id)
    SELECT :spec, row_key, version_id, url_id, detail_url_id FROM present WHERE valid
    ORDER BY position
    ON CONFLICT (spec, row_key) DO UPDATE SET
        version_id = excluded.version_id, url_id = excluded.url_id,
        detail_url_id = excluded.detail_url_id,
        confirmed_run = NULL, stale = false, missed = 0, missed_crawl = NULL, missing_since = NULL
    WHERE confirmed_run IS NOT NULL OR version_id != excluded.version_id
        OR url_id != excluded.url_id OR detail_url_id IS NOT excluded.detail_url_id
    """,
)

_FIND_LEAVING = (
    """
    UPDATE accepted SET missing_since = NULL, missed = 0
    WHERE id IN (SELECT id FROM absent WHERE fate = 'linked') AND missing_since NOT NULL
    """,
    """
    UPDATE accepted SET missing_since = :crawl
    WHERE id IN (SELECT id FROM absent WHERE fate IN ('missing', 'gone')) AND missing_since IS NULL
    """,
    """
    UPDATE accepted SET missed = missed + 1, missed_crawl = :crawl
    WHERE id IN (SELECT id FROM absent WHERE fate = 'gone') AND missed_crawl IS NOT :crawl
    """,
    f"""
    INSERT INTO leaving SELECT id FROM absent CROSS JOIN accepted USING (id)
    WHERE missed >= :removed_after AND missed_crawl = :crawl OR missed >= {CLEARED}
    """,
)

_REMOVE = (
    """
    INSERT INTO changes (run_id, row_key, old_version)
    SELECT :run, row_key, version_id FROM accepted WHERE id IN leaving ORDER BY id
    """,
    "DELETE FROM accepted WHERE id IN leaving",
)
