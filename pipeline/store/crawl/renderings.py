"""What a browser last made of each page of a spec."""

from pipeline.model.crawl import Page
from pipeline.model.record import Record
from pipeline.store.db.database import Database

CONTENT_TYPE = "text/html; charset=utf-8"


class Rendering(Record, frozen=True):
    spec: str
    url: str  # that of the HTML, after its redirects
    options: str  # a digest of `fetch.render`
    run_id: int | None
    address: str  # where scripts led from there
    snapshot: str
    first_seen: str
    gap: str | None  # why the page may have more than this


def latest(db: Database, spec: str, url: str) -> Rendering | None:
    return db.record(Rendering, "SELECT * FROM renderings WHERE spec = ? AND url = ?", (spec, url))


def url_behind(db: Database, spec: str, address: str) -> str | None:
    """The page whose scripts led to that address."""
    sql = "SELECT url FROM renderings WHERE spec = ? AND address = ? ORDER BY run_id DESC LIMIT 1"
    url: str | None = db.value(sql, (spec, address))
    return url


def in_place_of(db: Database, spec: str, page: Page | None) -> Page | None:
    """The stored page as it was last rendered, if it ever was."""
    found = latest(db, spec, page.address) if page else None
    if page is None or found is None:
        return None
    final_url = found.address if found.address != page.url else None
    return Page(page.url, 0, "ok", found.snapshot, CONTENT_TYPE, found.first_seen, final_url)


def save(db: Database, rendering: Rendering) -> None:
    db.insert("renderings", rendering, replace=True)
