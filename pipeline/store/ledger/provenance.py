"""The `with` columns: where and when a row was last seen, and when it got its values."""

from collections.abc import Sequence

from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.store.crawl.rechecks import seen_at
from pipeline.store.db.database import Database
from pipeline.store.rows.row_dates import dated

# The last accepted run, up to :run, that had this version of a row.
_LAST_SEEN = """
    FROM runs AS r CROSS JOIN row_spans AS s INDEXED BY row_spans_by_version
    WHERE r.spec = :spec AND r.id <= :run AND (r.applied OR r.id = :run)
    AND s.version_id = :version AND s.since <= r.edition AND s.until > r.edition
    ORDER BY r.id DESC LIMIT 1
"""
_QUERIES = {
    "_seen_at": f"SELECT {seen_at('r', 's')} {_LAST_SEEN}",
    "_url": f"""
        SELECT (SELECT url FROM urls WHERE id = coalesce(s.detail_url_id, s.url_id)) {_LAST_SEEN}
        """,
    "_changed_at": """
        SELECT observed_at FROM runs WHERE id = (
            SELECT max(run_id) FROM changes INDEXED BY changes_by_versions
            WHERE new_version = :version AND run_id <= :run)
        """,
}
_DATED = f"""
    SELECT {dated(f"(SELECT r.edition {_LAST_SEEN})")} FROM row_versions AS v WHERE id = :version
    """


def with_dates(db: Database, run: Run, version: int) -> str:
    """The JSON of a comparison's row, with the dates that it last had up to that run."""
    return str(db.value(_DATED, {"spec": run.spec, "run": run.id, "version": version}))


def of_version(db: Database, run: Run, version: int | None, names: Sequence[str]) -> Data:
    """As they stood when the run was accepted, so that a row which is sent again is the same."""
    values = {"spec": run.spec, "run": run.id, "version": version}
    return {name: db.value(_QUERIES[name], values) for name in names}
