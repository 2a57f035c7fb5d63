"""Fetching the pages that waited longest first, for a site that is larger than a ceiling."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from pipeline.fetch.discovery import LinkFinder, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import Frontier
from pipeline.model.crawl import Progress
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec


def fetch_in_turn(
    spec: Spec,
    fetcher: Fetcher,
    roots: Sequence[Visit],
    turns: Mapping[str, int],
    on_progress: Callable[[Progress], None],
) -> None:
    """Leaves what it gets in the fetcher. Stored listings show the way, at no request."""
    frontier = Frontier(turns)
    stored_reader, fresh_reader = LinkFinder(spec), LinkFinder(spec)

    def leads(reader: LinkFinder, visit: Visit, result: PageResult | None) -> list[Visit]:
        try:
            return reader.read(visit, result, fetcher.body(result)).visits if result else []
        except PageError:
            return []

    def discover(visits: Sequence[Visit]) -> None:
        queue = deque(visits)
        while queue:
            visit = queue.popleft()
            if not visit.flaw and frontier.add(visit) and stored_reader.leads_on(visit):
                queue += leads(stored_reader, visit, fetcher.stored(visit.url))

    discover(roots)
    for done, (key, visit) in enumerate(frontier, 1):
        result = fetcher.get(visit.url, key, visit.source, sitemap=visit.is_sitemap)
        if fetcher.stop:
            return
        if result.outcome == "ok" and fresh_reader.leads_on(visit):
            discover(leads(fresh_reader, visit, result))
        on_progress(Progress(done, frontier.known, fetcher.from_cache, 0))
