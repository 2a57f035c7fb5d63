"""A crawl: from a spec's starting points to its manifest."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from pipeline.fetch.discovery import LinkFinder, Visit, linked, names_a_site, starting_points
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import MAX_KNOWN_PAGES, Frontier
from pipeline.fetch.manifest import Manifest, entry, is_hopeless
from pipeline.fetch.paging import page_after
from pipeline.fetch.policy import Policy
from pipeline.fetch.recheck import Recheck
from pipeline.fetch.render import fetcher_for
from pipeline.fetch.rotation import Turns, fetch_by_turns
from pipeline.fetch.stops import BarredError, StopError
from pipeline.model.crawl import CrawlResult, Page, Progress
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec
from pipeline.parse.urls import identity
from pipeline.store.crawl import rotation
from pipeline.store.crawl.pages import leading_to_rows
from pipeline.store.rows import absence
from pipeline.store.workspace import Workspace


def crawl(
    workspace: Workspace,
    spec: Spec,
    run_id: int,
    seeds: Sequence[str],
    on_progress: Callable[[Progress], None],
    resume: Sequence[int] = (),
    recheck: Recheck | None = None,
    on_page: Callable[[Page], None] | None = None,
) -> tuple[list[Page], CrawlResult]:
    """`resume` names runs that died just before: what they stored is not asked for again."""
    db = workspace.db
    with (
        Policy(workspace, spec, seeds, run_id) as policy,
        fetcher_for(policy, spec, run_id, resume) as fetcher,
    ):
        policy.robots_cache.take_over(spec.name)
        last_fetched = rotation.taken(db, spec.name)
        useful = cache(lambda: set(map(identity, leading_to_rows(db, spec.name))))
        walk = _Walk(spec, fetcher, Manifest(on_page), useful, recheck, rotating=bool(last_fetched))
        roots = walk.roots(seeds)
        if last_fetched:
            turns = Turns(last_fetched, useful(), absence.crawls_waited(db, spec.name))
            fetch_by_turns(spec, fetcher, roots, turns, recheck, on_progress)
        elif recheck:
            fetch_by_turns(spec, fetcher, roots, Turns({}, (), 0), recheck, on_progress)
        if recheck:
            recheck.judge_signals()
        pages = walk.run(roots, None if last_fetched else on_progress)
        result = walk.manifest.result(fetcher)
        if recheck:
            result = recheck.result(fetcher, result)
        if spec.fetch.media and result.failure is None:
            from pipeline.fetch.media.rounds import after_pages

            pages, result = after_pages(policy, spec, run_id, pages, result, on_progress)
    if result.truncated:
        rotation.record(db, spec.name, fetcher.results)
    elif last_fetched and result.failure is None:
        rotation.clear(db, spec.name)
    return pages, result


class _Walk:
    """Visits the pages in the site's order, which is thereby the manifest's.

    `useful` gives the identities of the pages that led to accepted rows.
    """

    def __init__(
        self,
        spec: Spec,
        fetcher: Fetcher,
        manifest: Manifest,
        useful: Callable[[], set[str]],
        recheck: Recheck | None,
        *,
        rotating: bool,
    ) -> None:
        self.manifest = manifest
        self._spec = spec
        self._fetcher = fetcher
        self._useful = useful
        self._recheck = recheck
        self._rotating = rotating
        self._firsts: dict[str | None, set[str]] = {}  # the new links of a page that leads on
        self._reader = LinkFinder(spec)
        self._frontier = Frontier()
        self._stored_listings: dict[int, Page] = {}  # by their place in the manifest

    def roots(self, seeds: Sequence[str]) -> list[Visit]:
        return [
            root
            for visit in starting_points(self._spec, seeds)
            for root in (self._sitemaps_of(visit) if names_a_site(visit) else [visit])
        ]

    def run(self, roots: list[Visit], on_progress: Callable[[Progress], None] | None) -> list[Page]:
        frontier, manifest = self._frontier, self.manifest
        for visit in roots:
            frontier.add(visit)
        for done, (key, visit) in enumerate(frontier, 1):
            self._visit(key, visit)
            failed = manifest.outcomes["failed"]
            hopeless = is_hopeless(failed, manifest.failed_in_a_row, frontier.known)
            if hopeless and not self._fetcher.stop:
                self._fetcher.stop = manifest.giving_up()
            if on_progress and not self._fetcher.stop:
                on_progress(Progress(done, frontier.known, self._fetcher.from_cache, failed))
        if frontier.overflowed:
            manifest.gaps.append(f"the site has more than the limit of {MAX_KNOWN_PAGES:,} pages")
        return self._with_needed_listings(manifest.pages)

    def _visit(self, key: str, visit: Visit) -> None:
        if visit.flaw:
            self.manifest.add(visit, PageResult("skipped", visit.url, reason=visit.flaw))
            return
        if self._recheck and not self._reader.follows_links(visit):
            self.manifest.add(visit, self._recheck.get(self._fetcher, visit, key))
            return
        result = self._reader.fetch(self._fetcher, visit, key)
        paging = self._spec.fetch.paging
        counted = visit.via == "paging" and paging is not None and paging.kind == "count"
        expected = counted and result.outcome == "gone"
        facts: dict[str, Any] = {}
        if result.outcome == "ok" and self._reader.follows_links(visit):
            result, facts = self._expand(visit, result)
            expected = result.outcome == "skipped"
        elif self._rotating and result.outcome in ("unreached", "failed"):
            self._expand_stored(visit, result)
        if counted and expected:
            self._look_past(visit)
        self.manifest.add(visit, result, expected=expected, **facts)

    def _look_past(self, end: Visit) -> None:
        """An empty page does not end a numbered listing while the next is known to have rows."""
        paging = self._spec.fetch.paging
        url = page_after(end.url, paging.param or "", paging.step) if paging else end.url
        after = replace(end, url=url, parent=end.url, source=end.url)
        if self._fetcher.stored(after.url) and identity(after.url) in self._useful():
            self._frontier.add(after)

    def _expand(self, visit: Visit, result: PageResult) -> tuple[PageResult, dict[str, Any]]:
        """Adds the page's links to the frontier. Gives what came of it, and facts for its line."""
        body = self._fetcher.body(result)
        try:
            links = self._reader.read(visit, result, body)
        except PageError as error:
            return PageResult(
                "failed", result.address, result.snapshot, result.content_type, reason=str(error)
            ), {}
        if links.past_end:
            if visit.via == "next":
                self.manifest.notes.append(f"{visit.url}: {links.past_end}")
            return PageResult("skipped", result.address, reason=links.past_end), {}
        if links.gap:
            self.manifest.gaps.append(links.gap)
        if self._recheck:
            self._recheck.read_signals(self._fetcher, visit, result, links.visits)
        below, firsts = set(), set()
        for link in links.visits:
            is_new = self._frontier.add(link)
            if link.via not in ("next", "paging"):
                below.add(link.url)
                firsts.update([link.url] * is_new)
            elif is_new:
                self._firsts[visit.url] = firsts
            elif link.via == "paging":
                self.manifest.notes.append(f"paging ends at {visit.url}, which leads back")
        before = self._firsts.pop(visit.parent, ()) if visit.via in ("next", "paging") else ()
        return result, {
            "links": len(below),
            "repeats": tuple(sorted(below.intersection(before))),
            "partial": bool(links.gap) or result.partial or self._frontier.overflowed,
        }

    def _expand_stored(self, visit: Visit, result: PageResult) -> None:
        stored = self._fetcher.stored(visit.url) if self._reader.follows_links(visit) else None
        if stored and self._expand(visit, stored)[0].outcome == "ok":
            has_rows = self._spec.extract.detail and visit.level == len(self._spec.fetch.follow) - 1
            if has_rows and not visit.is_sitemap and result.outcome == "unreached":
                self._stored_listings[len(self.manifest.pages)] = replace(
                    entry(visit, stored), stored=True
                )

    def _with_needed_listings(self, pages: list[Page]) -> list[Page]:
        """A fresh detail page gives no row without its listing, so the stored one stands in."""
        if self._stored_listings:
            last = len(self._spec.fetch.follow)
            needed = {p.parent for p in pages if p.level == last and p.outcome in ("ok", "gone")}
            for place, listing in self._stored_listings.items():
                if listing.url in needed:
                    pages[place] = listing
        return pages

    def _sitemaps_of(self, site: Visit) -> list[Visit]:
        try:
            rules = self._fetcher.policy.rules(site.url)
        except BarredError as barred:
            result = PageResult(barred.outcome, site.url, reason=str(barred), cause=barred.cause)
        except StopError as stop:
            self._fetcher.stop = stop
            result = PageResult("unreached", site.url, reason="the crawl stopped first")
        else:
            if listed := rules.robots.sitemaps:
                found = (linked(site, site.url, url, "child sitemap") for url in listed)
                return [replace(visit, parent=None) for visit in found]
            why = "its robots.txt lists no sitemap: put the sitemap's own URL in fetch.sitemap"
            result = PageResult("failed", site.url, reason=why)
            if rules.failure:
                result = replace(result, reason=rules.failure.detail, cause=rules.failure.cause)
        self.manifest.add(site, result)
        return []
