"""One delivered row, as a freshly fetched page gives it."""

from collections.abc import Sequence

from pipeline.extract import Extraction, extract_rows
from pipeline.fetch.media.links import without_downloading
from pipeline.fetch.revisit import Revisit
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.row import Row, clipped
from pipeline.model.spec import Spec
from pipeline.parse.document import read_document
from pipeline.parse.selectors.sources import links
from pipeline.parse.urls import identity
from pipeline.store.crawl import fetches, renderings
from pipeline.store.workspace import Workspace


class Rereader:
    """Of a listing's detail pages, it fetches only that of the row in question."""

    def __init__(self, workspace: Workspace, spec: Spec, revisit: Revisit) -> None:
        self._db = workspace.db
        self._load = workspace.snapshots.get
        self._spec = spec
        self._revisit = revisit
        self._last: tuple[Sequence[Page], Extraction] | None = None

    def row_on(self, page: Page, old: Row) -> Row | None:
        """Raises PageError if the page cannot be read."""
        if not self._spec.extract.detail:
            return self._pick([page], old)
        followed = self._detail_links(page)
        # Its key may be on its detail page, so the link that it had is tried first.
        own = [url for url in followed if self._led_to(url, old)][:1]
        pages = [page, *(self._detail(page, url) for url in own)]
        row = self._pick(pages, old)
        if row is None and own and pages[1].outcome not in ("ok", "gone"):
            raise PageError(f"its detail page {own[0]} was not read: {pages[1].reason}")
        if row and row.pending:
            new = [url for url in followed if clipped(url) == row.errors[0].raw]
            return self._pick([*pages, *(self._detail(page, url) for url in new)], old)
        return row

    def _pick(self, pages: Sequence[Page], old: Row) -> Row | None:
        extraction = self._extract(pages)
        rows, extract = extraction.rows, self._spec.extract
        row = next((row for row in rows if row.key == old.key), None)
        if row is None and extraction.unreadable:
            raise PageError(extraction.unreadable[0].reason)
        keyed_by_address = not (extract.rows or extract.key_fields)  # which a redirect changes
        return row or (rows[0] if rows and keyed_by_address else None)

    def _extract(self, pages: Sequence[Page]) -> Extraction:
        if self._last is None or self._last[0] != pages:
            files = without_downloading(self._db, self._spec, pages, self._load)
            self._last = pages, extract_rows(self._spec, [*pages, *files], self._load)
        return self._last[1]

    def _detail_links(self, page: Page) -> list[str]:
        body, encoding = self._load(page.snapshot or ""), self._spec.extract.encoding
        document = read_document(body, page.content_type, page.address, encoding=encoding)
        found = links(document, self._spec.fetch.follow[-1])
        return list(dict.fromkeys(link.url for link in found if link.url))

    def _led_to(self, url: str, old: Row) -> bool:
        if old.detail is None:
            return False
        copy = fetches.stored_copy(self._db, url)
        reached = copy[0] if copy else url
        if self._spec.fetch.render and (
            seen := renderings.latest(self._db, self._spec.name, reached)
        ):
            reached = seen.address
        return identity(reached) == identity(old.detail.url)

    def _detail(self, listing: Page, url: str) -> Page:
        return self._revisit.page(url, listing.level + 1, listing.address)
