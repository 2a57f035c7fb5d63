"""The manifest as it grows, and what it says about the crawl as a whole."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from pipeline.fetch.discovery import MALFORMED, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.scope import without_credentials
from pipeline.fetch.stops import StopError
from pipeline.model.crawl import MAX_FAILED_SHARE, Cause, CrawlResult, Failure, Page
from pipeline.model.wording import count, printable

MAX_SKIPPED = 1000
MAX_SENTENCES = 10
MAX_FAILED_IN_A_ROW = 30
_SHOWN_URL = 2000


def is_hopeless(failed: int, in_a_row: int, known: int) -> bool:
    """Many failed pages in a row end a crawl, if they have doomed its run already."""
    return in_a_row >= MAX_FAILED_IN_A_ROW and failed > MAX_FAILED_SHARE * known


def entry(visit: Visit, result: PageResult) -> Page:
    url = visit.url
    if result.outcome == "skipped":
        url = without_credentials(url)[:_SHOWN_URL]
    moved = result.address != visit.url and result.outcome != "skipped"
    return Page(
        url=url,
        level=visit.level,
        outcome=result.outcome,
        snapshot=result.snapshot,
        content_type=result.content_type,
        first_seen=result.first_seen,
        final_url=result.address if moved else None,
        parent=visit.parent,
        reason=result.reason,
        kind="sitemap" if visit.is_sitemap else "page",
        partial=result.partial,
    )


class Manifest:
    def __init__(self, on_page: Callable[[Page], None] | None = None) -> None:
        self._on_page = on_page
        self.pages: list[Page] = []
        self.gaps: list[str] = []
        self.notes: list[str] = []
        self.outcomes: Counter[str] = Counter()
        self.failed_in_a_row = 0
        self._failures: dict[Cause, tuple[int, str]] = {}
        self._unread_start: Failure | None = None
        self._starts: Counter[str] = Counter()

    def add(
        self, visit: Visit, result: PageResult, *, expected: bool = False, **facts: Any
    ) -> None:
        """An `expected` outcome needs no explaining, whatever it is. `facts` go into its line."""
        outcome = result.outcome
        self.outcomes[outcome] += 1
        self.failed_in_a_row = self.failed_in_a_row + 1 if outcome == "failed" else 0
        page = replace(entry(visit, result), **facts)
        if outcome in ("gone", "skipped") and not expected and _is_lost(visit, result):
            page = replace(page, partial=True)
        if outcome != "skipped" or self.outcomes[outcome] <= MAX_SKIPPED:
            self.pages.append(page)
            if self._on_page:
                self._on_page(page)
        if visit.via in ("start", "entry"):
            self._starts[outcome] += 1
        if outcome not in ("ok", "unreached") and not expected:
            self._explain(visit, result, f"{printable(page.url, 200)}: {result.reason}")

    def result(self, fetcher: Fetcher) -> CrawlResult:
        stop, ceilings = fetcher.stop, fetcher.policy.ceilings
        gaps, notes = _shortened(self.gaps + fetcher.gaps), _shortened(self.notes + fetcher.notes)
        if failed := self.outcomes["failed"]:
            gaps.insert(0, f"{count(failed, 'page')} failed, such as {self._main_failure().detail}")
        if stop:
            gaps.insert(0, f"{stop}; {count(self.outcomes['unreached'], 'page')} not reached")
        if self.outcomes["skipped"] > MAX_SKIPPED:
            skipped = self.outcomes["skipped"]
            notes.append(f"the manifest lists {MAX_SKIPPED:,} of the {skipped:,} skipped links")
        return CrawlResult(
            pages_fetched=fetcher.fetched,
            pages_from_cache=fetcher.from_cache,
            pages_failed=failed,
            pages_forbidden=self.outcomes["forbidden"],
            pages_unreached=self.outcomes["unreached"],
            requests=ceilings.requests,
            bytes=ceilings.bytes,
            truncated=stop.ceiling if stop else None,
            gaps=tuple(gaps),
            notes=tuple(notes),
            failure=self._failure(fetcher),
        )

    def giving_up(self) -> StopError:
        main, failed = self._main_failure(), self.failed_in_a_row
        return StopError(main.cause, f"{failed} pages in a row failed, such as {main.detail}")

    def _explain(self, visit: Visit, result: PageResult, detail: str) -> None:
        if visit.via not in ("next", "paging", "follow") and self._unread_start is None:
            self._unread_start = Failure(result.cause, f"no start page could be read: {detail}")
        if result.outcome == "failed":
            number, example = self._failures.get(result.cause, (0, detail))
            self._failures[result.cause] = (number + 1, example)
        elif _is_lost(visit, result):
            self.gaps.append(f"a {_LINKS[visit.via]} was lost: {detail}")
        elif visit.via == "start":
            self.notes.append(f"a start page was not read: {detail}")

    def _failure(self, fetcher: Fetcher) -> Failure | None:
        stop = fetcher.stop
        if stop and stop.ceiling is None:
            return stop.failure
        if not self._starts["ok"]:
            # Start pages that wait for their turn are no failure while others are being read.
            waiting = self.outcomes["unreached"] > 0
            if not (waiting and self.outcomes["ok"]):
                stopped = stop.failure if stop and waiting else None
                return stopped or self._unread_start or Failure("spec", _NOTHING_TO_READ)
        failed = self.outcomes["failed"]
        tried = failed + self.outcomes["ok"] + self.outcomes["gone"]
        if failed <= MAX_FAILED_SHARE * tried:
            return None
        main = self._main_failure()
        return Failure(main.cause, f"{failed:,} of {tried:,} pages failed, such as {main.detail}")

    def _main_failure(self) -> Failure:
        cause = max(self._failures, key=lambda cause: self._failures[cause][0])
        return Failure(cause, self._failures[cause][1])


_NOTHING_TO_READ = "there is no page to start from: see fetch.urls, fetch.sitemap and fetch.match"
_LINKS = {
    "start": "start page",
    "next": "next link",
    "paging": "further page",
    "sitemap": "sitemap",
    "child sitemap": "child sitemap",
}


def _is_lost(visit: Visit, result: PageResult) -> bool:
    """Whether pages that should have been there may lie behind this one."""
    if visit.via not in _LINKS or result.outcome == "forbidden":
        return False
    if result.outcome == "gone":
        return visit.via != "start"
    if visit.via != "next":
        return True
    # `javascript:void(0)` disables a last page's button, and `a[href]` finds links to other sites.
    leaves = result.address == visit.url and visit.among_others
    return visit.flaw == MALFORMED or not (visit.flaw or leaves)


def _shortened(sentences: list[str]) -> list[str]:
    more = len(sentences) - MAX_SENTENCES
    return sentences[:MAX_SENTENCES] + ([f"and {more:,} more like these"] if more > 0 else [])
