"""A crawl: from a spec's starting points to its manifest."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pipeline.fetch.discovery import LinkFinder, Visit, linked, names_a_site, starting_points
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import MAX_KNOWN_PAGES, Frontier
from pipeline.fetch.manifest import Manifest, entry
from pipeline.fetch.policy import Policy
from pipeline.fetch.render import fetcher_for
from pipeline.fetch.rotation import fetch_oldest_first
from pipeline.fetch.stops import BarredError, StopError
from pipeline.model.crawl import MAX_FAILED_SHARE, CrawlResult, Page, Progress
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec
from pipeline.store.crawl import rotation
from pipeline.store.workspace import Workspace

# So many failed pages in a row end a crawl, if they have doomed its run already.
MAX_FAILED_IN_A_ROW = 30


def crawl(
    workspace: Workspace,
    spec: Spec,
    run_id: int,
    seeds: Sequence[str],
    on_progress: Callable[[Progress], None],
    resume: Sequence[int] = (),
) -> tuple[list[Page], CrawlResult]:
    """`resume` names runs that died just before: what they stored is not asked for again."""
    db = workspace.db
    with (
        Policy(workspace, spec, seeds, run_id) as policy,
        fetcher_for(policy, spec, run_id, resume) as fetcher,
    ):
        policy.robots_cache.take_over(spec.name)
        last_fetched = rotation.taken(db, spec.name)
        walk = _Walk(spec, fetcher, rotating=bool(last_fetched))
        roots = walk.roots(seeds)
        if last_fetched:
            fetch_oldest_first(spec, fetcher, roots, last_fetched, on_progress)
        pages = walk.run(roots, None if last_fetched else on_progress)
        result = walk.manifest.result(fetcher)
        if spec.fetch.media and result.failure is None:
            from pipeline.fetch.media.rounds import after_pages

            pages, result = after_pages(policy, spec, run_id, pages, result, on_progress)
    if result.truncated:
        rotation.record(db, spec.name, fetcher.results)
    elif last_fetched and result.failure is None:
        rotation.clear(db, spec.name)
    return pages, result


class _Walk:
    """Visits the pages in the site's order, which is thereby the manifest's."""

    def __init__(self, spec: Spec, fetcher: Fetcher, *, rotating: bool) -> None:
        self.manifest = Manifest()
        self._spec = spec
        self._fetcher = fetcher
        self._rotating = rotating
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
            doomed = failed > MAX_FAILED_SHARE * frontier.known
            if (
                doomed
                and manifest.failed_in_a_row >= MAX_FAILED_IN_A_ROW
                and not self._fetcher.stop
            ):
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
        result = self._fetcher.get(visit.url, key, visit.source, sitemap=visit.is_sitemap)
        paging = self._spec.fetch.paging
        counted = visit.via == "paging" and paging is not None and paging.kind == "count"
        expected = counted and result.outcome == "gone"
        if result.outcome == "ok" and self._reader.follows_links(visit):
            result = self._expand(visit, result)
            expected = result.outcome == "skipped"
        elif self._rotating and result.outcome in ("unreached", "failed"):
            self._expand_stored(visit, result)
        self.manifest.add(visit, result, expected=expected)

    def _expand(self, visit: Visit, result: PageResult) -> PageResult:
        """Adds the page's links to the frontier. Reading it may change what came of it."""
        body = self._fetcher.body(result)
        try:
            links = self._reader.read(visit, result, body)
        except PageError as error:
            return PageResult(
                "failed", result.address, result.snapshot, result.content_type, reason=str(error)
            )
        if links.past_end:
            if visit.via == "next":
                self.manifest.notes.append(f"{visit.url}: {links.past_end}")
            return PageResult("skipped", result.address, reason=links.past_end)
        if links.gap:
            self.manifest.gaps.append(links.gap)
        for link in links.visits:
            if not self._frontier.add(link) and link.via == "paging":
                self.manifest.notes.append(f"paging ends at {visit.url}, which leads back")
        return result

    def _expand_stored(self, visit: Visit, result: PageResult) -> None:
        stored = self._fetcher.stored(visit.url) if self._reader.follows_links(visit) else None
        if stored and self._expand(visit, stored).outcome == "ok":
            has_rows = self._spec.extract.detail and visit.level == len(self._spec.fetch.follow) - 1
            if has_rows and not visit.is_sitemap and result.outcome == "unreached":
                self._stored_listings[len(self.manifest.pages)] = entry(visit, stored)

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
