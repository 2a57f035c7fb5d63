"""Reading rows while the crawl waits for its pace, from the pages that it parses for their links.

It only fills the cache, so extraction gives the same bytes with it as without it.
"""

import time
from contextlib import suppress
from pathlib import Path

from pipeline.extract.plan import plan_for
from pipeline.extract.reader import PageReader
from pipeline.model.crawl import Page
from pipeline.model.spec import Spec
from pipeline.parse.document import Document
from pipeline.stages.extraction import cache

MAX_SECONDS_A_PAGE = 0.5


class HeadStart:
    """For pages with bytes first seen `since` then: the cache is likely to have the others."""

    def __init__(self, spec: Spec, path: Path, since: str) -> None:
        self._spec = spec
        self._path = path
        self._since = since
        self._reader: PageReader | None = None
        self._welcome = True

    def read(self, page: Page, body: bytes, document: Document) -> None:
        """It never fails the crawl, and gives up if it starts to use the crawl's time."""
        if self._welcome and (page.first_seen or "") >= self._since:
            self._welcome = False
            with suppress(Exception):  # the extract stage meets the same error, and reports it
                self._welcome = self._timed_read(page, body, document) <= MAX_SECONDS_A_PAGE

    def _timed_read(self, page: Page, body: bytes, document: Document) -> float:
        plan = plan_for(self._spec, [page])
        self._reader = self._reader or PageReader(plan.recipe)
        started = time.thread_time()
        for job in plan.sources:
            cache.add(self._path, plan.recipe, job, self._reader.read(job, body, document))
        return time.thread_time() - started
