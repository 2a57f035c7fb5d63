"""Why a listing that answered is still no evidence that a row has left it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from pipeline.extract import stated_total
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError, SnapshotError
from pipeline.model.spec import Spec
from pipeline.model.wording import count, printable
from pipeline.parse.markup.endings import hrefs, unclosed
from pipeline.parse.urls import identity, resolve
from pipeline.stages.run.listings import Listings, Place
from pipeline.store.crawl import pages
from pipeline.store.db import runs, verdicts
from pipeline.store.rows.absence import Absent
from pipeline.store.workspace import Workspace

_SHOWN_URL = 200


class Doubts:
    """A page is compared with itself as it was when the rows that it lacks were last confirmed."""

    def __init__(
        self,
        workspace: Workspace,
        spec: Spec,
        site: Listings,
        absent: Sequence[tuple[Absent, Place]],
        *,
        vouched: bool,
    ) -> None:
        self._db, self._snapshots = workspace.db, workspace.snapshots
        self._spec, self._site = spec, site
        self._unclosed = cache(lambda snapshot: unclosed(self._snapshots.get(snapshot)))
        self._repeats_then = cache(self._find_repeats_then)
        self._repeats_of = cache(lambda head: site.repeats(site.of(head)))
        self._links_of = cache(self._find_links)
        self.repeats = site.repeats(site.pages)
        self._notes: list[str] = []
        # These three are by the URL of a listing's first page.
        self._reasons = dict(self._short_listings())
        self._shifts: dict[str, str] = {}
        self._lacked: Counter[str] = Counter()
        for rows, place in absent:
            if (page := place.page) and site.was_read(page):
                head = site.of(page)[0].url
                self._lacked[head] += len(rows.ids)
                trusted = vouched or rows.missing_since is not None
                if head in self._reasons:
                    continue
                if self._broke_off(page, rows):
                    self._reasons[head] = f"{_shown(page)} broke off before its end"
                elif not trusted and (reason := self._cut_off(page, place)):
                    self._reasons[head] = f"{_shown(page)} {reason}"
                elif not trusted and self._is_notice(last := site.of(page)[-1], rows):
                    self._reasons[head] = f"{_shown(last)} is empty, and has lost the site's menus"

    def about(self, page: Page) -> bool:
        return self._site.of(page)[0].url in self._reasons

    @property
    def gaps(self) -> tuple[str, ...]:
        """A sentence for each. Any leaves the run incomplete."""
        return tuple(dict.fromkeys([*self._reasons.values(), *self._shifts.values()]))

    @property
    def remarks(self) -> tuple[str, ...]:
        baseline = runs.baseline(self._db, self._spec.name)
        fresh = self.repeats - self._repeats_then(baseline.id) if baseline else self.repeats
        if fresh and not self._shifts:
            return (*self._notes, f"the list repeated {count(len(fresh), 'row')} on a later page")
        return tuple(self._notes)

    def may_have_skipped(self, head: Page, rows: Absent) -> bool:
        """For each row that a page repeats, another may have slipped past, but no more than that.

        Some sites repeat the same rows every day, and those hide nothing.
        """
        repeats = self._repeats_of(head)
        fresh = len(repeats - self._repeats_then(rows.confirmed_run)) if repeats else 0
        if not fresh or (rows.missing_since is not None and self._lacked[head.url] > fresh):
            return False
        self._shifts[head.url] = (
            f"the list at {_shown(head)} repeated {count(fresh, 'row')} on a later page, "
            "so it shifted while it was read"
        )
        return True

    def _find_repeats_then(self, run_id: int) -> frozenset[str]:
        recorded = verdicts.find(self._db, run_id)
        return frozenset(recorded.repeats if recorded else ())

    def _broke_off(self, page: Page, rows: Absent) -> bool:
        """It leaves elements open that it used to close."""
        if not (page.snapshot and (now := self._unclosed(page.snapshot))):
            return False
        then = self._snapshot_then(page, rows)
        try:
            return not (then and now <= self._unclosed(then))
        except SnapshotError:
            return True

    def _is_notice(self, last: Page, rows: Absent) -> bool:
        """A next link leads to a page such as "Back soon". An empty list keeps the site's menus,
        which are the links that this page used to share with the first.
        """
        site, first = self._site, self._site.of(last)[0]
        is_blank = last is not first and last.outcome == "ok" and site.is_empty(last)
        if not (self._spec.fetch.next and is_blank):
            return False
        then = replace(last, snapshot=self._snapshot_then(last, rows))
        try:
            menus = self._links_of(first) & self._links_of(then)
        except SnapshotError:
            return False
        return bool(menus) and menus.isdisjoint(self._links_of(last))

    def _snapshot_then(self, page: Page, rows: Absent) -> str | None:
        crawl = runs.get(self._db, rows.confirmed_run).crawl_id
        return pages.snapshot_by(self._db, page.address, crawl)

    def _cut_off(self, page: Page, place: Place) -> str | None:
        site, further = self._site, self._site.lost_further_page(place)
        if page.outcome == "gone" and site.of(page)[0] is page:  # the whole listing is withdrawn
            return None
        if site.is_hole(page) or (further and site.is_empty(page)):
            return "is empty, though pages with rows came after it"
        if further and site.is_cut_off(place) and identity(further) in self._links_of(page):
            return "still links to its next page, but fetch.next no longer finds that link"
        return None

    def _find_links(self, page: Page) -> set[str]:
        found = hrefs(self._snapshots.get(page.snapshot)) if page.snapshot else ()
        return {identity(resolve(page.address, href) or href) for href in found}

    def _short_listings(self) -> Iterator[tuple[str, str]]:
        """Those with fewer rows than `extract.total` reads on their first page."""
        site = self._site
        by_total: dict[int | None, list[list[Page]]] = {}
        for listing in site.all() if self._spec.extract.total else ():
            if site.lists_rows(listing[0]) and listing[0].outcome == "ok":
                by_total.setdefault(self._total(listing[0]), []).append(listing)
        if set(by_total) == {None}:
            url = _shown(by_total[None][0][0])
            self._notes.append(f"extract.total finds no number at {url}, so it was not checked")
        for total, parts in by_total.items():  # start pages with one total may be one list
            whole = [page for listing in parts for page in listing]
            found = sum(listed.rows - len(listed.repeats) for listed in map(site.entries, whole))
            if total and found < total and all(map(site.was_read, whole)):
                claim = f"{_shown(whole[0])} states {count(total, 'row')} (extract.total)"
                yield from ((part[0].url, f"{claim}, and {found:,} were found") for part in parts)

    def _total(self, page: Page) -> int | None:
        try:
            return stated_total(self._spec, page, self._snapshots.get(page.snapshot or ""))
        except PageError:
            return None


def _shown(page: Page) -> str:
    return printable(page.url, _SHOWN_URL)
