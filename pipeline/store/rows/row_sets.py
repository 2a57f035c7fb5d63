"""Every run's rows, kept for good. A row that did not change is not stored again."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from sys import intern
from typing import Any

from msgspec import Raw

from pipeline.model.record import from_json, to_json
from pipeline.model.row import Data, DetailPage, FieldError, Row
from pipeline.model.run import Run
from pipeline.store.db.database import Database
from pipeline.store.rows import row_dates

OPEN = 2**62

# The spans of edition :edition of :spec, as `s`.
IN_EDITION = "s.spec = :spec AND s.since <= :edition AND s.until > :edition"

_INCOMING = "(row_key, digest, data_json, errors_json, valid, pending, page, detail_page)"
_PAGES = "(n INTEGER PRIMARY KEY, url, snapshot, url_id)"
_WANTED = "(version_id, url_id, detail_url_id)"


def row_columns(holder: str, edition: str) -> str:
    """What `to_row` reads, for a query with `v` (the version) and `holder` (what has the URLs)."""

    def page(column: str) -> str:
        return f"""
            (SELECT url FROM urls WHERE id = {holder}.{column}),
            (SELECT snapshot FROM page_spans AS p
             WHERE p.spec = {holder}.spec AND p.url_id = {holder}.{column} AND p.until > {edition}
             ORDER BY p.until LIMIT 1)"""

    values = f"v.row_key, {row_dates.dated(edition)}, v.errors_json, v.valid, v.pending"
    return f"{values}, {page('url_id')}, {page('detail_url_id')}"


def to_row(columns: tuple[Any, ...]) -> Row:
    return _row(columns, from_json(columns[1], Data))


def to_line(columns: tuple[Any, ...]) -> bytes:
    """The row as a line of JSON, which takes its data as that is stored."""
    return to_json(_row(columns, Raw(columns[1]))) + b"\n"


def _row(columns: tuple[Any, ...], data: Any) -> Row:
    key, _, errors, valid, pending, url, snapshot, detail_url, detail_snapshot = columns
    return Row(
        key or None,
        data,
        bool(valid),
        from_json(errors, tuple[FieldError, ...]) if errors else (),
        url,
        snapshot,
        DetailPage(detail_url, detail_snapshot) if detail_url else None,
        bool(pending),
    )


def rows(db: Database, run: Run) -> Iterator[Row]:
    """A run's rows, valid or not, in no promised order."""
    return _select(db, run, "")


def invalid_rows(db: Database, run: Run, limit: int) -> list[Row]:
    return list(_select(db, run, f"AND NOT v.valid AND NOT v.pending LIMIT {limit:d}"))


def _select(db: Database, run: Run, narrowing: str) -> Iterator[Row]:
    cursor = db.execute(
        f"""
        SELECT {row_columns("s", ":edition")}
        FROM row_spans AS s CROSS JOIN row_versions AS v ON v.id = s.version_id
        WHERE {IN_EDITION} {narrowing}
        """,
        {"spec": run.spec, "edition": run.edition},
    )
    return map(to_row, cursor)


def sha256_of(db: Database, run: Run) -> str | None:
    """The hash of the run's `rows.jsonl`. None if it has no rows stored."""
    found: str | None = db.value("SELECT sha256 FROM editions WHERE id = ?", (run.edition,))
    return found


def digest(content: bytes) -> int:
    """What tells one key's versions apart, from the JSON of a row's data and errors."""
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def store(
    db: Database, spec: str, sha256: str, lines: Iterable[Row], *, dated: bool = False
) -> int:
    """The edition that holds the rows of the file with this hash. A comparison's are `dated`."""
    last = db.execute(
        "SELECT id, sha256 FROM editions WHERE spec = ? ORDER BY id DESC LIMIT 1", (spec,)
    ).fetchall()
    if last and last[0][1] == sha256:
        return int(last[0][0])
    dates: row_dates.Dates = {}
    with (
        db.in_bulk(),
        db.scratch("incoming", _INCOMING),
        db.scratch("incoming_pages", _PAGES),
        db.scratch("wanted", _WANTED),
    ):
        with db.read():
            _load(db, row_dates.undated(lines, dates) if dated else lines)
        with db.write():
            edition = db.insert("editions", {"spec": spec, "sha256": sha256})
            row_dates.save(db, edition, dates)
            for statement in _MERGE:
                db.execute(statement, {"spec": spec, "edition": edition, "open": OPEN})
    return edition


