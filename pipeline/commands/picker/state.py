"""What the browser holds, and what that stands for once its spec and its pages are parsed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from pipeline.commands.picker import editing
from pipeline.commands.picker.view import View, view_of
from pipeline.extract import Extraction, extract_rows, problems
from pipeline.extract.links import DetailLinks
from pipeline.learn.search.links import first_url
from pipeline.learn.search.scopes import ParsedPage, RowScope, scopes_of, varied
from pipeline.model.crawl import Page
from pipeline.model.errors import NotFoundError, PageError, SpecError
from pipeline.model.record import Record
from pipeline.model.spec import Extract, Field, Source, Spec
from pipeline.parse.urls import identity, request_url
from pipeline.spec import parse_spec

UNNAMED = "draft"
DETAIL_PAGES = 2  # one to click on, and one to try that on
MAX_ROWS = 300  # that are shown and judged. Of a file, no more are read

_NO_COLUMNS = "\nextract: {fields: {url: {page: url}}}\n"  # a spec must have one

Parse = Callable[[Page, Extract], ParsedPage]


class Click(Record, frozen=True):
    page: str  # a key of `State.pages`
    node: int
    absent: bool = False  # it says that the row has no value


class State(Record, frozen=True):
    first: str  # the page that it began with
    pages: dict[str, Page]  # by the address that was asked for, even if that failed
    text: str = ""  # of the spec
    proposal: str = ""  # the text that `learn` proposed
    name: str | None = None  # if the spec has a file
    examples: dict[str, tuple[Click, ...]] = {}  # noqa: RUF012 - by field
    follow: Source | None = None  # a detail link, which the spec gets with its first field
    detail: str | None = None  # the detail page that is to come first


@dataclass(frozen=True)
class Sample:
    """A draft of a spec on its few pages."""

    state: State
    root: Path
    parse: Parse
    load: Callable[[str], bytes]  # a stored body, by its hash

    @cached_property
    def spec(self) -> Spec:
        """Raises SpecError."""
        text, name = self.state.text, self.state.name or UNNAMED
        if editing.has(text, ("extract",)):
            spec = parse_spec(name, text, self.root)
        else:
            spec = replace(parse_spec(name, text + _NO_COLUMNS, self.root), extract=Extract())
        if wrong := problems(spec):
            raise SpecError("\n".join(map(spec.locate, wrong)))
        return spec

    @property
    def extract(self) -> Extract:
        return self.spec.extract

    def page(self, url: str) -> ParsedPage:
        stored = self.state.pages.get(url)
        if stored is None:
            raise NotFoundError("that page is no longer open")
        if stored.outcome != "ok":
            raise PageError(stored.reason or stored.outcome)
        return self.parse(stored, self.extract if self.state.text else Extract())

    def view(self, url: str) -> View:
        return view_of(self.page(url))

    @cached_property
    def list_urls(self) -> list[str]:
        """The first page, and the one after it. Those that are not in `pages` are yet to fetch."""
        first, fetch = self.state.first, self.spec.fetch
        if not fetch.next:
            return [first]
        onward = first_url(fetch.next, self.page(first))
        return [first, onward] if onward and identity(onward) != identity(first) else [first]

    @property
    def follow(self) -> Source | None:
        return self.spec.fetch.follow[-1] if self.extract.detail else self.state.follow

    @cached_property
    def detail_urls(self) -> list[str]:
        if not self.follow:
            return []
        page, links = self.page(self.state.first), DetailLinks(self.follow)
        each = {row: links.of(row.node, page.document) for row in self.rows if row.page is page}
        linked = [row for row, urls in each.items() if urls and request_url(urls[0])]
        first = [each[row][0] for row in linked if each[row][0] == self.state.detail]
        others = (each[row][0] for row in varied(linked, DETAIL_PAGES))
        return list(dict.fromkeys((*first, *others)))[:DETAIL_PAGES]

    @property
    def lost_detail_link(self) -> bool:
        return bool(self.follow and self.rows and not self.detail_urls)

    def opened(self, urls: Sequence[str]) -> list[str]:
        pages = self.state.pages
        return [url for url in urls if url in pages and pages[url].outcome == "ok"]

    @cached_property
    def lists(self) -> list[ParsedPage]:
        return list(map(self.page, self.opened(self.list_urls)))

    @cached_property
    def details(self) -> list[ParsedPage]:
        return list(map(self.page, self.opened(self.detail_urls)))

    @cached_property
    def rows(self) -> list[RowScope]:
        return scopes_of(self.extract.rows, self.lists)

    @cached_property
    def extraction(self) -> Extraction:
        """By the code that a run uses."""
        if not self.extract.columns:
            return Extraction([], [])
        level = len(self.spec.fetch.follow) - bool(self.extract.detail)
        stored, details = self.state.pages, self.detail_urls if self.extract.detail else []
        pages = [replace(stored[url], level=level) for url in self.opened(self.list_urls)]
        pages += (replace(stored[url], level=level + 1) for url in self.opened(details))
        documents = (page.document for page in (*self.lists, *self.details))
        parsed = {document.url: document for document in documents if not document.file}
        return extract_rows(self.spec, pages, self.load, parsed=parsed, file_rows=MAX_ROWS)

    def scopes(self, *, detail: bool) -> list[RowScope]:
        """What a field is read from."""
        return scopes_of(None, self.details) if detail else self.rows

    def field(self, name: str) -> Field | None:
        fields = (*self.extract.fields, *self.extract.detail, *self.extract.computed)
        return next((field for field in fields if field.name == name), None)

    def path(self, name: str, *, detail: bool = False) -> editing.Path:
        """Where a field is written, or would be."""
        within = ("extract", "detail", "fields", name)
        in_detail = detail or editing.has(self.state.text, within)
        return within if in_detail else ("extract", "fields", name)

    def on_json(self, *, detail: bool) -> bool:
        """Whether a field's bare selector is JMESPath."""
        pages, rows = (self.details, None) if detail else (self.lists, self.extract.rows)
        in_data = bool(rows and (rows.json or rows.hydration) and not rows.css)
        return in_data or any(page.document.kind == "json" for page in pages)

    def with_(self, **changes: object) -> "Sample":
        return Sample(replace(self.state, **changes), self.root, self.parse, self.load)
