"""The accepted rows that a run lacks, and those that no run has confirmed lately."""

from collections import Counter
from sys import intern
from typing import Literal

from pipeline.model.record import Record, from_json
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows.corrections import NEW_KEY
from pipeline.store.rows.row_sets import IN_EDITION

Fate = Literal[
    "unread",  # the crawl says nothing of the row
    "linked",  # the site links to its page, which was not read
    "missing",  # it is not where it was, which is not yet evidence that it has left
    "gone",
]
_RECENT_RUNS = 8  # an outage seldom lasts longer
_AS_A_WHOLE = 0.9  # rows that were sold and restocked come back in part
CLEARED = 2**31  # as `accepted.missed`: a person has said that the row may go


class Absent(Record, frozen=True, gc=False):
    """Accepted rows that a run lacks, and that were last seen together."""

    ids: list[int]
    url: str
    detail_url: str | None
    confirmed_run: int
    missing_since: int | None  # the first crawl that did not find them where they were


class Unconfirmed(Record, frozen=True):
    rows: int
    since: str  # when the one that waited longest was last confirmed
    url: str  # where


_IN_RUN = f"""
    SELECT 1 FROM row_versions AS v
    CROSS JOIN row_spans AS s INDEXED BY row_spans_by_version ON s.version_id = v.id
    WHERE v.spec = :spec AND v.row_key IN (a.row_key, {NEW_KEY}) AND {IN_EDITION}
"""
# Rows that wait out `removed_after` are accounted for.
_UNCONFIRMED = "spec = :spec AND confirmed_run <= :run AND missed = 0"


def absent(db: Database, spec: str, edition: int) -> list[Absent]:
    baseline = runs.baseline(db, spec)
    sql = f"""
        SELECT json_group_array(a.id), (SELECT url FROM urls WHERE id = url_id),
            (SELECT url FROM urls WHERE id = detail_url_id),
            coalesce(confirmed_run, :baseline), missing_since
        FROM accepted AS a WHERE spec = :spec AND NOT EXISTS ({_IN_RUN})
        GROUP BY url_id, detail_url_id, confirmed_run, missing_since
        """
    values = {"spec": spec, "edition": edition, "baseline": baseline and baseline.id}
    with db.in_bulk():
        return [Absent(from_json(ids, list[int]), *rest) for ids, *rest in db.execute(sql, values)]


def absent_keys(db: Database, spec: str, edition: int) -> dict[str, str]:
    """The accepted keys that the edition lacks, each with the page that last had it."""
    sql = f"""
        SELECT row_key, (SELECT url FROM urls WHERE id = url_id) FROM accepted AS a
        WHERE spec = :spec AND NOT EXISTS ({_IN_RUN})
        """
    return {key: intern(url) for key, url in db.execute(sql, {"spec": spec, "edition": edition})}


def count_not_valid(db: Database, spec: str, edition: int) -> int:
    """The accepted rows that keep their values, as the edition has them invalid or pending."""
    sql = f"""
        SELECT count(DISTINCT a.id) FROM row_spans AS s
        CROSS JOIN row_versions AS v ON v.id = s.version_id
        CROSS JOIN accepted AS a ON a.spec = :spec AND a.row_key = v.row_key
        WHERE {IN_EDITION} AND NOT v.valid
        """
    return int(db.value(sql, {"spec": spec, "edition": edition}))


def largest_loss_undone(db: Database, spec: str, edition: int) -> int:
    """The most rows that one recent run lost, of which the edition brings nearly all back."""
    sql = f"""
        SELECT max(rows) FROM (
            SELECT count(*) AS rows, avg(EXISTS ({_IN_RUN})) AS back FROM (
                SELECT row_key, version_id, -missing_since AS loss FROM accepted
                WHERE spec = :spec AND confirmed_run NOT NULL AND missing_since NOT NULL
                UNION ALL
                SELECT row_key, old_version, run_id FROM changes AS c
                WHERE new_version IS NULL AND run_id IN (
                    SELECT id FROM runs WHERE spec = :spec AND applied ORDER BY id DESC LIMIT :runs)
                AND NOT EXISTS (SELECT 1 FROM accepted WHERE spec = :spec AND row_key = c.row_key)
            ) AS a GROUP BY loss)
        WHERE back >= :share
        """
    values = {"spec": spec, "edition": edition, "runs": _RECENT_RUNS, "share": _AS_A_WHOLE}
    return int(db.value(sql, values) or 0)


def count_missing(db: Database, spec: str) -> int:
    sql = "SELECT count(missing_since) FROM accepted WHERE spec = ? AND confirmed_run NOT NULL"
    return int(db.value(sql, (spec,)))


def rows_by_page(db: Database, spec: str) -> Counter[str]:
    """How many accepted rows each page gave, without those that are known to be missing."""
    sql = """
        SELECT (SELECT url FROM urls WHERE id = url_id), count(*) FROM accepted
        WHERE spec = ? AND missing_since IS NULL GROUP BY url_id
        """
    return Counter({intern(url): rows for url, rows in db.execute(sql, (spec,))})


def crawls_waited(db: Database, spec: str) -> int:
    """How many crawls have been accepted since the row that waited longest was confirmed."""
    sql = """
        SELECT count(DISTINCT crawl_id) FROM runs WHERE spec = :spec AND applied AND id > (
            SELECT min(confirmed_run) FROM accepted WHERE spec = :spec AND confirmed_run NOT NULL)
        """
    return int(db.value(sql, {"spec": spec}))


def any_unconfirmed(db: Database, spec: str) -> bool:
    sql = "SELECT 1 FROM accepted WHERE spec = ? AND confirmed_run NOT NULL LIMIT 1"
    return bool(db.value(sql, (spec,)))


def unconfirmed(db: Database, spec: str, after_run: int) -> Unconfirmed | None:
    """The rows that no run has confirmed after that one."""
    sql = f"""
        SELECT count(*) AS rows, min(confirmed_run),
            (SELECT url FROM urls WHERE id = url_id) AS url,
            (SELECT observed_at FROM runs WHERE id = confirmed_run) AS since
        FROM accepted WHERE {_UNCONFIRMED} GROUP BY spec
        """
    return db.record(Unconfirmed, sql, {"spec": spec, "run": after_run})


def clear_for_removal(db: Database, spec: str, after_run: int) -> int:
    """Let those of `unconfirmed` go with the next crawl that lacks them. Gives their number."""
    sql = f"UPDATE accepted SET missed = {CLEARED} WHERE {_UNCONFIRMED} AND NOT stale"
    return db.execute(sql, {"spec": spec, "run": after_run}).rowcount
