"""Rows over time: the difference between two runs, and one key through all of them."""

from collections.abc import Iterator
from itertools import groupby

from pipeline.model.record import Record, to_json
from pipeline.model.row import Change, Row
from pipeline.model.run import Run, State
from pipeline.store.db import retention, runs
from pipeline.store.db.database import Database
from pipeline.store.rows import corrections, row_sets
from pipeline.store.rows.accepted import to_change

Span = tuple[int, int, int, int]  # its id, its version, and the editions since and until


class RowVersion(Record, frozen=True):
    """A stretch of runs in which a key had the same content, or was gone.

    If any of them was accepted, `run` and `evidence_run` are accepted ones.
    """

    run: int  # the first of them
    state: State
    observed_at: str
    last_observed_at: str
    row: Row | None
    evidence_run: int  # whose page `row` names: the first or, once that is pruned, the last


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
    seen: list[tuple[Run, Span | None]] = []
    for run in sorted(runs.newest_first(db, spec), key=lambda run: (run.crawl_id, run.id)):
        if run.edition is None or (accepted_only and run.state != "succeeded"):
            continue
        span = next((s for s in spans if s[2] <= run.edition < s[3]), None)
        if span or (seen and _shows_gone(db, run, key, spans)):
            seen.append((run, span))
    stretches = groupby(seen, key=lambda pair: pair[1] and pair[1][1])
    pruned = retention.pruned_runs(db, spec, ())
    return [_version(db, list(stretch), pruned) for _, stretch in stretches]


def _version(db: Database, stretch: list[tuple[Run, Span | None]], pruned: set[int]) -> RowVersion:
    counted = [pair for pair in stretch if pair[0].state == "succeeded"] or stretch
    first, _ = counted[0]
    evidence, span = counted[-1 if first.id in pruned else 0]
    row = _row(db, evidence, span[0]) if span else None
    since, until = stretch[0][0].observed_at, stretch[-1][0].observed_at
    return RowVersion(first.id, first.state, since, until, row, evidence.id)


def _shows_gone(db: Database, run: Run, key: str, spans: list[Span]) -> bool:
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
