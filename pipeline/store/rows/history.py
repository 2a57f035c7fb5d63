"""Rows over time: the difference between two runs, and one key through all of them."""

from collections.abc import Iterator

from pipeline.model.record import Record, to_json
from pipeline.model.row import Change, Row
from pipeline.model.run import Run, State
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows import corrections, row_sets
from pipeline.store.rows.accepted import to_change


class RowVersion(Record, frozen=True):
    """A stretch of runs in which a key had the same content, or was gone."""

    run: int  # the first of them, whose page is the evidence
    state: State
    observed_at: str
    last_observed_at: str
    row: Row | None


def difference(db: Database, old: Run | None, new: Run) -> Iterator[Change]:
    """How the valid rows differ, by key. A key counts as removed only if `new` is complete."""
    cursor = db.execute(
        """
        WITH differing AS (
            SELECT v.row_key, v.id, v.valid, s.since <= :new AND s.until > :new AS in_new
            FROM row_spans AS s CROSS JOIN row_versions AS v ON v.id = s.version_id
            WHERE s.spec = :spec AND s.until > min(:old, :new) AND v.row_key != ''
            AND (s.since <= :old AND s.until > :old) != (s.since <= :new AND s.until > :new)
        ), paired AS (
            SELECT row_key, max(in_new) AS present,
                max(iif(valid AND NOT in_new, id, NULL)) AS was,
                max(iif(valid AND in_new, id, NULL)) AS is_now
            FROM differing GROUP BY row_key
        )
        SELECT row_key,
            (SELECT data_json FROM row_versions WHERE id = was),
            (SELECT data_json FROM row_versions WHERE id = is_now)
        FROM paired
        WHERE was IS NOT is_now AND (is_now IS NOT NULL OR (NOT present AND :complete))
        ORDER BY row_key
        """,
        {
            "spec": new.spec,
            "old": (old and old.edition) or 0,
            "new": new.edition,
            "complete": new.complete,
        },
    )
    changes = (to_change(*columns) for columns in cursor)
    return (change for change in changes if change.change != "changed" or change.fields)


def of_key(db: Database, spec: str, key: str, *, accepted_only: bool = True) -> list[RowVersion]:
    """Each content that the key has had, oldest first, also from before an upgrade corrected it."""
    spans = db.execute(
        """
        SELECT s.id, s.version_id, s.since, s.until
        FROM row_versions AS v CROSS JOIN row_spans AS s ON s.version_id = v.id
        WHERE v.spec = ? AND v.row_key IN (SELECT value FROM json_each(?))
        AND v.row_key != '' AND NOT v.pending
        """,
        (spec, to_json(corrections.former_keys(db, spec, key)).decode()),
    ).fetchall()
    sightings: list[RowVersion] = []
    version = None
    for run in sorted(runs.newest_first(db, spec), key=lambda run: (run.crawl_id, run.id)):
        if run.edition is None or (accepted_only and run.state != "succeeded"):
            continue
        span = next((s for s in spans if s[2] <= run.edition < s[3]), None)
        if span is None and not (sightings and _shows_gone(db, run, key, spans)):
            continue
        if sightings and version == (span and span[1]):
            last = sightings.pop()
            sighting = RowVersion(last.run, last.state, last.observed_at, run.observed_at, last.row)
        else:
            row = _row(db, run, span[0]) if span else None
            sighting = RowVersion(run.id, run.state, run.observed_at, run.observed_at, row)
        sightings.append(sighting)
        version = span and span[1]
    return sightings


def _shows_gone(db: Database, run: Run, key: str, spans: list[tuple[int, ...]]) -> bool:
    """The run removed the key, or read the whole site without it."""
    sql = "SELECT 1 FROM changes WHERE new_version IS NULL AND old_version = ? AND +run_id = ?"
    if run.complete:
        return not _pending(db, run, key)
    return any(db.value(sql, (version, run.id)) for version in {span[1] for span in spans})


def _pending(db: Database, run: Run, key: str) -> bool:
    sql = f"""
        SELECT 1 FROM row_versions AS v CROSS JOIN row_spans AS s ON s.version_id = v.id
        WHERE v.spec = :spec AND v.row_key = :key AND v.pending AND {row_sets.IN_EDITION}
        """
    return bool(db.value(sql, {"spec": run.spec, "key": key, "edition": run.edition}))


def _row(db: Database, run: Run, span_id: int) -> Row:
    sql = f"""
        SELECT {row_sets.row_columns("s", ":edition")}
        FROM row_spans AS s JOIN row_versions AS v ON v.id = s.version_id WHERE s.id = :id
        """
    return row_sets.to_row(db.execute(sql, {"id": span_id, "edition": run.edition}).fetchall()[0])
