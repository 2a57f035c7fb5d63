"""The few pages that a preview fetches, all through one policy and one browser."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

from msgspec.structs import replace

from pipeline.model.crawl import Page
from pipeline.model.spec import Spec
from pipeline.store.workspace import Workspace

# How many links a preview follows from one level to the next.
SAMPLE_LINKS = 5


class Sampler:
    def __init__(self, fetch: Callable[[str, str | None], Page]) -> None:
        self._fetch = fetch
        self._skipped: dict[str | None, str] = {}  # a URL for each reason

    def page(self, url: str, level: int, source: str | None = None) -> Page:
        return replace(self._fetch(url, source), level=level)

    def follow(self, links: Iterable[tuple[str, str]], level: int) -> list[Page]:
        """The first few that a crawl would ask for. A link is a URL and the page that has it."""
        pages = (self.page(url, level, source) for url, source in links)
        return list(islice(filter(self._asked, pages), SAMPLE_LINKS))

    @property
    def notes(self) -> list[str]:
        skipped = [f"{url}: skipped: {reason}" for reason, url in self._skipped.items()]
        return skipped[:SAMPLE_LINKS]

    def _asked(self, page: Page) -> bool:
        if page.outcome == "skipped":
            self._skipped.setdefault(page.reason, page.url)
        return page.outcome != "skipped"


@contextmanager
def sampling(
    workspace: Workspace, spec: Spec, named: Sequence[str], on_note: Callable[[str], None]
) -> Iterator[Sampler]:
    """The hosts of the `named` URLs count as the spec's own."""
    from pipeline.fetch.policy import Policy
    from pipeline.fetch.render import fetcher_for
    from pipeline.fetch.single import page_at

    with Policy(workspace, spec, named) as policy, fetcher_for(policy, spec, None) as fetcher:
        sampler = Sampler(partial(page_at, fetcher))
        yield sampler
        for note in (*fetcher.gaps, *fetcher.notes, *sampler.notes):
            on_note(note)
