"""A spec's `Source`, compiled once into a function from a place on a page to its matches."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TypeAlias

from pipeline.model.addresses import route_in, without_fragment
from pipeline.model.errors import PageError, SpecError
from pipeline.model.record import Record, from_json, to_json
from pipeline.model.row import as_text
from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.markup.embedded import markup_in
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.css import css_to_xpaths
from pipeline.parse.selectors.labels import labelled
from pipeline.parse.selectors.matches import Node, View, hrefs_of, value_of
from pipeline.parse.selectors.xpath import Query, xpath_variants
from pipeline.parse.structured.hydration import hydration_data, search_hydration
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.jmes import JsonPath, listed
from pipeline.parse.structured.json import Json, embedded_json
from pipeline.parse.structured.ownership import own_items
from pipeline.parse.tabular.sheets import SheetRow
from pipeline.parse.tabular.tables import Table
from pipeline.parse.urls import sendable, without_session

Finder: TypeAlias = Callable[[Node, Document], Sequence[Node]]


class PageLink(Record, frozen=True):
    href: str  # as written
    url: str | None  # as it would be requested; None if it is malformed or not http(s)


def links(document: Document, source: Source) -> list[PageLink]:
    """The links that a source names on a page, in order."""
    return [link for view in document.each_view() for link in links_in(select(view, source), view)]


def texts(document: Document, source: Source) -> list[str]:
    """Every match, as text."""
    return [as_text(value_of(node)) for node in select(document, source)]


def select(document: Document, source: Source) -> list[Node]:
    """Every match on the whole page."""
    found = _compiled(to_json(source))(document.root, document)
    return [node for node in found if node is not None]


@lru_cache(maxsize=256)
def _compiled(source: bytes) -> Finder:
    return compile_source(from_json(source, Source), traced=True)


def links_in(nodes: Sequence[Node], document: Document) -> list[PageLink]:
    hrefs = [href.strip() for node in nodes for href in hrefs_of(node, document)]
    found = {href: _link(href, document) for href in set(hrefs) if href}
    return list(filter(None, map(found.get, hrefs)))


def _link(href: str, document: Document) -> PageLink | None:
    """`href="#"` is a button, or a place on this page. Only a browser can show a script's route."""
    resolved = document.resolve(href)
    url = sendable(resolved)
    if document.views and url and (url == without_fragment(document.url) or route_in(document.url)):
        url += route_in(resolved or "")
    return None if href.startswith("#") and not route_in(url or "") else PageLink(href, url)


def compile_source(
    source: Source,
    *,
    in_row: bool = False,
    view: View | None = None,
    traced: bool = False,
    single: bool = False,
) -> Finder:
    """Raises SpecError.

    With a `view`, an alternative whose matches are all empty in it is passed over. With `traced`,
    an attribute's value remembers its element, for `place_of`. With `single`, the matches are for
    one value, and so come from one schema.org subject.
    """
    if source.const is not None:
        return lambda scope, document: listed(source.const)
    if source.page:
        return lambda scope, document: [without_session(document.url)]
    paths = [JsonPath(expression) for expression in source.json]
    if source.item:
        return _items(source.item, paths, single)
    css = [_css(selector, traced) for selector in source.css]
    xpath = [_xpath(expression, in_row, traced) for expression in source.xpath]
    hydration = [_hydration(JsonPath(expression)) for expression in source.hydration]
    if css and (xpath or hydration):
        finders = [_within(holder, inner) for holder in xpath + hydration for inner in css]
    elif paths and (css or xpath):
        finders = [_nested(markup, paths) for markup in css + xpath]
    else:
        finders = [
            *(_plain(selector, traced) for selector in source.plain),
            *css,
            *xpath,
            *hydration,
            *(_json(path) for path in paths),
            *(_label(label) for label in source.label),
            *([_column(source.column)] if source.column else []),
            *([_table_rows(source.table)] if source.table else []),
        ]
    return _first_of(finders, view)


def _first_of(finders: list[Finder], view: View | None) -> Finder:
    def find(scope: Node, document: Document) -> Sequence[Node]:
        empty: Sequence[Node] = []
        for finder in finders:
            found = finder(scope, document)
            if found and (
                not view or any(view(node, document) not in ("", None) for node in found)
            ):
                return found
            empty = empty or found
        return empty

    return finders[0] if len(finders) == 1 else find


def _element(scope: Node, document: Document) -> Element | None:
    """Where to look in markup. From a row of JSON, that is the whole page."""
    if isinstance(scope, Element):
        return scope
    if isinstance(scope, Item) and scope.element is not None:
        return scope.element
    return None if document.kind == "json" else document.root


def _css(selector: str, traced: bool = False) -> Finder:
    @cache
    def query(kind: str, whole_page: bool) -> Query:
        xpaths = css_to_xpaths(selector, xml=kind == "xml", whole_page=whole_page)
        return Query(selector, xpaths, traced)

    query("html", False)  # a fault shows now, and not on some page

    def find(scope: Node, document: Document) -> Sequence[Node]:
        element = scope if isinstance(scope, Element) else _element(scope, document)
        if element is None:
            return []
        return query(document.kind, element is document.root)(element)

    return find


