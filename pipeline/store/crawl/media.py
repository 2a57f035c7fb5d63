"""What is known of each file that a spec's pages link to."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pipeline.model.crawl import Outcome, Page
from pipeline.model.record import Record
from pipeline.store.db.database import Database


class MediaFile(Record, frozen=True):
    """A row of the `media` table. It is enough to ask for the file again without its page."""

    spec: str
    key: str  # the URL's identity
    url: str
    page: str  # the first that links to it
    position: int  # among that page's files
    picture: bool = False  # a page shows it as one
    links: int = 1  # how many the crawl found to it
    crawl_id: int = 0  # the last crawl that found any
    turn: int = 0  # the last crawl that asked for it

    outcome: Outcome = "unreached"  # of the last attempt
    reason: str | None = None
    failures: int = 0  # in a row
    retry_at: str | None = None  # None: it is not asked for before the next crawl

    stem: str | None = None  # `YYYY/MM/DD/<id>_<index>`, fixed by the first download
    revision: int = 0  # the spec's count of changed paths, as of this one's last change

    # The copy on disk. It outlasts a failed attempt.
    path: str | None = None  # relative to the workspace
    kind: str | None = None
    content_type: str | None = None
    size: int | None = None
    sha256: str | None = None
    fetched_at: str | None = None
    signature: str | None = None  # of the file on disk, when it last matched `sha256`
    address: str | None = None  # where redirects led, which is what the validators are for
    etag: str | None = None
    last_modified: str | None = None

    def entry(self, level: int = 0) -> Page:
        """As a line of a manifest."""
        page = Page(self.url, level, self.outcome, parent=self.page, reason=self.reason)
        page = replace(page, kind="media", path=self.path)
        if self.path is None:
            return page
        return replace(page, content_type=self.content_type, first_seen=self.fetched_at)


def get(db: Database, spec: str, key: str) -> MediaFile | None:
    return db.record(MediaFile, "SELECT * FROM media WHERE spec = ? AND key = ?", (spec, key))


def save(db: Database, file: MediaFile) -> MediaFile:
    """It takes the place of any other record that has its stem."""
    with db.write():
        sql = "SELECT path FROM media WHERE spec = ? AND key = ?"
        if db.value(sql, (file.spec, file.key)) != file.path:
            file = replace(file, revision=revision(db, file.spec) + 1)
        db.insert("media", file, replace=True)
    return file


def revision(db: Database, spec: str) -> int:
    """A number that changes whenever an `as: media` value may."""
    return db.value("SELECT max(revision) FROM media WHERE spec = ?", (spec,)) or 0


def linked(db: Database, spec: str, crawl_id: int) -> list[MediaFile]:
    """The files of a spec's last good crawl."""
    return _select(db, "media WHERE spec = ? AND crawl_id >= ?", spec, crawl_id)


def amiss(db: Database, spec: str, crawl_id: int) -> list[MediaFile]:
    """Those of `linked` whose last attempt did not succeed, or that have had none."""
    where = "media INDEXED BY media_amiss WHERE spec = ? AND outcome != 'ok' AND crawl_id >= ?"
    return _select(db, where, spec, crawl_id)


def stored(db: Database) -> Iterator[MediaFile]:
    """Every spec's files that should be on disk."""
    return db.records(MediaFile, "SELECT * FROM media WHERE path NOT NULL ORDER BY spec, path")


def predecessor(db: Database, file: MediaFile, sha256: str) -> MediaFile | None:
    """The same bytes under a URL that differs only in its query, and is linked no more."""
    where = (
        "media INDEXED BY media_by_content WHERE spec = ? AND sha256 = ? AND crawl_id < ?"
        " AND substr(key, 1, instr(key || '?', '?') - 1) = ? LIMIT 1"
    )
    found = _select(db, where, file.spec, sha256, file.crawl_id, file.key.partition("?")[0])
    return found[0] if found else None


def is_taken(db: Database, spec: str, stem: str) -> bool:
    return bool(db.value("SELECT 1 FROM media WHERE spec = ? AND stem = ?", (spec, stem)))


def with_current_paths(db: Database, spec: str, pages: Iterable[Page]) -> Iterator[Page]:
    """A manifest, with what has become of its files since the crawl."""
    known = {file.url: file for file in _select(db, "media WHERE spec = ?", spec)}
    return (
        known[page.url].entry(page.level) if page.kind == "media" and page.url in known else page
        for page in pages
    )


def _select(db: Database, source: str, *parameters: object) -> list[MediaFile]:
    return list(db.records(MediaFile, f"SELECT * FROM {source}", parameters))
