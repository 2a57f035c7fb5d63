"""What a crawl with `fetch.recheck` must know of a page before the rows are extracted."""

from collections import defaultdict
from collections.abc import Iterator

from pipeline.extract.plan import PageJob, PageRows, Part, plan_for
from pipeline.extract.reader import PageReader
from pipeline.model.crawl import Page
from pipeline.model.record import digest_of, from_json
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.parse.document import read_document
from pipeline.parse.markup.text import Element, leaving_out, text_of
from pipeline.parse.selectors.exclusion import excluded
from pipeline.parse.selectors.matches import place_of
from pipeline.parse.selectors.sources import links_in, select
from pipeline.parse.urls import identity


class Glance:
    """Raises SpecError."""

    def __init__(self, spec: Spec) -> None:
        recipe = plan_for(spec, ()).recipe
        self._spec, self._joins, self._reader = spec, recipe.link is not None, PageReader(recipe)

    def listed(self, page: Page, body: bytes) -> dict[str, str]:
        """A digest of what a listing says about each page that it leads to, by identity."""
        said = defaultdict(set)
        for url, row in self._rows(page, body) if self._joins else self._cards(page, body):
            said[identity(url)].add(row)
        return {key: digest_of(sorted(rows)) for key, rows in said.items()}

    def values(self, page: Page, body: bytes) -> str | None:
        """A digest of the values on a page of the last level. None if it gives no valid row."""
        reading = self._read(page, body, is_detail=self._joins)
        if reading.parts:
            (part,) = from_json(reading.parts, list[Part])
            is_valid = not part.errors and any(v not in (None, []) for v in part.data.values())
            return digest_of(part.data) if is_valid else None
        pieces = (*reading.lines.unpacked(), *reading.filtered.unpacked())
        rows = (from_json(line, Row) for piece in pieces for line in piece.splitlines())
        valid = sorted(digest_of(row.data) for row in rows if row.valid)
        return digest_of(valid) if valid else None

    def _read(self, page: Page, body: bytes, *, is_detail: bool) -> PageRows:
        job = PageJob(page.address, "", page.content_type, page.first_seen, is_detail)
        return self._reader.read(job, body)

    def _rows(self, page: Page, body: bytes) -> Iterator[tuple[str, str]]:
        parts = from_json(self._read(page, body, is_detail=False).parts or b"[]", list[Part])
        return ((url, digest_of(part.data, part.errors)) for part in parts for url in part.links)

    def _cards(self, page: Page, body: bytes) -> Iterator[tuple[str, str]]:
        """Where the spec reads no row from the listing, a link's row is the text of the largest
        element that leads nowhere else.
        """
        extract = self._spec.extract
        document = read_document(body, page.content_type, page.address, encoding=extract.encoding)
        for view in document.each_view():
            leads_to: defaultdict[Element, set[str]] = defaultdict(set)
            for node in select(view, self._spec.fetch.follow[-1]):
                if (place := place_of(node)) is not None:
                    urls = [identity(link.url) for link in links_in([node], view) if link.url]
                    for holder in (place, *place.iterancestors()):
                        leads_to[holder].update(urls)
            alone = {holder: min(urls) for holder, urls in leads_to.items() if len(urls) == 1}
            with leaving_out(excluded(view, extract.exclude)):
                cards = [
                    (url, text_of(e)) for e, url in alone.items() if e.getparent() not in alone
                ]
            yield from ((url, text) for url, text in cards if text)
