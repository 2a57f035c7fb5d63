"""What is known of a spec's pages across its crawls: how each is reached, and how it has fared."""

from collections.abc import Iterable, Sequence
from sys import intern

from msgspec.structs import asdict

from pipeline.model.crawl import Page
from pipeline.model.record import Record
from pipeline.store.db.database import Database


class PageRead(Record, frozen=True, gc=False):
    """The last accepted crawls that asked for a page, and that read all of it."""

    url: str
    asked_in: int
    read_in: int


class FailingPage(Record, frozen=True):
    url: str
    since: str
    crawls: int  # those in a row that asked for it
    reason: str


def remember_links(db: Database, spec: str, pages: Sequence[Page]) -> None:
    def edges() -> Iterable[tuple[str, str]]:
        for page in pages:
            if page.outcome == "ok" and page.kind != "media":
                yield page.url, page.parent or page.url
                if page.final_url:
                    yield page.final_url, page.url

    db.execute_many("INSERT INTO urls (url) VALUES (?), (?) ON CONFLICT DO NOTHING", edges())
    db.execute_many(
        """
        INSERT INTO links (spec, url_id, parent_id)
        SELECT ?, child.id, parent.id FROM urls AS child, urls AS parent
        WHERE child.url = ? AND parent.url = ?
        ON CONFLICT DO UPDATE SET parent_id = excluded.parent_id
        """,
        ((spec, *edge) for edge in edges()),
    )


def leading_to_rows(db: Database, spec: str) -> dict[str, str | None]:
    """Each page that gave an accepted row or led to one, with the page that last led to it."""
    sql = """
        WITH RECURSIVE above (id) AS (
            SELECT url_id FROM accepted WHERE spec = :spec
            UNION SELECT detail_url_id FROM accepted WHERE spec = :spec AND detail_url_id NOT NULL
            UNION SELECT parent_id FROM above JOIN links ON spec = :spec AND url_id = above.id
        )
        SELECT (SELECT url FROM urls WHERE id = above.id), (
            SELECT url FROM links JOIN urls ON urls.id = parent_id
            WHERE spec = :spec AND url_id = above.id AND parent_id != url_id)
        FROM above
        """
    found = db.execute(sql, {"spec": spec})
    return {intern(url): parent and intern(parent) for url, parent in found}


def snapshot_by(db: Database, url: str, crawl_id: int) -> str | None:
    """The page as it was last read, in that crawl or before."""
    sql = """
        SELECT snapshot FROM fetch_log CROSS JOIN responses AS r ON r.id = response_id
        WHERE run_id <= ? AND url_id = (SELECT id FROM urls WHERE url = ?) AND first_seen NOT NULL
        ORDER BY run_id DESC LIMIT 1
        """
    found: str | None = db.value(sql, (crawl_id, url))
    return found


def reads(db: Database, spec: str, crawl_id: int) -> dict[str, PageRead]:
    """As they stand for that crawl. A held or failed one before it may have replaced the stored
    pages that shape its listings, so then no earlier reading counts.
    """
    sql = """
        SELECT url, asked_in, read_in FROM page_reads WHERE spec = ?1 AND NOT EXISTS (
            SELECT 1 FROM crawls WHERE spec = ?1 AND id < ?2 AND id > (
                SELECT crawl_id FROM runs WHERE spec = ?1 AND applied ORDER BY id DESC LIMIT 1))
        """
    found = db.execute(sql, (spec, crawl_id))
    return {intern(url): PageRead(intern(url), *crawls) for url, *crawls in found}


def replace_reads(db: Database, spec: str, pages: Iterable[PageRead]) -> None:
    _replace(db, "page_reads", spec, pages)


def failing(db: Database, spec: str) -> list[FailingPage]:
    """Those that have failed longest first."""
    sql = "SELECT * FROM failing_pages WHERE spec = ? ORDER BY crawls DESC, url"
    return list(db.records(FailingPage, sql, (spec,)))


def remember_failures(db: Database, spec: str, pages: Sequence[Page], at: str) -> None:
    """A page that waits for its turn has neither failed again nor recovered."""
    before, now = {page.url: page for page in failing(db, spec)}, {}
    for page in pages:
        was = before.get(page.url)
        if page.outcome == "failed" and page.kind != "media":
            since, crawls = (was.since, was.crawls) if was else (at, 0)
            now[page.url] = FailingPage(page.url, since, crawls + 1, page.reason or "")
        elif was and page.is_waiting:
            now[page.url] = was
    _replace(db, "failing_pages", spec, now.values())


def _replace(db: Database, table: str, spec: str, records: Iterable[Record]) -> None:
    with db.write():
        db.execute(f"DELETE FROM {table} WHERE spec = ?", (spec,))
        db.table(table).insert_all({"spec": spec, **asdict(record)} for record in records)
