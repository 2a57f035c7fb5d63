"""What a crawl leaves behind."""

from sys import intern
from typing import Literal

from msgspec.structs import force_setattr

from pipeline.model.record import Record

Outcome = Literal[
    "ok",
    "gone",  # 404 or 410: an answer
    "failed",
    "forbidden",  # by robots.txt
    "unreached",  # the crawl stopped first
    "skipped",  # not a URL that we request: malformed, another scheme, another host
]
Cause = Literal[
    "refused", "down", "spec", "interrupted", "local", "certificate", "limit", "unusable"
]

CAUSES: dict[Cause, str] = {
    "refused": "the site refused us",
    "down": "the site is down",
    "spec": "the spec broke",
    "interrupted": "the run was interrupted",
    "local": "something failed on this machine",
    "certificate": "the site's certificate is not trusted",
    "limit": "a page is over our size limit",
    "unusable": "the site cannot be read",
}
MAX_FAILED_SHARE = 0.1


class Page(Record, frozen=True, omit_defaults=True, gc=False):
    """A line of `manifest.jsonl`. It holds nothing that differs between crawls of equal bytes."""

    url: str  # as asked for, without a fragment
    level: int  # 0 for start pages and their further pages, one more for each `follow`
    outcome: Outcome
    snapshot: str | None = None
    content_type: str | None = None
    first_seen: str | None = None  # when this URL first gave these bytes
    final_url: str | None = None  # where redirects led, if elsewhere
    parent: str | None = None  # the `url` of the page or sitemap that first linked here
    reason: str | None = None  # why it is not ok: the deciding rule, the status, the error
    kind: Literal["page", "sitemap", "media"] = "page"
    path: str | None = None  # a media file, relative to the workspace
    links: int = 0  # those on it that are followed, other than to its further pages
    repeats: tuple[str, ...] = ()  # those of them that first stood on the page before
    partial: bool = False  # there may be more on it, or behind it, than the crawl got
    stored: bool = False  # not asked for: an earlier crawl's copy stands in

    def __post_init__(self) -> None:
        _share(self, "url", "parent", "content_type")

    @property
    def address(self) -> str:
        """Where the bytes came from, which is what their links are relative to."""
        return self.final_url or self.url

    @property
    def is_waiting(self) -> bool:
        """Its turn comes in a later crawl."""
        return self.stored or self.outcome == "unreached"


class Failure(Record, frozen=True):
    cause: Cause
    detail: str

    def __str__(self) -> str:
        return f"{CAUSES[self.cause]}: {self.detail}"


class MediaCounts(Record, frozen=True):
    """The files that a crawl's pages link to."""

    linked: int
    downloaded: int  # new or changed
    unchanged: int
    failed: int  # also those that are gone, forbidden or on another host
    waiting: int  # not asked for, as the crawl stopped first
    all_seen: bool = False  # the crawl saw every link, so a file that it lacks is linked no more


class Rechecked(Record, frozen=True, omit_defaults=True):
    """What came of `fetch.recheck`."""

    kept: int = 0  # pages that were taken from their snapshots, and are not among those read
    oldest: str | None = None  # when the oldest of them was last asked for
    missed: str | None = None  # why no page is kept: some changed, and their signals did not
    missed_at: str | None = None  # when that was last proven


class CrawlResult(Record, frozen=True, omit_defaults=True):
    """How a crawl ended."""

    pages_fetched: int = 0  # pages read, whether sent again or confirmed by a 304
    pages_from_cache: int = 0  # those of them whose stored bytes still held
    pages_failed: int = 0
    pages_forbidden: int = 0
    pages_unreached: int = 0
    requests: int = 0
    bytes: int = 0
    truncated: str | None = None  # the ceiling's name
    gaps: tuple[str, ...] = ()  # why rows may be missing; a crawl with none is complete
    notes: tuple[str, ...] = ()  # worth telling, but no gap
    paused: bool = False  # it took pages from a killed crawl, and rows may have moved since
    failure: Failure | None = None
    media: MediaCounts | None = None
    shops: tuple[str, ...] = ()  # of a comparison, which reads their tables in place of pages
    warnings: tuple[str, ...] = ()  # they stand until the next run
    recheck: Rechecked | None = None

    @property
    def pages_kept(self) -> int:
        return self.recheck.kept if self.recheck else 0


class Crawl(Record, frozen=True):
    id: int  # that of the run which made it
    spec: str
    asked: str  # a digest of the pages that the spec asked for
    started_at: str
    manifest: str | None  # the manifest's digest; None until the crawl has ended
    result: CrawlResult | None

    @property
    def fetched(self) -> bool:
        """Whether it succeeded in fetching."""
        return self.result is not None and self.result.failure is None


class Unreadable(Record, frozen=True):
    """A page that was fetched, but that extraction could not read."""

    url: str
    snapshot: str
    reason: str


class Listed(Record, frozen=True, omit_defaults=True, gc=False):
    """A line of `listed.jsonl`: what a page listed, before any row was merged or filtered."""

    url: str
    rows: int
    repeats: tuple[str, ...] = ()  # digests of the keys that the page before had too

    def __post_init__(self) -> None:
        _share(self, "url")


class PageFacts(Record, frozen=True):
    """What extraction found out about a crawl's pages."""

    unreadable: tuple[Unreadable, ...] = ()
    listed: tuple[Listed, ...] = ()


class Progress(Record, frozen=True):
    """A crawl so far."""

    done: int
    known: int  # pages done and pages waiting
    from_cache: int = 0
    failed: int = 0
    unit: Literal["pages", "files"] = "pages"


def _share(record: Record, *fields: str) -> None:
    """A stage holds all of a crawl's pages, and names each in several tables: with one string."""
    for name in fields:
        if text := getattr(record, name):
            force_setattr(record, name, intern(text))
