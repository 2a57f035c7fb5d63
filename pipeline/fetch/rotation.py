"""Fetching the pages that waited longest first, for a site that is larger than a ceiling."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from pipeline.fetch.discovery import LinkFinder, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import Frontier
from pipeline.model.crawl import Progress
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec


def fetch_oldest_first(
    spec: Spec,
    fetcher: Fetcher,
    roots: Sequence[Visit],
    last_fetched: Mapping[str, int],
    on_progress: Callable[[Progress], None],
) -> None:
    """Leaves what it gets in the fetcher. Stored listings show the way, at no request."""
    frontier = Frontier(last_fetched)
    stored_links, fresh_links = LinkFinder(spec), LinkFinder(spec)

    def links_of(finder: LinkFinder, visit: Visit, result: PageResult | None) -> list[Visit]:
        try:
            return finder.read(visit, result, fetcher.body(result)).visits if result else []
        except PageError:
            return []

    def discover(visits: Sequence[Visit]) -> None:
        queue = deque(visits)
        while queue:
            visit = queue.popleft()
            if not visit.flaw and frontier.add(visit) and stored_links.follows_links(visit):
                queue += links_of(stored_links, visit, fetcher.stored(visit.url))

    discover(roots)
    for done, (key, visit) in enumerate(frontier, 1):
        result = fetcher.get(visit.url, key, visit.source, sitemap=visit.is_sitemap)
        if fetcher.stop:
            return
        if result.outcome == "ok" and fresh_links.follows_links(visit):
            discover(links_of(fresh_links, visit, result))
        on_progress(Progress(done, frontier.known, fetcher.from_cache, 0))
