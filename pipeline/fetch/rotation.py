"""Fetching in another order than the site's, for when a ceiling may stop the crawl."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence

from pipeline.fetch.discovery import LinkFinder, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import Frontier, key_of
from pipeline.fetch.manifest import is_hopeless
from pipeline.fetch.recheck import NEW, ROUTINE, Recheck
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
        self.rotating = bool(last_fetched)

    def of(self, key: str, visit: Visit) -> tuple[bool, int]:
        last = self._last_fetched.get(key, 0)
        if self._useful and visit.via in ("next", "paging"):
            before = identity(visit.parent or "")
            in_vain = before in self._last_fetched and before not in self._useful
            if key not in self._useful and (in_vain or before in self._doubtful):
                self._doubtful.add(key)
        return key in self._doubtful or (not last and self._waited >= LONGEST_WAIT), last


def fetch_by_turns(
    spec: Spec,
    fetcher: Fetcher,
    roots: Sequence[Visit],
    turns: Turns,
    recheck: Recheck | None,
    on_progress: Callable[[Progress], None],
) -> None:
    """Leaves what it gets in the fetcher, and passes over the pages that `recheck` may keep.

    After a crawl that a ceiling stopped, stored listings show the way, at no request.
    """
    stored_links, fresh_links = LinkFinder(spec), LinkFinder(spec)

    def rank(visit: Visit) -> int | None:
        return recheck.rank(key_of(visit)) if recheck and not leads_on(visit) else NEW

    def turn_of(key: str, visit: Visit) -> tuple[bool, int]:
        queue, last = turns.of(key, visit)
        return queue, last * (ROUTINE + 1) + (rank(visit) or NEW)

    frontier, leads_on = Frontier(turn_of), fresh_links.follows_links

    def links_of(finder: LinkFinder, visit: Visit, result: PageResult | None) -> list[Visit]:
        try:
            links = finder.read(visit, result, fetcher.body(result)).visits if result else []
        except PageError:
            return []
        if recheck and result:
            recheck.read_signals(fetcher, visit, result, links)
        return links

    def discover(visits: Sequence[Visit]) -> None:
        queue = deque(visits)
        while queue:
            visit = queue.popleft()
            is_new = not visit.flaw and rank(visit) is not None and frontier.add(visit)
            if is_new and turns.rotating and leads_on(visit):
                queue += links_of(stored_links, visit, fetcher.stored(visit.url))

    discover(roots)
    failed = in_a_row = 0
    for done, (key, visit) in enumerate(frontier, 1):
        get = recheck.get if recheck and not leads_on(visit) else fresh_links.fetch
        result = get(fetcher, visit, key)
        in_a_row = in_a_row + 1 if result.outcome == "failed" else 0
        failed += bool(in_a_row)
        if fetcher.stop or is_hopeless(failed, in_a_row, frontier.known):
            return
        if result.outcome == "ok" and leads_on(visit):
            discover(links_of(fresh_links, visit, result))
        on_progress(Progress(done, frontier.known, fetcher.from_cache, failed))
