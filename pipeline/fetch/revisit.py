"""Reading pages again beside the crawls, which go on as if it had not happened."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from pipeline.fetch.answers import REFUSALS
from pipeline.fetch.discovery import LinkFinder, Visit
from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.policy import Policy
from pipeline.fetch.render import fetcher_for
from pipeline.fetch.robots_cache import Rules
from pipeline.fetch.scope import split
from pipeline.fetch.sender import Reply, RequestOptions
from pipeline.fetch.single import page_at
from pipeline.fetch.stops import BarredError
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec
from pipeline.parse.urls import identity
from pipeline.store.crawl import crawls, fetches
from pipeline.store.db.database import Database
from pipeline.store.workspace import Workspace


class Revisit:
    """Each page is asked for once."""

    def __init__(self, spec: Spec, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._reader = LinkFinder(spec)
        self._paged = spec.fetch.paging is not None
        self._further: dict[str, list[str]] = {}
        self.partial: set[str] = set()  # the rendered pages that may have had more to show

    @property
    def requests(self) -> int:
        return self._fetcher.policy.ceilings.requests

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self._fetcher.gaps, *self._fetcher.notes)

    def page(self, url: str, level: int, source: str | None = None) -> Page:
        gaps = len(self._fetcher.gaps)
        page = page_at(self._fetcher, url, source)
        if len(self._fetcher.gaps) > gaps:
            self.partial.add(page.url)
        return replace(page, level=level)

    def further(self, page: Page) -> list[str]:
        """Where `next` or `paging` leads from a listing that was read."""
        if page.url not in self._further:
            self._further[page.url] = []
            visit = Visit(
                page.url, "paging" if self._paged and not page.level else "next", page.level
            )
            result = self._fetcher.results[identity(page.url)]
            with suppress(PageError):
                visits = self._reader.read(visit, result, self._fetcher.body(result)).visits
                self._further[page.url] = [
                    v.url for v in visits if v.via != "follow" and not v.flaw
                ]
        return self._further[page.url]


@contextmanager
def revisiting(workspace: Workspace, spec: Spec, seeds: Iterable[str]) -> Iterator[Revisit]:
    with _Onlooker(workspace, spec, seeds) as policy, fetcher_for(policy, spec, None) as fetcher:
        yield Revisit(spec, fetcher)


class _Onlooker(Policy):
    """It trusts no validator, as a wrong ETag is one way for a table to go stale unnoticed."""

    def __init__(self, workspace: Workspace, spec: Spec, seeds: Iterable[str]) -> None:
        super().__init__(workspace, spec, seeds)
        self._unwelcome = _refused_last_crawl(workspace.db, spec.name)

    def request(self, url: str, source: str | None, order: RequestOptions) -> Reply:
        return super().request(url, source, replace(order, conditional=False, keep=False))

    def rules(self, url: str, source: str | None = None) -> Rules:
        host = split(url).host
        self._sender.check_welcome(host)
        if host in self._unwelcome:
            reason = f"not asked, since {host} refused the last crawl"
            raise BarredError("failed", "refused", reason)
        return super().rules(url, source)


def _refused_last_crawl(db: Database, spec: str) -> set[str]:
    """A crawl that is refused at its only start page ends before its host is marked."""
    crawl = crawls.latest(db, spec)
    failure = crawl and crawl.result and crawl.result.failure
    if not (crawl and failure and failure.cause == "refused"):
        return set()
    return {
        split(line.url).host for line in fetches.of_run(db, crawl.id) if line.status in REFUSALS
    }
