"""The pages that a crawl knows of and has yet to visit."""

import heapq
from collections.abc import Iterator, Mapping

from pipeline.fetch.discovery import Visit
from pipeline.parse.urls import identity

MAX_KNOWN_PAGES = 500_000


class Frontier:
    """Hands out each page once a level, in the site's order.

    That is: one starting point after the other, and a listing's links before its further pages.
    With `last_fetched`, pages that were never fetched come first, and then the oldest.
    """

    def __init__(self, last_fetched: Mapping[str, int] | None = None) -> None:
        self.known = 0
        self.overflowed = False
        self._last_fetched = last_fetched or {}
        self._seen: dict[int, set[str]] = {}
        self._waiting: list[tuple[int, int, int, int, str, Visit]] = []

    def add(self, visit: Visit) -> bool:
        """Whether the page is new."""
        depth = -1 if visit.is_sitemap else visit.level
        seen = self._seen.setdefault(depth, set())
        if visit.url in seen or (key := key_of(visit)) in seen:
            return False
        if self.known >= MAX_KNOWN_PAGES:
            self.overflowed = True
            return False
        seen.add(key)
        self.known += 1
        fetched = self._last_fetched.get(key, 0)
        heapq.heappush(self._waiting, (fetched, visit.root, -depth, self.known, key, visit))
        return True

    def __iter__(self) -> Iterator[tuple[str, Visit]]:
        """Each page with its identity, those added meanwhile included."""
        while self._waiting:
            yield heapq.heappop(self._waiting)[4:]


def key_of(visit: Visit) -> str:
    key = visit.url if visit.flaw else identity(visit.url)
    return visit.url if key == visit.url else key  # one string in memory, where one will do
