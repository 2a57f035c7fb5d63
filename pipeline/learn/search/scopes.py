"""Pages, and the rows on them that fields are read from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, takewhile, zip_longest
from typing import Any

from lxml import etree

from pipeline.learn.search.names import lineage
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.spec import Extract, Source
from pipeline.parse.document import Document, read_document
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.matches import Node
from pipeline.parse.selectors.sources import select
from pipeline.parse.values import Context

MAX_ELEMENTS = 100_000
MAX_DEPTH = 250
MAX_TAIL = 8  # siblings that may belong to a row
MAX_FILE_ROWS = 20_000

ANY_TABLE = Source(table="table")

Build = tuple[tuple[object, str, bool], ...]  # each element's tag and class, and if it has a text


@dataclass(frozen=True, eq=False)
class ParsedPage:
    document: Document
    context: Context
    next_url: str | None = None  # by its Link header
    rows: dict[object, "RowScope"] = field(default_factory=dict)  # those that were asked for

    @property
    def whole(self) -> "RowScope":
        return self.document.once(RowScope, None, self)


@dataclass(eq=False)
class RowScope:
    """A row, or a whole page. The `tail` of a `dt` is its `dd`: siblings up to the next row."""

    node: Node
    page: ParsedPage
    tail: tuple[Element, ...] = ()
    in_table: bool = False  # it was chosen by `rows: {table: ...}`, so it has columns
    cells: dict[object, Any] = field(default_factory=dict)  # what has been read from it

    def __post_init__(self) -> None:
        self.document = self.page.document
        self.node = self.document.root if self.node is None else self.node
        self.is_page = self.node is self.document.root

    @cached_property
    def build(self) -> Build:
        return self.document.once(build_of, self.node) if isinstance(self.node, Element) else ()

    def part_with(self, element: Element) -> Element | None:
        """The row's own element, or the one of its tail, that holds `element`."""
        return next((e for e in lineage(element) if e is self.node or e in self.tail), None)


Pages = Sequence[ParsedPage]


def parse_page(
    stored: Page,
    body: bytes,
    extract: Extract = Extract(),  # noqa: B008 - frozen
    next_url: str | None = None,
) -> ParsedPage:
    """Raises PageError."""
    document = read_document(
        body, stored.content_type, stored.address, encoding=extract.encoding, tables=True
    )
    if document.kind in ("html", "xml"):
        _check_size(document.root)
    context = Context(document.base_url, extract.locale, stored.first_seen)
    return ParsedPage(document, context, next_url)


def scopes_of(rows: Source | None, pages: Iterable[ParsedPage]) -> list[RowScope]:
    """Without `rows`, each page is one."""
    if rows is None:
        return [page.whole for page in pages]
    nodes = [(node, page) for page in pages for node in matches(page, rows)]
    return as_rows(nodes, in_table=bool(rows.table))


def matches(page: ParsedPage, source: Source) -> list[Node]:
    """None where the selector is for another kind of page."""
    try:
        return page.document.once(_matches, page.document, source)
    except PageError:
        return []


def _matches(document: Document, source: Source) -> list[Node]:
    if document.file and source.table:
        rows = (row for table in document.file.tables(source.table) for row in table.rows())
        return list(islice(rows, MAX_FILE_ROWS))
    return select(document, source)


def build_of(row: Element) -> Build:
    return tuple((e.tag, e.get("class", ""), bool(e.text)) for e in row.iter(etree.Element))


def spread(items: Sequence[Node], most: int) -> list[Node]:
    """At most so many, evenly from first to last."""
    most = min(most, len(items))
    return [items[index * len(items) // most] for index in range(most)]


def varied(scopes: Sequence[RowScope], most: int) -> list[RowScope]:
    """At most so many, taken from each kind of markup in turn, so that a rare kind is there."""
    kinds: dict[object, list[RowScope]] = {}
    for scope in scopes:
        kinds.setdefault(frozenset(scope.build), []).append(scope)
    turns = zip_longest(*(spread(kind, most) for kind in spread(list(kinds.values()), most)))
    chosen = set(islice(filter(None, chain.from_iterable(turns)), most))
    return [scope for scope in scopes if scope in chosen]


def as_rows(nodes: Sequence[tuple[Node, ParsedPage]], *, in_table: bool) -> list[RowScope]:
    """The same objects each time, so that what was read from them is not read again."""
    starts, found = {id(node) for node, _ in nodes}, []
    for node, page in nodes:
        after = node.itersiblings(etree.Element) if isinstance(node, Element) else ()
        tail = tuple(takewhile(lambda sibling: id(sibling) not in starts, islice(after, MAX_TAIL)))
        if (key := (id(node), tail, in_table)) not in page.rows:
            page.rows[key] = RowScope(node, page, tail, in_table)
        found.append(page.rows[key])
    return found


def _check_size(root: Element) -> None:
    level, total = [root], 0
    for _ in range(MAX_DEPTH):
        if (total := total + len(level)) > MAX_ELEMENTS:
            raise PageError(f"it has more than {MAX_ELEMENTS:,} elements, too many to learn from")
        if not (level := [child for element in level for child in element]):
            return
    raise PageError(f"it is nested more than {MAX_DEPTH} deep, too deep to learn from")