def _load(db: Database, lines: Iterable[Row]) -> None:
    pages: dict[str, int] = {}
    keyless: Counter[int] = Counter()

    def number(url: str, snapshot: str) -> int:
        if url not in pages:
            sql = "INSERT INTO incoming_pages (n, url, snapshot) VALUES (?, ?, ?)"
            db.execute(sql, (pages.setdefault(intern(url), len(pages)), url, snapshot))
        return pages[url]

    def columns(row: Row) -> tuple[object, ...]:
        data = to_json(row.data)
        errors = to_json(row.errors) if row.errors else b""
        page = number(row.url, row.snapshot)
        identity = data + errors
        if row.key is None:  # equal rows without a key are still separate rows
            keyless[page] += 1
            identity += b"%d" % keyless[page]
        detail = row.detail and number(row.detail.url, row.detail.snapshot)
        text = (data.decode(), errors.decode() or None)
        return (row.key or "", digest(identity), *text, row.valid, row.pending, page, detail)

    db.execute_many("INSERT INTO incoming VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(columns, lines))


_MERGE = (
    "INSERT INTO urls (url) SELECT url FROM incoming_pages WHERE true ON CONFLICT DO NOTHING",
    "UPDATE incoming_pages SET url_id = (SELECT id FROM urls WHERE url = incoming_pages.url)",
    """
    UPDATE page_spans SET until = :edition
    WHERE spec = :spec AND until = :open AND (url_id, snapshot) IN (
        SELECT p.url_id, p.snapshot FROM incoming_pages AS i
        CROSS JOIN page_spans AS p ON p.spec = :spec AND p.url_id = i.url_id AND p.until = :open
        WHERE p.snapshot != i.snapshot)
    """,
    """
    INSERT INTO page_spans (spec, url_id, until, since, snapshot)
    SELECT :spec, url_id, :open, :edition, snapshot FROM incoming_pages
    WHERE true ON CONFLICT DO NOTHING
    """,
    """
    INSERT INTO row_versions (spec, row_key, digest, data_json, errors_json, valid, pending)
    SELECT :spec, row_key, digest, data_json, errors_json, valid, pending FROM incoming
    WHERE true ON CONFLICT DO NOTHING
    """,
    """
    INSERT INTO wanted
    SELECT v.id,
        (SELECT url_id FROM incoming_pages WHERE n = i.page),
        (SELECT url_id FROM incoming_pages WHERE n = i.detail_page)
    FROM incoming AS i
    CROSS JOIN row_versions AS v ON v.spec = :spec AND v.row_key = i.row_key AND v.digest = i.digest
    """,
    "CREATE INDEX IF NOT EXISTS temp.wanted_by_version ON wanted (version_id)",
    """
    UPDATE row_spans AS s SET until = :edition
    WHERE spec = :spec AND until = :open AND NOT EXISTS (
        SELECT 1 FROM wanted AS w WHERE w.version_id = +s.version_id
        AND w.url_id = s.url_id AND w.detail_url_id IS s.detail_url_id)
    """,
    """
    INSERT INTO row_spans (spec, version_id, url_id, detail_url_id, since, until)
    SELECT :spec, version_id, url_id, detail_url_id, :edition, :open FROM wanted AS w
    WHERE NOT EXISTS (
        SELECT 1 FROM row_spans AS s INDEXED BY row_spans_by_version
        WHERE s.version_id = w.version_id AND s.until = :open
        AND s.url_id = w.url_id AND s.detail_url_id IS w.detail_url_id)
    ORDER BY w.rowid
    """,
)
