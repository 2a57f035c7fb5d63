"""The pages that a crawl knows of and has yet to visit."""

import heapq
from collections.abc import Callable, Iterator

from pipeline.fetch.discovery import Visit
from pipeline.parse.urls import identity

MAX_KNOWN_PAGES = 500_000

_Queue = list[tuple[int, int, int, int, str, Visit]]


class Frontier:
    """Hands out each page once a level, in the site's order.

    That is: one starting point after the other, and a listing's links before its further pages.
    `turn_of` overrides that with a page's queue, of two that take turns, and its place in it.
    """

    def __init__(self, turn_of: Callable[[str, Visit], tuple[bool, int]] | None = None) -> None:
        self.known = 0
        self.overflowed = False
        self._turn_of = turn_of
        self._seen: dict[int, set[str]] = {}
        self._queues: tuple[_Queue, _Queue] = ([], [])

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
        queue, place = self._turn_of(key, visit) if self._turn_of else (False, 0)
        heapq.heappush(self._queues[queue], (place, visit.root, -depth, self.known, key, visit))
        return True

    def __iter__(self) -> Iterator[tuple[str, Visit]]:
        """Each page with its identity, those added meanwhile included."""
        while any(self._queues):
            for queue in filter(None, self._queues):
                yield heapq.heappop(queue)[4:]


def key_of(visit: Visit) -> str:
    key = visit.url if visit.flaw else identity(visit.url)
    return visit.url if key == visit.url else key  # one string in memory, where one will do
