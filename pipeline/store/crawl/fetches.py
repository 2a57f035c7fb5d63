"""The fetch log: every request and every robots refusal, and the latest copy of each URL."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import asdict, astuple

from pipeline.model.crawl import Page
from pipeline.model.record import Record
from pipeline.store.db.database import Database

MAX_REDIRECTS = 10


class Answer(Record, frozen=True):
    """What came of asking for a URL once. A 304 describes the stored copy that it confirms."""

    robots_decision: str
    status: int | None = None
    error: str | None = None
    bytes: int = 0
    snapshot: str | None = None
    content_type: str | None = None
    first_seen: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None  # where a redirect or a refresh leads, as a URL to request
    link: str | None = None
    variant: str | None = None  # a digest of the `fetch.headers` that it was asked for with

    @property
    def ok(self) -> bool:
        status = self.status or 0
        return self.error is None and (200 <= status < 300 or status == 304)

    @property
    def gone(self) -> bool:
        return self.status in (404, 410)

    @property
    def settled(self) -> bool:
        """Whether it tells what is at the URL, as a failure does not."""
        return self.ok or self.gone or self.location is not None


class FetchRecord(Record, frozen=True, omit_defaults=True):
    """A line of `fetches.jsonl`."""

    id: int
    run_id: int | None
    url: str
    requested_at: str
    status: int | None
    etag: str | None
    last_modified: str | None
    bytes: int
    snapshot_sha256: str | None
    from_cache: bool
    robots_decision: str
    error: str | None = None


_COLUMNS = ", ".join(Answer.__struct_fields__)
_LAST = f"""
    SELECT u.id, r.id, l.settled_id, {_COLUMNS} FROM urls AS u
    LEFT JOIN latest_responses AS l ON l.url_id = u.id LEFT JOIN responses AS r ON r.id = l.last_id
    WHERE u.url = ?
"""
_SETTLED = f"""
    SELECT {_COLUMNS} FROM urls AS u
    JOIN latest_responses AS l ON l.url_id = u.id JOIN responses AS r ON r.id = l.settled_id
    WHERE u.url = ?
"""


def log(
    db: Database, run_id: int | None, url: str, at: float, answer: Answer, *, keep: bool = True
) -> None:
    """Commit one fetch. Unless `keep` is off, a settled answer becomes the URL's latest."""
    values = astuple(answer)
    with db.write():
        last = db.execute(_LAST, (url,)).fetchone()
        kept = keep and answer.settled
        if last and last[3:] == values and (last[2] == last[1] or not kept):
            response_id = last[1]
        else:
            url_id, _, settled_id = last[:3] if last else (db.insert("urls", {"url": url}), 0, None)
            response_id = db.insert("responses", {"url_id": url_id, **asdict(answer)})
            ids = {"last_id": response_id, "settled_id": response_id if kept else settled_id}
            db.insert("latest_responses", {"url_id": url_id, **ids}, replace=True)
        fetch = {"run_id": run_id, "response_id": response_id, "requested_ms": int(at * 1000)}
        db.insert("fetch_log", fetch)


def settled(db: Database, url: str) -> Answer | None:
    """The last answer that told what is at the URL."""
    found = db.execute(_SETTLED, (url,)).fetchone()
    return Answer(*found) if found else None


def forget(db: Database, urls: Iterable[str]) -> None:
    """These will not be asked for again, so their copies last only as long as their crawls."""
    sql = "DELETE FROM latest_responses WHERE url_id = (SELECT id FROM urls WHERE url = ?)"
    db.execute_many(sql, zip(urls))


def stored_copy(db: Database, url: str) -> tuple[str, Answer] | None:
    """Where the URL's redirects last led, and the page that was there."""
    for _ in range(MAX_REDIRECTS + 1):
        answer = settled(db, url)
        if answer is None or answer.location is None:
            return (url, answer) if answer and answer.ok else None
        url = answer.location
    return None


def stored_page(db: Database, url: str) -> Page | None:
    """The latest good copy of a URL, which must be spelt as it was requested."""
    found = stored_copy(db, url)
    if found is None:
        return None
    address, copy = found
    final_url = address if address != url else None
    return Page(url, 0, "ok", copy.snapshot, copy.content_type, copy.first_seen, final_url)


def settled_in(db: Database, run_ids: Sequence[int]) -> set[str]:
    """The URLs for which these runs got a page, a redirect or a 404."""
    sql = f"""
        SELECT u.url, {_COLUMNS} FROM fetch_log AS f
        JOIN responses AS r ON r.id = f.response_id JOIN urls AS u ON u.id = r.url_id
        WHERE f.run_id = ?
        """
    return {
        url
        for run_id in run_ids
        for url, *columns in db.execute(sql, (run_id,))
        if Answer(*columns).settled
    }


def of_run(db: Database, run_id: int) -> Iterator[FetchRecord]:
    return db.records(FetchRecord, "SELECT * FROM fetches WHERE run_id = ? ORDER BY id", (run_id,))


class StoredResponse(Record, frozen=True):
    url: str
    snapshot: str
    status: int
    requested_ms: int
    content_type: str | None
    etag: str | None
    last_modified: str | None
    location: str | None
    link: str | None


def stored_responses(db: Database) -> Iterator[StoredResponse]:
    """The first time that each URL gave each body or redirect."""
    sql = """
        SELECT url, snapshot, content_type, etag, last_modified, location, link,
            iif(status = 304, 200, status) AS status, min(requested_ms) AS requested_ms
        FROM fetch_log AS f JOIN responses AS r ON r.id = f.response_id
        JOIN urls AS u ON u.id = url_id
        WHERE snapshot NOT NULL AND status NOT NULL GROUP BY url_id, snapshot, location
        ORDER BY requested_ms
    """
    return db.records(StoredResponse, sql)
