"""A page as a list of nodes, from which the browser builds it.

No markup is sent, so the browser's tree is the one that selectors see, and holds only what is let
through here. JSON is laid out as a tree, and a file of tables as a grid.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import groupby, islice

from lxml import etree

from pipeline.learn.search.names import headers
from pipeline.learn.search.scopes import ANY_TABLE, ParsedPage, matches
from pipeline.model.errors import NotFoundError
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.parse.markup.images import image_url
from pipeline.parse.markup.text import Element, collapse
from pipeline.parse.selectors.matches import Node

MAX_DATA_NODES = 20_000  # of a tree or a grid
MAX_MEMBERS = 100  # of one list or table, so that what follows it can be reached
MAX_TREE_DEPTH = 40
MAX_STYLE_SHEETS = 40

_GOES_ON = "It goes on. Only its beginning is shown here."
_LEFT_OUT = re.compile(
    r"script|template|noscript|link|meta|base|title|i?frame|frameset|fencedframe|portal|object"
    r"|embed|applet|source|track|animate\w*|set|feimage"
)
_NAME = re.compile(r"[a-z][a-z0-9_-]*")
# Those that style sheets and old layouts go by. None runs code or names an address, and none
# replaces a property of the document, as `name` can.
_KEPT = re.compile(
    r"(?:data|aria)-[\w-]+|class|id|style|lang|dir|title|alt|role|hidden|open|media|type|value"
    r"|placeholder|checked|selected|disabled|size|start|item(?:prop|scope|type)|(?:col|row)?span"
    r"|width|height|v?align|bgcolor|color|face|border|cell(?:padding|spacing)|nowrap|clear"
    r"|viewbox|d|points|transform|[cr]?[xy][12]?|r|(?:fill|stroke)[a-z-]*"
)


class ViewNode(Record, frozen=True, array_like=True):
    parent: int  # its place in the list, and -1 for the root
    tag: str
    attributes: dict[str, str]
    text: str = ""
    tail: str = ""  # the text after it


@dataclass(frozen=True, eq=False)
class Datum:
    """A value in JSON or in a file, with the way to it from each thing that holds it."""

    text: str
    name: str
    paths: dict[int, str]  # by the holder's `id`: JMESPath, or the header of a column


@dataclass
class View:
    nodes: list[ViewNode] = field(default_factory=list)
    targets: dict[int, Element | Datum] = field(default_factory=dict)
    numbers: dict[object, int] = field(default_factory=dict)  # by element, or by the `id` of data
    sheets: dict[str, int] = field(default_factory=dict)  # by address, the node that it fills
    images: list[tuple[int, str]] = field(default_factory=list)

    def target(self, number: int) -> Element | Datum:
        if number not in self.targets:
            raise NotFoundError("there is no value there: click on the value itself")
        return self.targets[number]

    def number(self, node: Node) -> int | None:
        return self.numbers.get(node if isinstance(node, Element) else id(node))

    def add(self, parent: int, tag: str, text: str = "", **attributes: str) -> int:
        self.nodes.append(ViewNode(parent, tag, attributes, text))
        return len(self.nodes) - 1


def view_of(page: ParsedPage) -> View:
    return page.document.once(_view, page)


def _view(page: ParsedPage) -> View:
    view, document = View(), page.document
    if document.kind == "html":
        _markup(view, document.root, -1, page)
        return view
    body = view.add(view.add(-1, "html", id="winnow-data"), "body")
    if document.kind == "file":
        _grid(view, body, page)
    elif document.kind == "xml":
        _xml(view, document.root, body)
    else:
        _tree(view, document.root, body, "", {})
    if len(view.nodes) >= MAX_DATA_NODES:
        view.add(body, "p", _GOES_ON)
    return view


def _markup(view: View, element: Element, parent: int, page: ParsedPage) -> None:
    tag, number = element.tag if isinstance(element.tag, str) else "script", len(view.nodes)
    attributes = {name: value for name, value in element.items() if _KEPT.fullmatch(name)}
    if _LEFT_OUT.fullmatch(tag):  # an empty `style` keeps its place, for `:nth-child` and its tail
        media = _sheet_media(element)
        url = page.document.resolve(element.get("href", "").strip()) if media else None
        if url and len(view.sheets) < MAX_STYLE_SHEETS:
            view.sheets.setdefault(url, number)
        stand_in = "style" if isinstance(element.tag, str) else ""
        kept = {"media": media} if media else {}
        view.nodes.append(ViewNode(parent, stand_in, kept, "", element.tail or ""))
        return
    if tag == "a" and element.get("href") is not None:
        attributes["href"] = "#"
    if tag == "img" and (url := page.document.resolve(image_url(element) or "#")):
        view.images += [(number, url)] * (url != page.document.resolve("#"))
    tag = tag if _NAME.fullmatch(tag) else "span"
    view.nodes.append(ViewNode(parent, tag, attributes, element.text or "", element.tail or ""))
    view.targets[number], view.numbers[element] = element, number
    for child in element:
        _markup(view, child, number, page)


def _sheet_media(element: Element) -> str | None:
    """What a link to a style sheet applies to. Many apply only once their `onload` has run."""
    if element.tag != "link":
        return None
    rel, media = element.get("rel", "").lower().strip(), element.get("media", "all")
    if element.get("onload") and (rel == "stylesheet" or element.get("as") == "style"):
        return "all"
    return media if rel == "stylesheet" and media != "print" else None


def _xml(view: View, element: Element, parent: int) -> None:
    box = view.numbers[element] = view.add(parent, "div")
    view.add(box, "b", str(element.tag))
    view.targets[box] = view.targets[view.add(box, "span", collapse(element.text or ""))] = element
    for name, value in element.items():
        view.add(box, "i", f"{name}={value}")
    for child in element.iterchildren(etree.Element):
        if len(view.nodes) < MAX_DATA_NODES:
            _xml(view, child, box)


def _tree(view: View, value: Node, parent: int, name: str, paths: dict[int, str]) -> None:
    box = view.add(parent, "div")
    view.add(box, "b", name)
    if not isinstance(value, dict | list):
        text = collapse(as_text(value))
        view.targets[view.add(box, "span", text or json.dumps(value))] = Datum(text, name, paths)
        return
    view.numbers[id(value)] = box
    for key, member in value.items() if isinstance(value, dict) else enumerate(value[:MAX_MEMBERS]):
        if len(view.nodes) < MAX_DATA_NODES and len(paths) < MAX_TREE_DEPTH:
            longer = {holder: _joined(p, key) for holder, p in (paths | {id(value): ""}).items()}
            _tree(view, member, box, str(key), longer)
    if isinstance(value, list) and len(value) > MAX_MEMBERS:
        view.add(box, "p", _GOES_ON)


def _joined(path: str, key: str | int) -> str:
    if isinstance(key, int):
        return f"{path}[{key}]"
    step = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
    return f"{path}.{step}" if path else step


def _grid(view: View, body: int, page: ParsedPage) -> None:
    for table, rows in groupby(matches(page, ANY_TABLE), lambda row: row.table):
        if len(view.nodes) >= MAX_DATA_NODES:
            break
        grid = view.add(body, "table")
        names, head = headers(table), view.add(grid, "tr")
        for name in names:
            view.add(head, "th", name)
        for row in islice(rows, MAX_MEMBERS):
            line = view.numbers[id(row)] = view.add(grid, "tr")
            for name, cell in zip(names, row.cells, strict=False):
                text = collapse(as_text(cell))
                view.targets[view.add(line, "td", text)] = Datum(text, name, {id(row): name})
        if next(rows, None) is not None:
            view.add(body, "p", _GOES_ON)
