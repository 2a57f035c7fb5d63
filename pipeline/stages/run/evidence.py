"""What a crawl shows about each accepted row that its run lacks.

A row is gone if its own page says so, or if the listing that led to it was read to its end without
it. Where that takes several crawls, rows move between pages meanwhile, so every page must have
been read since the row went missing, and its own page again.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from pipeline.extract import stated_total
from pipeline.model.crawl import Crawl, CrawlResult, Page, PageFacts
from pipeline.model.errors import PageError, SnapshotError
from pipeline.model.quality import Effect, Stats
from pipeline.model.spec import Spec
from pipeline.model.wording import count, printable
from pipeline.parse.markup.endings import hrefs, unclosed
from pipeline.parse.urls import identity, resolve
from pipeline.stages.run.listings import Listings
from pipeline.store.crawl import crawls, pages
from pipeline.store.crawl.pages import PageRead
from pipeline.store.db import runs, verdicts
from pipeline.store.rows import absence, accepted
from pipeline.store.rows.absence import Absent, Fate
from pipeline.store.workspace import Workspace

_SHOWN_URL = 200


class Evidence:
    """`vouched`: a person, or `drift.settle`, has agreed that the site lists fewer rows."""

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
        self._workspace, self._db, self._spec = workspace, workspace.db, spec
        self._crawl, self._edition, self._vouched = crawl, edition, vouched
        self._absent = absence.absent(self._db, spec.name, edition) if edition else []
        self._parents = pages.leading_to_rows(self._db, spec.name) if self._absent else {}
        self.site = Listings(spec, crawls.pages(self._db, crawl), facts, self._parents)
        self._reads = pages.reads(self._db, spec.name)
        self._repeats_in = cache(self._find_repeats_in)
        self._unclosed = cache(lambda snapshot: unclosed(workspace.snapshots.get(snapshot)))
        self._notes: list[str] = []
        # By the first page of a listing: why it is no evidence. Each leaves the run incomplete.
        self._doubts: dict[str, str] = dict(self._short_listings())
        self._places = [(rows, *self.site.nearest(rows.url)) for rows in self._absent]
        self._lacked: Counter[str] = Counter()
        for rows, page, unlinked in self._places:
            if page and self.site.was_read(page):
                self._lacked[self._name(page)] += len(rows.ids)
                if doubt := self._doubts.get(self._name(page)) or self._doubt(rows, page, unlinked):
                    self._doubts[self._name(page)] = doubt
        self._shifted: dict[str, str] = {}
        self._through: dict[str | None, int] = {}
        self._fates = [self._fate(*place) for place in self._places]

    @property
    def gaps(self) -> list[str]:
        return [*self._doubts.values(), *self._shifted.values()]

    @property
    def remarks(self) -> list[str]:
        baseline = runs.baseline(self._db, self._spec.name)
        fresh = self.repeats - self._repeats_in(baseline.id) if baseline else self.repeats
        repeated = (
            f"{count(len(fresh), 'row')} repeated on the next page: the list may have shifted"
        )
        return self._notes + [repeated] * bool(fresh and not self._shifted)

    @cached_property
    def repeats(self) -> frozenset[str]:
        return frozenset(key for page in self.site.pages for key in self.site.entries(page).repeats)

    @property
    def withheld(self) -> int:
        """The rows last seen behind a link that robots.txt now forbids."""
        behind = (rows for rows, page, _ in self._places if page and page.outcome == "forbidden")
        return sum(len(rows.ids) for rows in behind)

    @property
    def unread(self) -> frozenset[str]:
        """The pages of accepted rows about which the crawl has nothing to say."""
        return frozenset(
            rows.url for rows, page, _ in self._places if page and not self.site.was_read(page)
        )

    @property
    def gone(self) -> frozenset[str]:
        """The pages of accepted rows that the site no longer has, or no longer links to."""
        places = self._places
        return frozenset(
            r.url for r, page, lost in places if lost or not page or page.outcome != "ok"
        )

    def fates(self, *, wait: bool) -> Iterator[tuple[int, Fate]]:
        """By accepted row. With `wait`, none goes that was not missing before."""
        for rows, fate in zip(self._absent, self._fates, strict=True):
            waits = wait and fate == "gone" and rows.missing_since is None
            yield from ((row_id, "missing" if waits else fate) for row_id in rows.ids)

    def effect(self, stats: Stats) -> Effect:
        """What accepting the run would do to the size of the table."""
        db, name, site = self._db, self._spec.name, self.site
        missing = absence.count_missing(db, name)
        before, after = accepted.size(db, name) - missing, stats.judged - stats.invalid
        if after < stats.rows:
            after += absence.count_not_valid(db, name, self._edition or 0)
        lost: Counter[str] = Counter()
        for (rows, page, unlinked), fate in zip(self._places, self._fates, strict=True):
            if rows.missing_since is not None:
                missing -= len(rows.ids)
                continue
            after += len(rows.ids) * (fate in ("unread", "linked"))
            if page and not site.was_read(page):
                lost["unread"] += len(rows.ids)
            elif page and page.outcome == "ok" and site.is_empty(page):
                lost["emptied"] += len(rows.ids)
            elif page and site.lost_further_page(page, unlinked) and self._is_full(page):
                lost["unlinked"] += len(rows.ids)
        return Effect(before, after, returned=missing, expected=self._expected(), **lost)

    def reads(self) -> Iterator[PageRead]:
        """How each page stands after this crawl, which matters only while rows are missing."""
        site = self.site
        for page in site.pages:
            if len(site.of(page)) > 1 or not site.is_row(page):
                yield PageRead(page.url, self._asked_in(page), self._read_in(page))

    def _fate(self, rows: Absent, page: Page | None, unlinked: list[str]) -> Fate:
        site = self.site
        if self._is_linked(rows, page, unlinked):
            return "linked"
        if self._has_unplaced_gap or (page and not site.was_read(page)):
            return "unread"
        if page and self._name(page) in self._doubts:
            return "unread"
        if rows.missing_since == self._crawl.id:  # its pages are extracted again
            return "missing"
        if page and site.is_row(page):
            return "gone"
        since = rows.missing_since or self._crawl.id
        if min(self._read_through(page), self._asked_through) < since:
            return "missing"
        return "missing" if page and self._may_have_shifted(rows, page) else "gone"

    def _is_linked(self, rows: Absent, page: Page | None, unlinked: list[str]) -> bool:
        """The row has a page of its own that is still linked, but was not read."""
        site, extract = self.site, self._spec.extract
        keyed_there = {field.name for field in extract.detail} & set(extract.key_fields)
        if rows.detail_url and (detail := site.find(rows.detail_url)):
            needed = keyed_there or not extract.key_fields or detail.outcome == "forbidden"
            return bool(needed) and (not site.was_read(detail) or detail.outcome == "skipped")
        return page is not None and site.row_is_page and not unlinked and not site.was_read(page)

    @cached_property
    def _has_unplaced_gap(self) -> bool:
        """The crawl tells of a gap, but not where it is, so any row may lie behind it."""
        result = self._crawl.result or CrawlResult()
        placed = any(page.partial or page.outcome == "failed" for page in self.site.pages)
        return bool(result.gaps) and not (placed or result.truncated)

    def _asked_in(self, page: Page) -> int:
        known = self._reads.get(page.url)
        return (known.asked_in if known else 0) if page.is_waiting else self._crawl.id

    def _read_in(self, page: Page) -> int:
        sound = self.site.was_read(page) and self._name(page) not in self._doubts
        if sound or page.outcome == "forbidden":  # where we may not go on, the listing ends
            return self._crawl.id
        return self._reads[page.url].read_in if page.url in self._reads else 0

    def _read_through(self, page: Page | None) -> int:
        """The crawl since which all of the page's listing was read; with no page, every listing."""
        name = self._name(page) if page else None
        if name not in self._through:
            site = self.site
            listings = [site.of(page)] if page else site.all()
            # A listing whose first page fails is unrelated to a row that it never led to.
            needed = (
                p for pages in listings if page or pages[0].outcome != "failed" for p in pages
            )
            self._through[name] = min(map(self._read_in, needed), default=self._crawl.id)
        return self._through[name]

    @cached_property
    def _asked_through(self) -> int:
        """The crawl since which every listing has had its turn. A row may have moved to any."""
        site = self.site
        listed = (page for listing in site.all() for page in listing if site.led_to_rows(page))
        others = (page for page in listed if not site.is_row(page))
        return min(map(self._asked_in, others), default=self._crawl.id)

    def _doubt(self, rows: Absent, page: Page, unlinked: list[str]) -> str | None:
        site, url = self.site, printable(page.url, _SHOWN_URL)
        if page.snapshot and self._broke_off(page, rows):
            return f"{url} broke off before its end"
        if self._vouched or rows.missing_since is not None:
            return None
        further = site.lost_further_page(page, unlinked)
        if site.is_empty(page):
            listing = site.of(page)
            later = listing[listing.index(page) + 1 :] if page in listing else []
            if further or any(site.was_read(p) and not site.is_empty(p) for p in later):
                return f"{url} is empty, though pages with rows came after it"
        elif further and self._is_full(page) and self._still_links(page, further):
            return f"{url} still links to its next page, but fetch.next no longer finds that link"
        return None

    def _broke_off(self, page: Page, rows: Absent) -> bool:
        """It leaves elements open that it closed when the rows were last confirmed."""
        if not (now := self._unclosed(page.snapshot)):
            return False
        run = runs.get(self._db, rows.confirmed_run)
        then = pages.snapshot_by(self._db, page.address, run.crawl_id)
        try:
            return not (then and now <= self._unclosed(then))
        except SnapshotError:
            return True

    def _still_links(self, page: Page, url: str) -> bool:
        found = hrefs(self._workspace.snapshots.get(page.snapshot)) if page.snapshot else ()
        return identity(url) in {identity(resolve(page.address, href) or href) for href in found}

    def _may_have_shifted(self, rows: Absent, page: Page) -> bool:
        """For each row that a page repeats, another may have slipped past. Some sites repeat the
        same rows every day, and those hide nothing.
        """
        name = self._name(page)
        if not self.repeats:
            return False
        repeats = {key for p in self.site.of(page) for key in self.site.entries(p).repeats}
        fresh = len(repeats - self._repeats_in(rows.confirmed_run))
        if not fresh or (rows.missing_since is not None and self._lacked[name] > fresh):
            return False
        self._shifted[name] = (
            f"the list at {printable(name, _SHOWN_URL)} repeated {count(fresh, 'row')} on a later "
            "page, so it shifted while it was read"
        )
        return True

    def _find_repeats_in(self, run_id: int) -> frozenset[str]:
        recorded = verdicts.find(self._db, run_id)
        return frozenset(recorded.repeats if recorded else ())

    def _short_listings(self) -> Iterator[tuple[str, str]]:
        """Those with fewer rows than `extract.total` reads on their first page."""
        site = self.site
        listings = site.all() if self._spec.extract.total else ()
        stated = [(self._total(pages[0]), pages) for pages in listings if pages[0].outcome == "ok"]
        if stated and all(total is None for total, _ in stated):
            url = printable(stated[0][1][0].url, _SHOWN_URL)
            self._notes.append(f"extract.total finds no number at {url}, so it was not checked")
        # Start pages that state one total may be the pages of one list.
        lists: dict[int, list[Sequence[Page]]] = {}
        for total, listing in stated:
            lists.setdefault(total or 0, []).append(listing)
        for total, parts in lists.items():
            entries = [site.entries(page) for listing in parts for page in listing]
            found = sum(page.rows - len(page.repeats) for page in entries)
            if found < total and all(site.was_read(page) for part in parts for page in part):
                url = printable(parts[0][0].url, _SHOWN_URL)
                gap = (
                    f"{url} states {count(total, 'row')} (extract.total), and {found:,} were found"
                )
                yield from ((part[0].url, gap) for part in parts)

    def _total(self, page: Page) -> int | None:
        try:
            return stated_total(
                self._spec, page, self._workspace.snapshots.get(page.snapshot or "")
            )
        except PageError:
            return None

    @cached_property
    def _held(self) -> Counter[str]:
        """How many accepted rows each page gave or, where a page is a row, linked to."""
        held = absence.rows_by_page(self._db, self._spec.name)
        if self.site.row_is_page:
            held.update([parent for url in held if (parent := self._parents.get(url))])
        return held

    def _is_full(self, page: Page) -> bool:
        """It lists as much as it did, which the last page of a list that has shrunk seldom does."""
        return self.site.entries(page).rows >= self._held[page.address]

    def _expected(self) -> int:
        """The rows that the pages last gave, of those that answered and seem whole."""
        site = self.site
        found = ((site.find(url), rows) for url, rows in self._held.items()) if self._absent else ()
        return sum(
            rows
            for page, rows in found
            if page and page.outcome == "ok" and site.gives_rows(page) and site.was_read(page)
            if self._name(page) not in self._doubts
        )

    def _name(self, page: Page) -> str:
        return self.site.of(page)[0].url
