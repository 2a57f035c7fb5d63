"""Every place in a row or a page from which a value could be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lxml import etree
from msgspec.structs import replace

from pipeline.learn.search.data import Leaf, embedded, item_types, leaves
from pipeline.learn.search.names import IDENTIFIER, naming, words
from pipeline.learn.search.scopes import RowScope
from pipeline.model.errors import PageError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, collapse, text_of
from pipeline.parse.selectors.sources import table_of
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.ownership import own_items
from pipeline.parse.tabular.tables import MAX_COLUMNS, Table

MAX_TEXT = 20_000
MAX_ITEM_LEAVES = 300

_UNSEEN = ("script", "style", "template", "html", "head", "body")


@dataclass(frozen=True, eq=False)
class Place:
    """An element's text, one of its own text nodes, an attribute, or a value in JSON."""

    raw: Value
    element: Element | None = None
    attribute: str | None = None
    own_text: int | None = None  # which of the element's own text nodes, from 1
    leaf: Leaf | None = None
    holder: Source = Source()  # noqa: RUF009 - frozen; what leads to the JSON that has the leaf

    @cached_property
    def text(self) -> str:
        return collapse(as_text(self.raw))

    @property
    def is_shown(self) -> bool:
        return self.element is not None and self.attribute is None

    @property
    def name(self) -> str:
        """What the page calls it, as words."""
        if self.element is None:
            return " ".join(words(self.leaf.path if self.leaf else ""))
        return " ".join((naming(self.element), *words(self.attribute or "")))

    @property
    def json_source(self) -> Source:
        return replace(self.holder, json=(self.leaf.path if self.leaf else "@",))


def places_in(scope: RowScope) -> list[Place]:
    """The row's own. See `places_after` for those of its tail."""
    return scope.document.once(_places, scope)


def places_after(scope: RowScope) -> list[Place]:
    return [place for part in scope.tail for place in scope.document.once(_in_markup, part)]


def cells_of(table: Table, row: Element) -> list[Element | None]:
    cells = [table.cell(row, column) for column in range(MAX_COLUMNS // 10)]
    return cells[: max((n + 1 for n, cell in enumerate(cells) if cell is not None), default=0)]


def _places(scope: RowScope) -> list[Place]:
    node, document = scope.node, scope.document
    if isinstance(node, Item):
        return [Place(leaf.value, leaf=leaf) for leaf in leaves(node.data, MAX_ITEM_LEAVES)]
    if not isinstance(node, Element):
        return [Place(leaf.value, leaf=leaf) for leaf in leaves(node)]
    found = list(document.once(_in_markup, node))
    if scope.in_table and (table := table_of(node, document)):
        spanning = (c for c in cells_of(table, node) if c is not None and c.getparent() is not node)
        found += (place for cell in spanning for place in _in_markup(cell))
    for holder, value in embedded(node, document):
        found += (Place(leaf.value, leaf=leaf, holder=holder) for leaf in leaves(value))
    return found + list(_in_items(scope))


def _in_items(scope: RowScope) -> Iterator[Place]:
    for kind in scope.document.once(item_types, scope.document):
        try:
            readings = own_items(scope.document, kind, scope.node)
        except PageError:
            continue
        for first, *_ in readings:
            if not scope.is_page and first.element is not None:
                continue  # in a row, `[itemprop=...]` says the same more plainly
            found = leaves(first.data, MAX_ITEM_LEAVES)
            yield from (Place(leaf.value, leaf=leaf, holder=Source(item=kind)) for leaf in found)


def _in_markup(top: Element) -> list[Place]:
    found: list[Place] = []
    for element in top.iter(etree.Element):
        if element.tag in _UNSEEN:
            continue
        if 0 < len(text := text_of(element)) <= MAX_TEXT:
            found.append(Place(text, element))
        if len(element):
            parts = (collapse(part or "") for part in (element.text, *(c.tail for c in element)))
            own = enumerate(filter(None, parts), start=1)
            found += (Place(part, element, own_text=n) for n, part in own if part != text)
        for name, value in element.items():
            if IDENTIFIER.fullmatch(name) and 0 < len(value := collapse(value)) <= MAX_TEXT:
                found.append(Place(value, element, name))
    return found
