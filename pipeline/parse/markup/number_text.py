"""The text of an element that holds a number.

Markup sets digits apart that plain text would run together: `12<sup>99</sup>` is not 1299, and
`<del>30</del><ins>20</ins>` is not 3020.
"""

import re
from collections.abc import Iterator

from pipeline.model.row import Value
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse, gap_around, is_seen, text_of
from pipeline.parse.selectors.matches import Node, value_of
from pipeline.parse.values.numerals import RAISED_DIGITS
from pipeline.parse.values.price_labels import STRUCK_TAGS

MAX_PARTS = 50

_VOID_STYLE = re.compile(r"display\s*:\s*none|line-through", re.I)
_FOOTNOTE = re.compile(r"(?:\[\w{1,3}\])+")
_RAISED = str.maketrans("0123456789", RAISED_DIGITS)
_DIGIT = re.compile(r"\d")
_CENTS = re.compile(r"\s*[0-9]{2}\s*")


def figure_of(node: Node, document: Document) -> Value:
    """Without struck or hidden numbers, if another is shown, and with raised digits raised."""
    return _shown(node, cents=False)


def price_of(node: Node, document: Document) -> Value:
    """Also, two digits in an element of their own after a whole number are its cents."""
    return _shown(node, cents=True)


def _shown(node: Node, cents: bool) -> Value:
    text = value_of(node)
    if not isinstance(node, Element) or not len(node):
        return text
    inside = list(filter(is_seen, node.iterdescendants()))
    if len(inside) > MAX_PARTS:
        return text
    changes = {part: new for part in inside if (new := _rewritten(part, cents)) is not None}
    if not changes:
        return text
    shown = collapse("".join(_pieces(node, changes)))
    return shown if _DIGIT.search(shown) else text


def _rewritten(part: Element, cents: bool) -> str | None:
    if _is_void(part) or (part.tag == "sup" and _FOOTNOTE.fullmatch(text_of(part))):
        return " "
    if part.tag == "sup" or (cents and not len(part) and _CENTS.fullmatch(part.text or "")):
        digits = text_of(part)
        if digits.isdecimal() and _before(part)[-1:].isdecimal():
            return digits.translate(_RAISED)
    return None


def _before(part: Element) -> str:
    previous, parent = part.getprevious(), part.getparent()
    if previous is None:
        return "" if parent is None else parent.text or ""
    return previous.tail or (
        text_of(previous) if is_seen(previous) and not _is_void(previous) else ""
    )


def _is_void(part: Element) -> bool:
    hidden = part.get("hidden") is not None or _VOID_STYLE.search(part.get("style") or "")
    return part.tag in STRUCK_TAGS or bool(hidden)


def _pieces(element: Element, changes: dict[Element, str]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child in changes:
            yield changes[child]
        elif is_seen(child):
            yield from (gap_around(child), *_pieces(child, changes), gap_around(child))
        yield child.tail or ""
