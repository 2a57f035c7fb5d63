"""What a browser last made of each page of a spec."""

import msgspec

from pipeline.model.record import Record
from pipeline.store.database import Database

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


def save(db: Database, rendering: Rendering) -> None:
    values = msgspec.structs.astuple(rendering)
    db.execute("REPLACE INTO renderings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
