"""The HTML standard's tree construction (by lexbor), copied into an lxml tree."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.parse.markup.text import Element

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

MAX_HTML_DEPTH = 2048  # also libxml2's own
TOO_DEEP = f"its elements are nested more than {MAX_HTML_DEPTH:,} deep"

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_html5(text: str) -> Element:
    from selectolax.lexbor import LexborHTMLParser

    source = LexborHTMLParser(text).root
    root = etree.HTMLParser(collect_ids=False).makeelement("html")
    waiting = [(source, root, 1)] if source else []
    while waiting:
        node, element, depth = waiting.pop()
        if depth > MAX_HTML_DEPTH:
            raise PageError(TOO_DEEP)
        for name, value in node.attributes.items():
            with suppress(ValueError):  # debris, such as the `"` of `<a href="x"">`
                element.set(name.lower(), _storable(value or ""))
        copies = _copy_children(node, element)
        waiting += [(child, copy, depth + 1) for child, copy in copies if child.is_element_node]
    return root


def _copy_children(node: "LexborNode", parent: Element) -> list[tuple["LexborNode", Element]]:
    copies: list[tuple[LexborNode, Element]] = []
    texts: list[list[str]] = [[]]  # before the first element, then after each
    child = node.first_child
    while child is not None:
        if child.is_element_node:
            copies.append((child, _append(parent, (child.tag or "").lower())))
            texts.append([])
        elif child.is_comment_node and "<" in (markup := (child.html or "")[4:-3]):
            # A script may show it later. lxml takes no "--" in a comment that it did not parse.
            page = etree.HTML(f"<p><!--{_storable(markup)}--></p>")
            for comment in list(page.iter(etree.Comment))[:1]:
                parent.append(comment)
                copies.append((child, comment))
                texts.append([])
        elif child.is_text_node:
            texts[-1].append(child.text_content or "")
        child = child.next
    if texts[0]:
        parent.text = _storable("".join(texts[0]))
    for (_, copy), tail in zip(copies, texts[1:], strict=True):
        if tail:
            copy.tail = _storable("".join(tail))
    return copies


def _append(parent: Element, tag: str) -> Element:
    try:
        return etree.SubElement(parent, tag)
    except ValueError:  # no selector could name it, but its content counts
        return etree.SubElement(parent, "span")


def _storable(text: str) -> str:
    return _NOT_IN_XML.sub(_blank, text)


def _blank(control: re.Match[str]) -> str:
    return " " if control[0].isspace() else ""
