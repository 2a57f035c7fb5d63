"""What a crawl shows about each accepted row that its run lacks.

A row is gone if its own page says so, or if the listing that led to it was read to its end without
it. Where that takes several crawls, rows move between pages meanwhile, so every page must have
been read since the row went missing, and its own page again.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from pipeline.model.crawl import Crawl, CrawlResult, Page, PageFacts
from pipeline.model.quality import Effect, Stats
from pipeline.model.spec import Spec
from pipeline.stages.run.doubts import Doubts
from pipeline.stages.run.listings import Listings, Place
from pipeline.store.crawl import crawls, pages
from pipeline.store.crawl.pages import PageRead
from pipeline.store.rows import absence, accepted
from pipeline.store.rows.absence import Absent, Fate
from pipeline.store.workspace import Workspace


class Evidence:
    """Without an `edition`, no rows are compared. With `vouched`, a person has agreed that the
    site lists fewer rows, so an empty page or a lost link is taken at its word.
    """

    def __init__(
        self,
        workspace: Workspace,
        spec: Spec,
        crawl: Crawl,
        facts: PageFacts,
        edition: int | None,
        *,
        vouched: bool = False,
    ) -> None:
        self._db, self._spec, self._crawl, self._edition = workspace.db, spec, crawl, edition
        absent = absence.absent(self._db, spec.name, edition) if edition else []
        parents = pages.leading_to_rows(self._db, spec.name) if absent else {}
        held = absence.rows_by_page(self._db, spec.name) if absent else Counter()
        self.site = Listings(spec, crawls.pages(self._db, crawl), facts, parents, held)
        self._absent = [(rows, self.site.nearest(rows.url)) for rows in absent]
        self.doubts = Doubts(workspace, spec, self.site, self._absent, vouched=vouched)
        self._reads = pages.reads(self._db, spec.name, crawl.id)
        self._read_through = cache(self._find_read_through)
        self._fates = [self._fate(rows, place) for rows, place in self._absent]

    @property
    def withheld(self) -> int:
        """The rows last seen behind a link that robots.txt now forbids."""
        found = ((rows, place.page) for rows, place in self._absent)
        return sum(len(rows.ids) for rows, page in found if page and page.outcome == "forbidden")

    @property
    def unread(self) -> frozenset[str]:
        """The pages of accepted rows about which the crawl has nothing to say."""
        return frozenset(rows.url for rows, place in self._absent if self._is_unread(place))

    @property
    def gone(self) -> frozenset[str]:
        """The pages of accepted rows that the site no longer has, or no longer links to."""
        found = ((rows.url, None if place.steps else place.page) for rows, place in self._absent)
        return frozenset(url for url, page in found if page is None or page.outcome != "ok")

    def fates(self, *, wait: bool) -> Iterator[tuple[int, Fate]]:
        """By accepted row. With `wait`, none goes."""
        for (rows, _), fate in zip(self._absent, self._fates, strict=True):
            waits = wait and fate == "gone"
            yield from ((row_id, "missing" if waits else fate) for row_id in rows.ids)

    def effect(self, stats: Stats) -> Effect:
        """What accepting the run would do to the size of the table."""
        db, name, site = self._db, self._spec.name, self.site
        before = accepted.size(db, name) - absence.count_missing(db, name)
        after = stats.judged - stats.invalid
        if after < stats.rows:
            after += absence.count_not_valid(db, name, self._edition or 0)
        lost: Counter[str] = Counter()
        for (rows, place), fate in zip(self._absent, self._fates, strict=True):
            page, number = place.page, len(rows.ids)
            if rows.missing_since is not None:
                continue
            after += number * (fate in ("unread", "linked"))
            if self._is_unread(place):
                lost["unread"] += number
            elif page and page.outcome == "ok" and site.is_empty(page):
                lost["emptied"] += number
            elif site.is_cut_off(place):
                lost["unlinked"] += number
        whole = (p for p in site.pages if p.outcome == "ok" and self._is_sound(p))
        expected = sum(site.held[url] for url in {p.address for p in whole if site.gives_rows(p)})
        undone = absence.largest_loss_undone(db, name, self._edition or 0)
        return Effect(before, after, undone, expected, **lost)

    def reads(self) -> Iterator[PageRead]:
        """How each page of a listing stands after this crawl."""
        found = {page.url: page for listing in self.site.all() for page in listing}
        return (PageRead(url, self._asked_in(p), self._read_in(p)) for url, p in found.items())

    def _fate(self, rows: Absent, place: Place) -> Fate:
        site, page = self.site, place.page
        if self._is_linked(rows, place):
            return "linked"
        if self._has_unplaced_gap or (page and not self._is_sound(page)):
            return "unread"
        if rows.missing_since == self._crawl.id:  # its pages are being extracted again
            return "missing"
        if page and site.is_row(page):
            return "gone"
        if self._crawl.result and self._crawl.result.paused:
            return "missing"
        since, head = rows.missing_since or self._crawl.id, page and site.of(page)[0]
        if min(self._read_through(head), self._asked_through) < since:
            return "missing"
        return "missing" if head and self.doubts.may_have_skipped(head, rows) else "gone"

    def _is_unread(self, place: Place) -> bool:
        return place.page is not None and not self.site.was_read(place.page)

    def _is_sound(self, page: Page) -> bool:
        return self.site.was_read(page) and not self.doubts.about(page)

    def _is_linked(self, rows: Absent, place: Place) -> bool:
        """The row has a page of its own that is still linked, but was not read."""
        site, extract = self.site, self._spec.extract
        if rows.detail_url and (detail := site.find(rows.detail_url)):
            # If its key comes from that page, the run cannot tell that the row is there.
            keyed_there = any(field.name in extract.key_fields for field in extract.detail)
            needed = keyed_there or not extract.key_fields or detail.outcome == "forbidden"
            return needed and (not site.was_read(detail) or detail.outcome == "skipped")
        return site.row_is_page and not place.steps and self._is_unread(place)

    @cached_property
    def _has_unplaced_gap(self) -> bool:
        """The crawl tells of a gap but not where it is, as those of the first release do."""
        result = self._crawl.result or CrawlResult()
        placed = any(page.partial or page.outcome == "failed" for page in self.site.pages)
        return bool(result.gaps) and not (placed or result.truncated)

    def _asked_in(self, page: Page) -> int:
        known = self._reads.get(page.url)
        return (known.asked_in if known else 0) if page.is_waiting else self._crawl.id

    def _read_in(self, page: Page) -> int:
        if self._is_sound(page) or page.outcome == "forbidden":  # there the listing ends for us
            return self._crawl.id
        return self._reads[page.url].read_in if page.url in self._reads else 0

    def _find_read_through(self, head: Page | None) -> int:
        """The crawl since which all of a listing has been read.

        For a row that no start leads to now, that is every listing whose first page answers.
        """
        every = (listing for listing in self.site.all() if listing[0].outcome != "failed")
        needed = (page for listing in ([self.site.of(head)] if head else every) for page in listing)
        return min(map(self._read_in, needed), default=self._crawl.id)

    @cached_property
    def _asked_through(self) -> int:
        """The crawl since which every listing has had its turn. A row may have moved to any."""
        listed = (page for listing in self.site.all() for page in listing)
        return min(
            map(self._asked_in, filter(self.site.led_to_rows, listed)), default=self._crawl.id
        )
