"""Markup that a page holds as text: in a JSON string, a feed's entry, a script or a comment."""

from copy import deepcopy
from dataclasses import replace

from lxml import etree

from pipeline.parse.document import Document, check_tag_count
from pipeline.parse.markup.html import parse_html
from pipeline.parse.markup.text import Element


def markup_in(holder: object, document: Document) -> Element | None:
    """The tree that a text spells, or the text of an element or a comment. The same each time."""
    text = holder.text if isinstance(holder, Element) and not len(holder) else holder
    return document.once(_parsed, text) if isinstance(text, str) and "<" in text else None


def _parsed(text: str) -> Element:
    check_tag_count(text)
    return parse_html(text)


def with_commented_tables(document: Document) -> Document | None:
    """A copy with the tables that wait in comments for a script to show them. None if none do."""
    if document.kind != "html" or not _commented_tables(document.root):
        return None
    root = deepcopy(document.root)
    for comment in _commented_tables(root):
        body, parent = _parsed(comment.text or "").find("body"), comment.getparent()
        if body is not None and parent is not None:
            body.tag, body.tail = "div", comment.tail
            parent.replace(comment, body)
    return replace(document, root=root, _derived={})


def _commented_tables(root: Element) -> list[Element]:
    return [one for one in root.iter(etree.Comment) if "</table>" in (one.text or "").lower()]
