"""What a match says: as text, as markup, as a link or as a moment."""

from collections.abc import Callable
from typing import Any, TypeAlias

from pipeline.model.row import Value
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse, markup_of, text_of
from pipeline.parse.structured.items import Item
from pipeline.parse.tabular.sheets import SheetRow

# An element, a schema.org item, a text or a JSON value. A row is one too: the scope of its fields.
Node: TypeAlias = Any
View: TypeAlias = Callable[[Node, Document], Value]


def value_of(node: Node) -> Value:
    """A text with its white space collapsed, or a JSON value."""
    if isinstance(node, Element):
        return text_of(node) if node.tag != "meta" else collapse(node.get("content", ""))
    if isinstance(node, str):
        return collapse(node)
    if isinstance(node, list):
        return [value_of(member) for member in node]
    if isinstance(node, SheetRow):
        return list(node.cells)
    return node.summary if isinstance(node, Item) else node


def html_of(node: Node, document: Document) -> Value:
    if not isinstance(node, Element):
        return node if isinstance(node, str) else value_of(node)
    if document.kind == "xml" and not len(node):  # a feed quotes its HTML
        return node.text or ""
    return markup_of(node)


def moment_of(node: Node, document: Document) -> Value:
    """A `<time>` says exactly what its text says roughly."""
    exact = node.get("datetime") if isinstance(node, Element) else None
    return exact or value_of(node)


def url_of(node: Node, document: Document) -> Value:
    """An element's own link, or the first inside it, or else its text or its image."""
    if not isinstance(node, Element | Item):
        return _as_sent(node, document) if isinstance(node, str) else node
    if hrefs := hrefs_of(node, document):
        return _as_sent(hrefs[0], document)
    if isinstance(node, Item):
        return None
    return value_of(node) or next((image.get("src") for image in node.iter("img")), None)


def _as_sent(href: str, document: Document) -> str:
    """A browser sends a query in the page's own encoding."""
    if href.isascii() or document.encoding.startswith("utf") or "?" not in href:
        return href
    return document.resolve(href) or href


def hrefs_of(node: Node, document: Document) -> list[str]:
    """The links that a match is, holds or lies within."""
    if isinstance(node, Item):
        names = ("contentUrl", "url", "@id")
        node = next((node.data[name] for name in names if name in node.data), None)
    if not isinstance(node, Element):
        return [str(node)] if isinstance(node, str) or type(node) is int else []
    for name in ("content",) if node.tag == "meta" else ("href", "url"):
        if (own := node.get(name)) is not None:
            return [own]
    if document.kind == "xml":
        inside = node.findall("link") or node.findall("loc")
        pages = [link for link in inside if link.get("rel", "alternate") == "alternate"]
        return [link.get("href") or text_of(link) for link in pages or [node]]
    if (own := node.get("src")) is not None:
        return [own]
    anchors = list(node.iter("a", "area")) or list(node.iterancestors("a"))
    if hrefs := [href for anchor in anchors if (href := anchor.get("href")) is not None]:
        return hrefs
    text = text_of(node)
    return [text] if text.startswith(("http://", "https://")) and " " not in text else []


def place_of(node: Node) -> Element | None:
    """The element that a match is, or that a traced attribute or text belongs to."""
    if isinstance(node, Element):
        return node
    return node.getparent() if hasattr(node, "getparent") else None
