"""What a match says: as text, as markup, as a link or as a moment."""

from collections.abc import Callable
from typing import Any, TypeAlias

from pipeline.model.row import Value
from pipeline.parse.document import Document
from pipeline.parse.markup.images import IMAGE_TAGS, image_url, is_srcset, largest
from pipeline.parse.markup.text import Element, collapse, is_html, markup_of, text_of
from pipeline.parse.structured.items import Item
from pipeline.parse.tabular.sheets import SheetRow
from pipeline.parse.urls import resolve, without_session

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
    if document.kind == "xml" and not len(node) and not is_html(node):  # a feed quotes its HTML
        return node.text or ""
    return markup_of(node)


def moment_of(node: Node, document: Document) -> Value:
    """A `<time>` says exactly what its text says roughly."""
    exact = node.get("datetime") if isinstance(node, Element) else None
    return exact or value_of(node)


def url_of(node: Node, document: Document) -> Value:
    """An element's own link, or the first inside it, or else its text or its image."""
    if not isinstance(node, Element | Item | str):
        return node
    if hrefs := hrefs_of(node, document):
        is_placeholder = hrefs[0].startswith("data:") and place_of(node) is not None
        return None if is_placeholder else _as_sent(hrefs[0], document)
    if not isinstance(node, Element):
        return None
    return value_of(node) or next(map(image_url, node.iter("img")), None)


def link_text_of(node: Node, document: Document) -> Value:
    """An `href` as it is written, less the session's id."""
    return without_session(collapse(node)) if isinstance(node, str) else value_of(node)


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
    if document.kind == "xml" and (place := place_of(node)) is not None and not is_html(place):
        return _in_xml(node, place, document)
    if not isinstance(node, Element):
        return [_meant(node)] if isinstance(node, str) else [str(node)] * (type(node) is int)
    if node.tag in IMAGE_TAGS:
        return list(filter(None, [image_url(node) or node.get("src")]))
    for name in ("content",) if node.tag == "meta" else ("href", "url"):
        if (own := node.get(name)) is not None:
            return [own]
    if node.tag == "source" and (own := largest(node.get("srcset", ""))):
        return [own]
    if (own := node.get("src")) is not None:
        return [own]
    anchors = list(node.iter("a", "area")) or list(node.iterancestors("a"))
    if hrefs := [href for anchor in anchors if (href := anchor.get("href")) is not None]:
        return hrefs
    text = text_of(node)
    return [text] if text.startswith(("http://", "https://")) and " " not in text else []


def _meant(text: str) -> str:
    """For an image's `src` the image, which a script may put there; for a `srcset` the largest."""
    name, place = getattr(text, "attrname", None) or "", place_of(text)
    if name == "src" and place is not None and place.tag == "img":
        return image_url(place) or str(text)
    return (largest(text) if name.endswith("srcset") or is_srcset(text) else None) or str(text)


def _in_xml(node: Node, place: Element, document: Document) -> list[str]:
    """An entry of a feed stands for its link or, without one, for its permalink."""
    own = node if isinstance(node, str) else place.get("href", place.get("url"))
    inside = [] if own is not None else place.findall("link") or place.findall("loc")
    links = [link for link in inside if link.get("rel", "alternate") == "alternate"]
    if own is None and not any(link.get("href") or text_of(link) for link in links):
        links = [guid for guid in place.findall("guid") if guid.get("isPermaLink") != "false"]
    found = []
    for link in links or [place]:
        href = str(own) if own is not None else link.get("href") or text_of(link)
        base = document.base_of(link)
        found.append((href and base != document.base_url and resolve(base, href)) or href)
    return found


def place_of(node: Node) -> Element | None:
    """The element that a match is, or that a traced attribute or text belongs to."""
    if isinstance(node, Element):
        return node
    return node.getparent() if hasattr(node, "getparent") else None
