"""What can be wrong inside the database: its pages, its references and its hashes."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator

from pipeline.model.errors import SnapshotError
from pipeline.model.wording import count
from pipeline.spec.catalog import name_problem
from pipeline.store.db.database import Database
from pipeline.store.db.names import first_name
from pipeline.store.files.snapshots import unpack
from pipeline.store.rows import row_sets

# Tables whose `body` is packed like a snapshot, under the hash in `sha256`.
PACKED = ("manifests", "judgements")

# The references that the schema does not declare, to keep writing quick.
_REFERENCES = {
    "urls": (
        "links.url_id",
        "links.parent_id",
        "row_spans.url_id",
        "row_spans.detail_url_id",
        "page_spans.url_id",
        "accepted.url_id",
        "accepted.detail_url_id",
        "responses.url_id",
        "latest_responses.url_id",
        "kept_pages.url_id",
    ),
    "runs": ("fetch_log.run_id", "accepted.confirmed_run"),
    "crawls": ("runs.crawl_id", "last_asked.crawl_id", "accepted.missing_since"),
    "responses": (
        "fetch_log.response_id",
        "latest_responses.last_id",
        "latest_responses.settled_id",
    ),
    "row_versions": ("changes.old_version", "changes.new_version", "plan_entries.version_id"),
}


def unreadable(db: Database) -> list[str]:
    """Why SQLite itself does not trust the file."""
    try:
        found = [line for (line,) in db.execute("PRAGMA integrity_check(5)")]
    except sqlite3.DatabaseError as error:
        return [str(error)]
    return [] if found == ["ok"] else found


def faults(db: Database) -> list[str]:
    with db.read():
        return [*_dangling(db), *_altered(db), *unsafe_names(db)]


def unsafe_names(db: Database) -> list[str]:
    """These become paths, so a database from elsewhere must have only real ones."""
    sql = "SELECT name FROM specs UNION SELECT spec FROM runs UNION SELECT spec FROM crawls"
    names = [name for (name,) in db.execute(sql)]
    names += (re.sub(r"\.\d+$", "", n) for (n,) in db.execute("SELECT first_name FROM renames"))
    found = [f"no spec can be named {name!r}" for name in names if name_problem(name)]
    outside = """
        SELECT coalesce(path, stem) FROM media WHERE stem GLOB '*[^0-9a-f/_]*' OR stem GLOB '/*'
            OR instr(path, '..') OR spec = ? AND instr(path, 'artifacts/' || ? || '/media/') != 1
        """
    owners = db.execute("SELECT DISTINCT spec FROM media").fetchall()
    paths = {p: 0 for (s,) in owners for (p,) in db.execute(outside, (s, first_name(db, s)))}
    return found + [f"no media file can be at {path!r}" for path in paths]


def run_hashes(db: Database) -> list[tuple[int, str, str | None, str | None]]:
    """Each run's id and spec, and the hashes of its `rows.jsonl` and `manifest.jsonl`."""
    sql = """
        SELECT r.id, r.spec, e.sha256, c.manifest FROM runs AS r
        LEFT JOIN editions AS e ON e.id = r.edition LEFT JOIN crawls AS c ON c.id = r.crawl_id
        """
    return db.execute(sql).fetchall()


def _dangling(db: Database) -> Iterator[str]:
    found = Counter(
        (child, parent) for child, _, parent, _ in db.execute("PRAGMA foreign_key_check")
    )
    for parent, references in _REFERENCES.items():
        for child, column in (reference.split(".") for reference in references):
            found[child, parent] += db.value(
                f"SELECT count(*) FROM {child}"
                f" WHERE {column} NOT NULL AND {column} NOT IN (SELECT id FROM {parent})"
            )
    found["crawls", "manifests"] = db.value(
        "SELECT count(*) FROM crawls WHERE manifest NOT IN (SELECT sha256 FROM manifests)"
        " AND manifest NOT NULL AND id NOT IN (SELECT crawl_id FROM pruned_crawls)"
    )
    for (child, parent), number in (+found).items():
        yield f"{child} has {count(number, 'reference')} to missing rows of {parent}"


def _altered(db: Database) -> Iterator[str]:
    for table in PACKED:
        for sha256, body in db.execute(f"SELECT sha256, CAST(body AS BLOB) FROM {table}"):
            try:
                unpack(sha256, body)
            except SnapshotError:
                yield f"the entry {sha256} of {table} does not match its hash"
    versions = db.execute(
        "SELECT digest, CAST(data_json || coalesce(errors_json, '') AS BLOB)"
        " FROM row_versions WHERE row_key != ''"
    )
    if altered := sum(digest != row_sets.digest(content) for digest, content in versions):
        yield f"row_versions has {count(altered, 'row')} whose values do not match their hash"