def _xpath(expression: str, in_row: bool, traced: bool) -> Finder:
    query = Query(expression, xpath_variants(expression, in_row=in_row), traced)

    def find(scope: Node, document: Document) -> Sequence[Node]:
        found = [] if (element := _element(scope, document)) is None else query(element)
        if len(found) > 1 and "text()" in expression:  # indentation is not a match
            return [node for node in found if not (isinstance(node, str) and node.isspace())]
        return found

    return find


def _label(label: str) -> Finder:
    return lambda scope, document: (
        [] if (e := _element(scope, document)) is None else labelled(e, label)
    )


def _json(path: JsonPath) -> Finder:
    def find(scope: Node, document: Document) -> Sequence[Node]:
        if isinstance(scope, Item):
            return scope.search(path)
        if isinstance(scope, Element) and document.kind == "json":  # a row of markup in a string
            return path.search(document.root)
        if isinstance(scope, Element):
            return _search_embedded([scope] if not len(scope) else [], path, document)
        return path.search(scope)

    return find


def _plain(selector: str, traced: bool) -> Finder:
    """CSS on markup and JMESPath on JSON, so it need only be the one that it is used as."""
    finders: list[Finder] = []
    errors: list[SpecError] = []
    for as_css in (True, False):
        try:
            finders.append(_css(selector, traced) if as_css else _json(JsonPath(selector)))
        except SpecError as error:
            errors.append(error)
            finders.append(_refusal(error))
    if len(errors) == 2:
        raise errors[0]
    css, json = finders
    return lambda scope, document: (css if isinstance(scope, Element) else json)(scope, document)


def _refusal(error: SpecError) -> Finder:
    def find(scope: Node, document: Document) -> Sequence[Node]:
        raise PageError(f"it is {document.kind.upper()}, and {error}")

    return find


def _hydration(path: JsonPath) -> Finder:
    def search(document: Document) -> list[Json]:
        return search_hydration(hydration_data(document), path)

    return lambda scope, document: document.once(search, document)


def _within(holder: Finder, inner: Finder) -> Finder:
    """`inner` reads the markup that the texts of the `holder` spell."""

    def find(scope: Node, document: Document) -> Sequence[Node]:
        trees = (markup_in(text, document) for text in holder(scope, document))
        return [node for tree in trees if tree is not None for node in inner(tree, document)]

    return find


def _nested(markup: Finder, paths: list[JsonPath]) -> Finder:
    """From JSON, the markup inside its strings. From markup, the JSON inside its scripts."""
    in_strings = _first_of([_within(_json(path), markup) for path in paths], None)

    def find(scope: Node, document: Document) -> Sequence[Node]:
        if document.kind == "json":
            return in_strings(scope, document)
        if not isinstance(scope, Element) and (inside := in_strings(scope, document)):
            return inside
        holders = markup(scope, document)
        found = (_search_embedded(holders, path, document) for path in paths)
        return next(filter(None, found), [])

    return find


def _search_embedded(holders: Sequence[Node], path: JsonPath, document: Document) -> list[Json]:
    """A broken script fails the page only if no other one answers."""
    found: list[Json] = []
    broken = None
    for holder in holders:
        try:
            values = document.once(_json_in, holder)
        except PageError as error:
            broken = error
        else:
            found += (match for value in values for match in path.search(value))
    if broken and not found:
        raise broken
    return found


def _json_in(holder: Node) -> list[Json]:
    return embedded_json("".join(holder.itertext()) if isinstance(holder, Element) else str(holder))


def _items(kind: str, paths: list[JsonPath], single: bool) -> Finder:
    def find(scope: Node, document: Document) -> Sequence[Node]:
        readings = own_items(document, kind, scope, single=single)
        if not paths:
            return max(readings, key=len, default=[])
        found = ([n for i in items for n in i.search(path)] for path in paths for items in readings)
        return next(filter(None, found), [])

    return find


def _table_rows(name: str) -> Finder:
    """CSS on markup, and the name of a sheet or a member in a file."""
    try:
        tables = _css(name)
    except SpecError as error:
        tables = _refusal(error)

    def find(scope: Node, document: Document) -> Sequence[Node]:
        if document.file:
            return [row for table in document.file.tables(name) for row in table.rows()]
        matched = (node for node in tables(scope, document) if isinstance(node, Element))
        found = dict.fromkeys(next(node.iter("table"), None) for node in matched)
        return [row for t in found if t is not None for row in document.once(Table, t).rows]

    return find


def _column(names: tuple[str, ...]) -> Finder:
    def find(scope: Node, document: Document) -> Sequence[Node]:
        if type(scope) is SheetRow:
            place = scope.table.column(names)
            return [] if place is None else [scope.cell(place)]
        table = table_of(scope, document)
        column = None if table is None else table.column(names)
        if table is None or column is None:
            return []
        return [] if (cell := table.cell(scope, column)) is None else [cell]

    return find


def table_of(row: Node, document: Document) -> Table | None:
    element = next(row.iterancestors("table"), None) if isinstance(row, Element) else None
    return None if element is None else document.once(Table, element)
