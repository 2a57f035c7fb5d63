"""Fetching the pages that waited longest first, for a site that is larger than a ceiling."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence

from pipeline.fetch.discovery import LinkFinder, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import Frontier
from pipeline.model.crawl import Progress
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec
from pipeline.parse.urls import identity

# Crawls for which new pages may keep those with rows waiting. Most sites are covered sooner.
LONGEST_WAIT = 6


class Turns:
    """New pages come first, and then the oldest. Pages that may never end get every other turn:
    those behind a page without rows, and all new ones once rows have waited too long.
    """

    def __init__(
        self, last_fetched: Mapping[str, int], useful: Collection[str], waited: int
    ) -> None:
        self._last_fetched, self._useful, self._waited = last_fetched, useful, waited
        self._doubtful: set[str] = set()

    def of(self, key: str, visit: Visit) -> tuple[bool, int]:
        last = self._last_fetched.get(key, 0)
        if self._useful and visit.via in ("next", "paging"):
            before = identity(visit.parent or "")
            in_vain = before in self._last_fetched and before not in self._useful
            if key not in self._useful and (in_vain or before in self._doubtful):
                self._doubtful.add(key)
        return key in self._doubtful or (not last and self._waited >= LONGEST_WAIT), last


def fetch_oldest_first(
    spec: Spec,
    fetcher: Fetcher,
    roots: Sequence[Visit],
    turns: Turns,
    on_progress: Callable[[Progress], None],
) -> None:
    """Leaves what it gets in the fetcher. Stored listings show the way, at no request."""
    frontier = Frontier(turns.of)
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
        result = fresh_links.fetch(fetcher, visit, key)
        if fetcher.stop:
            return
        if result.outcome == "ok" and fresh_links.follows_links(visit):
            discover(links_of(fresh_links, visit, result))
        on_progress(Progress(done, frontier.known, fetcher.from_cache, 0))
