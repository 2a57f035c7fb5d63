"""Getting one page through the policy: redirects, retries, and never the same page twice."""

import sys
from collections import Counter
from collections.abc import Collection
from typing import Self

from msgspec.structs import replace

from pipeline.fetch.answers import cause_of
from pipeline.fetch.paging import next_in_link_header
from pipeline.fetch.policy import Policy
from pipeline.fetch.scope import split
from pipeline.fetch.sender import Reply, RequestOptions
from pipeline.fetch.sitemap import MAX_SITEMAP_BYTES
from pipeline.fetch.stops import BarredError, StopError
from pipeline.model.addresses import route_in
from pipeline.model.crawl import Cause, Outcome
from pipeline.model.record import Record
from pipeline.parse.urls import identity, resolve
from pipeline.store.crawl import fetches
from pipeline.store.crawl.fetches import MAX_REDIRECTS, Answer

BACK_OFF_SECONDS = (0.25, 0.75)
PATIENCE = 3  # after this many failed pages in a row, a host's pages get one attempt each
MAX_SILENT_PAGES = 5  # after this many in a row without any answer, they get none


class PageResult(Record, frozen=True, gc=False):
    """What came of a page."""

    outcome: Outcome
    address: str  # where redirects led
    snapshot: str | None = None
    content_type: str | None = None
    first_seen: str | None = None
    link: str | None = None  # the Link header
    reason: str | None = None
    cause: Cause = "spec"
    partial: bool = False  # it may have had more to show


class Fetcher:
    """`resumed` holds the URLs whose stored answers count as this crawl's own.

    A subclass that makes something else of a page's bytes overrides `finish`. The
    parameters `gate`, `order` and `got` keep the names that they were released with.
    """

    def __init__(self, gate: Policy, resumed: Collection[str] = ()) -> None:
        self.policy = self.gate = gate  # `gate` is an alias
        self.stop: StopError | None = None
        self.results: dict[str, PageResult] = {}  # by identity, in the order of asking
        self.got = self.results  # an alias
        self.fetched = 0
        self.from_cache = 0
        self.gaps: list[str] = []  # as in a CrawlResult
        self.notes: list[str] = []
        self.paged_by_link: set[str] = set()  # the URLs whose Link header names the next page
        self._workspace = gate.workspace
        self._resumed = resumed
        self._failing: Counter[str] = Counter()
        self._silent: Counter[str] = Counter()
        self._last_body: tuple[str | None, bytes] = (None, b"")

    def get(self, url: str, key: str, source: str | None, *, sitemap: bool = False) -> PageResult:
        """`key` is the URL's identity. Once the crawl has stopped, a new page is unreached."""
        if key in self.results:
            return self.results[key]
        try:
            self.policy.scope.check(url, source)
        except BarredError as barred:
            return _barred(url, barred)
        if self.stop is None:
            limit = MAX_SITEMAP_BYTES if sitemap else self._workspace.settings.page_max_bytes
            try:
                options = RequestOptions(limit, is_page=not sitemap)
                self.results[key] = self.obtain(url, source, options)
                return self.results[key]
            except StopError as stop:
                self.stop = stop
        return PageResult("unreached", url, reason="the crawl stopped first")

    def obtain(self, url: str, source: str | None, order: RequestOptions) -> PageResult:
        """A script's route is never sent, and stays through redirects as it does in a browser."""
        hops, route = [url], route_in(url)
        while True:
            try:
                answer, cached = self._answer(url.removesuffix(route), source, order)
            except BarredError as barred:
                return _barred(url, barred, redirected=len(hops) > 1)
            if answer.location is None:
                result = _settle(url, answer)
                result = self.finish(result, cached=cached) if answer.ok else result
                break
            source, url = url, answer.location + route
            if url in hops or len(hops) > MAX_REDIRECTS:
                reason = f"its redirects loop, or are more than {MAX_REDIRECTS}"
                return PageResult("failed", hops[0], reason=reason, cause="unusable")
            if (known := self.results.get(identity(url))) is not None:
                return known
            hops.append(url)
        self.results.update((identity(hop), result) for hop in hops[1:])
        return result

    def finish(self, got: PageResult, *, cached: bool) -> PageResult:
        """What becomes of a page that was read. `cached` says that its stored bytes still held."""
        self.fetched += 1
        self.from_cache += cached
        return got

    def stored(self, url: str) -> PageResult | None:
        """The page as some earlier crawl left it."""
        route = route_in(url)
        found = fetches.stored_copy(self._workspace.db, url.removesuffix(route))
        return _settle(found[0] + route, found[1]) if found and self._serves(found[1]) else None

    def body(self, got: PageResult) -> bytes:
        snapshot, body = self._last_body
        return (
            body if snapshot == got.snapshot else self._workspace.snapshots.get(got.snapshot or "")
        )

    def close(self) -> None:
        """Releases what a subclass holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _answer(self, url: str, source: str | None, options: RequestOptions) -> tuple[Answer, bool]:
        answer = fetches.settled(self._workspace.db, url) if url in self._resumed else None
        if answer and (not answer.ok or self._serves(answer)):
            self.policy.admit(url, source)
            cached = True
        else:
            if self._ends_linked_pages(url):
                options = replace(options, conditional=False)
            reply = self.persist(url, source, options)
            answer, cached = reply.answer, reply.answer.status == 304
            self._last_body = (answer.snapshot, reply.body)
        return answer, cached

    def _ends_linked_pages(self, url: str) -> bool:
        """A 304 vouches for the body alone, and need not repeat a Link header that has changed."""
        db = self._workspace.db
        stored = fetches.settled(db, url) if url in self.paged_by_link else None
        if stored is None:
            return False
        href = next_in_link_header(stored.link)
        following = fetches.settled(db, resolve(url, href) or "") if href else None
        return following is None or following.gone

    def persist(self, url: str, source: str | None, order: RequestOptions) -> Reply:
        """`Policy.request`, tried again while that may help."""
        host = split(url).host
        if self._silent[host] >= MAX_SILENT_PAGES:
            raise BarredError("failed", "down", f"not asked, since {host} has stopped answering")
        reply = self.policy.request(url, source, order)
        for wait in BACK_OFF_SECONDS if self._failing[host] < PATIENCE else ():
            if not reply.transient:
                break
            self.policy.ceilings.check_time(wait)
            self._workspace.clock.sleep(wait)
            reply = self.policy.request(url, source, order)
        silent = reply.fault in ("connect", "timeout")
        self._failing[host] = self._failing[host] + 1 if reply.transient else 0
        self._silent[host] = self._silent[host] + 1 if silent else 0
        if reply.fault and reply.cause != "down":
            raise BarredError("failed", reply.cause, reply.answer.error or "")
        return reply

    def _serves(self, answer: Answer) -> bool:
        """Whether a stored copy is intact, and was asked for with this spec's headers."""
        is_ours = answer.variant == self.policy.headers.variant
        return is_ours and self._workspace.snapshots.intact(answer.snapshot or "")


def _settle(url: str, answer: Answer) -> PageResult:
    if answer.ok:
        content_type = answer.content_type and sys.intern(answer.content_type)
        return PageResult("ok", url, answer.snapshot, content_type, answer.first_seen, answer.link)
    reason = answer.error or f"HTTP {answer.status}"
    return PageResult(
        "gone" if answer.gone else "failed", url, reason=reason, cause=cause_of(answer.status)
    )


def _barred(url: str, barred: BarredError, *, redirected: bool = False) -> PageResult:
    reason = f"it redirects to {url}, and {barred}" if redirected else str(barred)
    return PageResult(barred.outcome, url, reason=reason, cause=barred.cause)
