"""The files that a crawl's pages link to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from pipeline.fetch.scope import has_credentials
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.parse.document import Document, read_document
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.matches import Node
from pipeline.parse.selectors.sources import PageLink, links_in, select
from pipeline.parse.urls import identity
from pipeline.spec.addresses import MAX_URL_LENGTH
from pipeline.store.crawl import media
from pipeline.store.crawl.media import MediaFile
from pipeline.store.db.database import Database

MAX_FILES = 100_000


class Linked:
    """Each file once, however it is spelt and however many pages link to it."""

    def __init__(self, spec: Spec, pages: Iterable[Page], load: Callable[[str], bytes]) -> None:
        self.files: dict[str, MediaFile] = {}  # by identity, in the site's order
        self.levels: dict[str, int] = {}  # of the first page that links to each
        self.overflowed = False
        self._spec = spec
        self._unusable = 0
        for page in pages:
            if page.kind == "page" and page.outcome == "ok" and page.snapshot:
                with suppress(PageError):  # extraction tells of a page that cannot be read
                    body, encoding = load(page.snapshot), spec.extract.encoding
                    document = read_document(
                        body, page.content_type, page.address, encoding=encoding
                    )
                    self._read(page, document)

    @property
    def notes(self) -> Iterator[str]:
        if self._unusable:
            yield (
                f"fetch.media passed over {count(self._unusable, 'link')} that cannot be "
                "requested: a data: placeholder, a malformed URL, or one with credentials"
            )
        elif not self.files:
            yield "fetch.media matches no link on any page"
        if self.overflowed:
            yield f"the pages link to more than the limit of {MAX_FILES:,} files"

    def _read(self, page: Page, document: Document) -> None:
        positions: dict[str, int] = {}
        for link, picture in self._links(document):
            url = link.url
            if url is None or has_credentials(url) or len(url) > MAX_URL_LENGTH:
                self._unusable += 1
                continue
            key = identity(url)
            position = positions.setdefault(key, len(positions))
            if known := self.files.get(key):
                self.files[key] = replace(known, links=known.links + 1)
            elif len(self.files) < MAX_FILES:
                name = self._spec.name
                self.files[key] = MediaFile(name, key, url, page.address, position, picture)
                self.levels[key] = page.level
            else:
                self.overflowed = True

    def _links(self, document: Document) -> Iterator[tuple[PageLink, bool]]:
        """Each link, and whether the page shows it as a picture."""
        for source in self._spec.fetch.media:
            with suppress(PageError):  # a CSS selector meets a page of JSON
                for node in select(document, source):
                    for holder in [node] if links_in([node], document) else _images_in(node):
                        shown = isinstance(holder, Element) and holder.tag == "img"
                        yield from ((link, shown) for link in links_in([holder], document))


def without_downloading(
    db: Database, spec: Spec, pages: Iterable[Page], load: Callable[[str], bytes]
) -> list[Page]:
    """Entries for these pages' files. One that no crawl has seen has its URL for a path."""
    found = Linked(spec, pages, load).files.values() if spec.fetch.media else ()
    return [
        (media.get(db, spec.name, file.key) or replace(file, path=file.url)).entry()
        for file in found
    ]


def _images_in(node: Node) -> list[Node]:
    return list(node.iter("img")) if isinstance(node, Element) else []
