"""A crawl's pages as listings: a first page with its further pages, or a sitemap with its parts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from pipeline.model.crawl import Listed, Page, PageFacts
from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.parse.urls import identity


class Place(Record, frozen=True, gc=False):
    page: Page | None  # the page itself, or the nearest that led to it; None if no start does
    steps: int = 0  # the pages from there on, which are linked no more
    first: str | None = None  # of those


class Listings:
    """`parents` has each page that led to an accepted row, with the page that led to it.
    `held` has the number of accepted rows that each page gave.
    """

    def __init__(
        self,
        spec: Spec,
        pages: Iterable[Page],
        facts: PageFacts,
        parents: Mapping[str, str | None],
        held: Counter[str],
    ) -> None:
        fetch, extract = spec.fetch, spec.extract
        self.pages = [page for page in pages if page.kind != "media"]
        self.row_level = len(fetch.follow) - bool(extract.detail and fetch.follow)
        self.row_is_page = extract.rows is None
        self._paged = bool(fetch.next or fetch.paging)
        self._parents = parents
        self.held = held
        if self.row_is_page:
            self.held = held + Counter(parent for url in held if (parent := parents.get(url)))
        self._places: dict[str, Place] = {}
        self._listed = {page.url: page for page in facts.listed}
        self._unreadable = {page.url for page in facts.unreadable}
        # A page may be on several levels. The one that gives rows is the one that counts.
        ordered = sorted(self.pages, key=self.gives_rows, reverse=True)[::-1]
        self._by_url = {url: page for page in ordered for url in (page.address, page.url)}

    def find(self, url: str) -> Page | None:
        return self._by_url.get(url) or self._by_identity.get(identity(url))

    def nearest(self, url: str) -> Place:
        """Where the crawl comes closest to a page that gave rows before."""
        path: dict[str, None] = {}
        step: str | None = url
        place = Place(None)
        while step is not None and step not in path:
            if known := self._places.get(step):
                place = known
                break
            if page := self.find(step):
                place = Place(page)
                break
            path[step] = None
            step = self._parents.get(step)
        for step in reversed(path):
            self._places[step] = place = Place(place.page, place.steps + 1, place.first or step)
        return place

    def of(self, page: Page) -> list[Page]:
        """The listing that the page is part of, in order."""
        return self._by_page.get(id(page)) or [page]

    def all(self) -> Iterable[list[Page]]:
        heads = (page for page in self.pages if not self.is_row(page))
        return (listing for page in heads if (listing := self.of(page))[0] is page)

    def gives_rows(self, page: Page) -> bool:
        return page.kind == "page" and page.level == self.row_level

    def is_row(self, page: Page) -> bool:
        """It is one row's own page, and lists nothing."""
        return page.level > self.row_level or (self.row_is_page and self.gives_rows(page))

    def lists_rows(self, page: Page) -> bool:
        level = max(self.row_level - self.row_is_page, 0)
        return page.kind == "page" and page.level == level

    def led_to_rows(self, page: Page) -> bool:
        return page.url in self._parents or page.address in self._parents

    def was_read(self, page: Page) -> bool:
        """This crawl shows all that is on it and behind it. A 404 is such an answer."""
        answered = page.outcome in ("ok", "gone", "skipped") and not (page.partial or page.stored)
        return answered and page.address not in self._unreadable

    def entries(self, page: Page) -> Listed:
        """The rows on it or, above the pages that give rows, the links to follow."""
        if self.gives_rows(page):
            return self._listed.get(page.address) or Listed(page.address, 0)
        return Listed(page.address, page.links, page.repeats)

    def is_empty(self, page: Page) -> bool:
        return not (self.is_row(page) or self.entries(page).rows)

    def is_full(self, page: Page) -> bool:
        """It lists as much as it did, which the last page of a list that has shrunk seldom does."""
        return self.entries(page).rows >= self.held[page.address]

    def repeats(self, pages: Iterable[Page]) -> frozenset[str]:
        return frozenset(key for page in pages for key in self.entries(page).repeats)

    def lost_further_page(self, place: Place) -> str | None:
        """The page that came after the nearest one, if that now leads on to none."""
        page = place.page
        if not (page and self._paged and self.lists_rows(page)) or page.url in self._leading_on:
            return None
        return place.first if place.steps > (0 if self.gives_rows(page) else 1) else None

    def is_hole(self, page: Page) -> bool:
        """It is empty, and a later page of its listing is not."""
        return id(page) in self._empty_pages[0]

    def is_cut_off(self, place: Place) -> bool:
        """It lies past the end of a listing whose last page is as full as it was."""
        page = place.page
        last = page if self.lost_further_page(place) else self._empty_pages[1].get(id(page))
        return last is not None and self.is_full(last)

    @cached_property
    def _leading_on(self) -> set[str | None]:
        return {page.parent for listing in self.all() for page in listing[1:]}

    @cached_property
    def _empty_pages(self) -> tuple[set[int], dict[int, Page]]:
        """By `id`: those amid a listing, and those past its end, with its last page."""
        amid: set[int] = set()
        past: dict[int, Page] = {}
        for listing in self.all():
            filled = [n for n, p in enumerate(listing) if self.was_read(p) and not self.is_empty(p)]
            if filled:
                amid.update(id(page) for page in listing[: filled[-1]] if self.is_empty(page))
                past.update((id(page), listing[filled[-1]]) for page in listing[filled[-1] + 1 :])
        return amid, past

    @cached_property
    def _by_identity(self) -> dict[str, Page]:
        return {identity(url): page for url, page in self._by_url.items()}

    @cached_property
    def _by_page(self) -> dict[int, list[Page]]:
        """By `id`, for the pages of those listings that have several."""
        places: defaultdict[tuple[str, int], dict[str, Page]] = defaultdict(dict)
        found: dict[int, list[Page]] = {}
        beyond: set[int] = set()
        for page in self.pages:
            peers = places[page.kind, page.level]
            before = peers.get(page.parent or "")
            peers[page.url] = page
            if before is None or not (self._paged or page.kind == "sitemap"):
                continue
            # Next links may go on for ever. The listing ends with an empty page that led to no row.
            if id(before) in beyond or (self.is_empty(before) and not self.led_to_rows(before)):
                beyond.add(id(page))
            else:
                found[id(page)] = listing = found.setdefault(id(before), [before])
                listing.append(page)
        return found
