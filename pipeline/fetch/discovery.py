"""Where a page leads, by the spec's `next`, `paging`, `follow`, `sitemap` and `match`."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec.structs import replace

from pipeline.fetch import paging
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.scope import page_url, split
from pipeline.fetch.sitemap import MAX_SITEMAP_URLS, read_sitemap
from pipeline.model.addresses import post_fragment
from pipeline.model.errors import PageError
from pipeline.model.record import Record, digest_of
from pipeline.model.spec import Paging, Spec
from pipeline.parse.document import Document, read_document
from pipeline.parse.markup.needs_scripts import is_script_shell, shell_error
from pipeline.parse.selectors.sources import PageLink, links, texts
from pipeline.parse.structured.outline import where_to_look
from pipeline.parse.urls import resolve, sendable

MATCH_SECONDS = 1

Via = Literal["start", "next", "paging", "follow", "sitemap", "child sitemap", "entry"]


class Visit(Record, frozen=True, gc=False):
    url: str  # as written, if it has a flaw
    via: Via
    level: int = 0
    root: int = 0  # which of the spec's starting points it descends from
    parent: str | None = None
    source: str | None = None  # the address whose answer named it
    flaw: str | None = None  # why it cannot be requested
    source_snapshot: str | None = None  # of a next link's page
    among_others: bool = False  # a next link whose page has several
    lastmod: str | None = None  # of a sitemap's entry

    @property
    def is_sitemap(self) -> bool:
        return self.via in ("sitemap", "child sitemap")


class Links(Record, frozen=True):
    visits: list[Visit]
    past_end: str | None = None  # why this page is no part of the listing
    gap: str | None = None


MALFORMED = "it is not a well-formed URL"
_OTHER_SCHEME = "it is not an http or https URL"


def starting_points(spec: Spec, seeds: Iterable[str]) -> list[Visit]:
    written: list[tuple[str, Via]] = [(url, "start") for url in seeds]
    written += [(url, "sitemap") for url in spec.fetch.sitemap]
    visits = []
    for root, (text, via) in enumerate(written):
        url = page_url(text, spec.fetch)
        if url and via == "start":
            url = paging.first_page(url, spec.fetch.paging)
        visits.append(Visit(url or text, via, root=root, flaw=None if url else MALFORMED))
    return visits


def names_a_site(visit: Visit) -> bool:
    """Whether a `fetch.sitemap` entry stands for the sitemaps that robots.txt lists."""
    if visit.via != "sitemap" or visit.flaw:
        return False
    return split(visit.url).target in ("/", "/robots.txt")


def linked(visit: Visit, address: str, href: str, via: Via, url: str | None = None) -> Visit:
    flaw = None
    if url is None:
        resolved = resolve(address, href)
        url = sendable(resolved)
        flaw = None if url else _OTHER_SCHEME if resolved else MALFORMED
    level = visit.level + (via == "follow")
    return Visit(url or href, via, level, visit.root, visit.url, address, flaw)


class LinkFinder:
    """Serves one walk over a site, since it remembers what each paged listing has shown."""

    def __init__(self, spec: Spec) -> None:
        self._fetch = fetch = spec.fetch
        self._matches = _matcher(fetch.match)
        self._file_level = len(fetch.follow) if spec.extract.reads_tables else None
        self._encoding = spec.extract.encoding
        self._shown: set[tuple[int, str]] = set()
        # On a page that is one record, "next" is the neighbouring record and not a further page.
        last_lists = not fetch.follow or (spec.extract.rows and not spec.extract.detail)
        self._next_levels = len(fetch.follow) + bool(last_lists) if fetch.next else 0

    def fetch(self, fetcher: Fetcher, visit: Visit, key: str) -> PageResult:
        if (paged := self._paging(visit)) and paged.kind == "link":
            fetcher.paged_by_link.add(visit.url)
        return fetcher.get(visit.url, key, visit.source, sitemap=visit.is_sitemap)

    def follows_links(self, visit: Visit) -> bool:
        listing = visit.level < max(len(self._fetch.follow), self._next_levels)
        return listing or visit.is_sitemap or self._paging(visit) is not None

    def read(self, visit: Visit, result: PageResult, body: bytes) -> Links:
        """Raises PageError."""
        if visit.is_sitemap:
            return self._entries(visit, result, body)
        if result.snapshot == visit.source_snapshot and result.address != visit.source:
            return Links([], past_end="the next links end here: it repeats the page before")
        if visit.via == "paging" and not body.strip():
            return Links([], past_end="paging ends here: it is empty")
        fetch, paged = self._fetch, self._paging(visit)
        tables = visit.level == self._file_level
        document = read_document(
            body, result.content_type, result.address, tables=tables, encoding=self._encoding
        )
        visits: list[Visit] = []
        if paged:
            end = self._end(visit, result, document, paged)
            if end and visit.via == "paging":
                return Links([], past_end=end)
            visits += [] if end else _further_page(visit, result, document, paged)
        if fetch.next and visit.level < self._next_levels:
            visits += self._next_pages(visit, result, links(document, fetch.next))
        if visit.level < len(fetch.follow):
            below = links(document, fetch.follow[visit.level])
            if not below and is_script_shell(document):
                raise shell_error(bool(fetch.render), where_to_look(document))
            visits += self._wanted(
                linked(visit, result.address, k.href, "follow", k.url) for k in below
            )
        return Links(visits)

    def _next_pages(self, visit: Visit, result: PageResult, found: list[PageLink]) -> list[Visit]:
        distinct = {link.url or link.href: link for link in found}.values()
        visits = [
            replace(
                linked(visit, result.address, link.href, "next", link.url),
                source_snapshot=result.snapshot,
                among_others=len(distinct) > 1,
            )
            for link in distinct
        ]
        # Where `match` picks products from a listing, it must not stop the listing's paging.
        return visits if self._fetch.follow or self._fetch.sitemap else self._wanted(visits)

    def _paging(self, visit: Visit) -> Paging | None:
        return self._fetch.paging if visit.via in ("start", "paging") else None

    def _end(
        self, visit: Visit, result: PageResult, document: Document, paged: Paging
    ) -> str | None:
        items = texts(document, paged.items) if paged.items else None
        if items == [] and paged.kind == "count":
            return "paging ends here: it has no items"
        # Items that are only pictures have no text to tell one page from the next.
        shown = (visit.root, digest_of(items if items and any(items) else result.snapshot))
        if shown in self._shown:
            return "paging ends here: it repeats an earlier page"
        self._shown.add(shown)
        return None

    def _entries(self, visit: Visit, result: PageResult, body: bytes) -> Links:
        sitemap = read_sitemap(body, result.content_type, result.address)
        via: Via = "child sitemap" if sitemap.index else "entry"
        visits = [
            replace(linked(visit, result.address, url, via), lastmod=lastmod)
            for url, lastmod in zip(sitemap.urls, sitemap.lastmods, strict=True)
        ]
        gap = f"{visit.url} lists more than a sitemap's {MAX_SITEMAP_URLS:,} URLs"
        return Links(
            visits if sitemap.index else self._wanted(visits), gap=gap if sitemap.overfull else None
        )

    def _wanted(self, visits: Iterable[Visit]) -> list[Visit]:
        return [visit for visit in visits if self._matches(visit.url)]


def _further_page(
    visit: Visit, result: PageResult, document: Document, paged: Paging
) -> list[Visit]:
    if paged.kind == "link":
        return _named_page(visit, result, paging.next_in_link_header(result.link))
    if paged.cursor:
        cursor = next(iter(texts(document, paged.cursor)), "")
        if cursor in ("", "false"):
            return []
        if cursor.startswith(("http://", "https://")):
            return _named_page(visit, result, cursor)
        url = paging.with_parameter(visit.url, paged.param or "", cursor)
    else:
        url = paging.page_after(visit.url, paged.param or "", paged.step)
    return [linked(visit, result.address, url, "paging", url)]


def _named_page(visit: Visit, result: PageResult, href: str | None) -> list[Visit]:
    """The further page whose URL the site gives. That of a POST is asked with the same body."""
    if not href:
        return []
    url = sendable(resolve(result.address, href))
    return [linked(visit, result.address, href, "paging", url and url + post_fragment(visit.url))]


def _matcher(pattern: str | None) -> Callable[[str], bool]:
    if pattern is None:
        return lambda url: True
    import regex

    compiled = regex.compile(pattern)

    def matches(url: str) -> bool:
        try:
            return compiled.search(url, timeout=MATCH_SECONDS) is not None
        except TimeoutError:
            raise PageError(f"fetch.match took over {MATCH_SECONDS} s on a link") from None

    return matches
