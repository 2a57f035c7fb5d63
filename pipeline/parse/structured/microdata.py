"""Microdata, read into the shape of JSON-LD."""

from collections.abc import Iterator

from lxml import etree

from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse, text_of
from pipeline.parse.structured.json import Json

_COMPARED = 20  # earlier values that a repeat is looked for in, so that a long list stays quick
_SCOPES = etree.XPath("//*[@itemscope or @itemtype]")
_SHOWN = etree.XPath("//*[@itemprop and not(@content or @value or @datetime or @itemscope)]")
_URLS = {
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src"),
    "object": "data",
}
_VALUES = {"data": "value", "meter": "value", "input": "value", "time": "datetime"}


def short_name(term: str) -> str:
    """`https://schema.org/Product` and `schema:Product` are `Product`."""
    return term.strip().rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2]


def read_microdata(document: Document) -> dict[Element, dict[str, Json]]:
    """Every item by its element, in the page's order. A nested item is also its owner's value."""
    items: dict[Element, dict[str, Json]] = {scope: {} for scope in _SCOPES(document.root)}
    for scope, item in items.items():
        values: dict[str, list[Json]] = {"@type": scope.get("itemtype", "").split()}
        values["@id"] = scope.get("itemid", "").split()
        for element in _properties(scope, items, document):
            for name in map(short_name, element.get("itemprop", "").split()):
                value = items[element] if element in items else _value(element, name, document)
                if value != "" and (
                    element in items or value not in values.get(name, [])[:_COMPARED]
                ):
                    values.setdefault(name, []).append(value)
        values["@type"] = [short_name(name) for name in values["@type"]]
        item.update({name: v[0] if len(v) == 1 else v for name, v in values.items() if v})
    return items


def _properties(
    scope: Element, items: dict[Element, Json], document: Document
) -> Iterator[Element]:
    waiting = list(scope.iterchildren(etree.Element))
    if references := scope.get("itemref", "").split():
        by_id = document.once(_elements_by_id, document.root)
        waiting += (by_id[name] for name in references if name in by_id)
    waiting.reverse()
    while waiting:
        element = waiting.pop()
        if element is not scope and element.get("itemprop"):
            yield element
        if element not in items:
            waiting.extend(element.iterchildren(etree.Element, reversed=True))


def _elements_by_id(root: Element) -> dict[str, Element]:
    return {element.get("id"): element for element in reversed(root.xpath("//*[@id]"))}


def _value(element: Element, name: str, document: Document) -> str:
    tag = str(element.tag)
    if (content := element.get("content")) is not None:
        return collapse(content)
    is_text = tag == "a" and name in ("name", "brand")  # what the site meant, not the link
    if tag in _URLS and not is_text and (href := element.get(_URLS[tag])):
        return document.resolve(href) or href
    if tag in _VALUES and (value := element.get(_VALUES[tag])):
        return collapse(value)
    return text_of(element)


def shown_texts(document: Document) -> set[str]:
    """The values that come from visible text, not from an attribute written for programs."""
    return set(map(text_of, _SHOWN(document.root)))
