"""The text of an element that holds a number.

Markup sets digits apart that plain text would run together: `12<sup>99</sup>` is not 1299, and
`<del>30</del><ins>20</ins>` is not 3020.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from pipeline.model.row import Value
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse, gap_around, is_seen, text_of
from pipeline.parse.selectors.matches import Node, value_of
from pipeline.parse.values.numerals import RAISED_DIGITS
from pipeline.parse.values.price_labels import STRUCK_TAGS, is_former_class, is_former_label

MAX_PARTS = 50
MAX_WRAPPERS = 3

_RAISED = str.maketrans("0123456789", RAISED_DIGITS)
_DIGIT = re.compile(r"\d")
_NUMERAL = re.compile(r"\d(?:[\d.,\s]*\d)?")
_CENTS = re.compile(r"\s*[0-9]{2}\s*")


def figure_of(node: Node, document: Document) -> Value:
    """Without struck numbers, if another is shown, and with raised digits raised."""
    return _shown(node, is_struck, cents=False)


def price_of(node: Node, document: Document) -> Value:
    """Also, two digits in an element of their own after a whole number are its cents."""
    return _shown(node, is_struck, cents=True)


def current_price_of(node: Node, document: Document) -> Value:
    """Also without the parts that are only called a former price, as in a box that holds both."""
    return _shown(node, is_former_price, cents=True)


def is_former_price(node: Node) -> bool:
    """Struck out or named so, as is a wrapper that adds no other digits; or alone after "Was"."""
    if not isinstance(node, Element):
        return False
    for element in (node, *islice(node.iterancestors(), MAX_WRAPPERS)):
        marked = is_struck(element) or is_former_class(element.get("class", ""))
        if marked and (element is node or len(_NUMERAL.split(text_of(element))) <= 2):
            return True
    before, *rest = _NUMERAL.split(text_of(node))
    return len(rest) == 1 and is_former_label(before)


def _shown(node: Node, is_former: Callable[[Element], bool], cents: bool) -> Value:
    text = value_of(node)
    if not isinstance(node, Element) or not len(node):
        return text
    if not text:  # a price that only a script would show
        return text_of(node, hidden=True)
    inside = list(filter(is_seen, node.iterdescendants()))
    if len(inside) > MAX_PARTS:
        return text
    changes = {part: new for part in inside if (new := _raised(part, cents))}
    changes |= {part: " " for part in inside if is_former(part)}
    if not changes:
        return text
    shown = collapse("".join(_pieces(node, changes)))
    return shown if _DIGIT.search(shown) else text


def _raised(part: Element, cents: bool) -> str | None:
    if part.tag == "sup" or (cents and not len(part) and _CENTS.fullmatch(part.text or "")):
        digits = text_of(part)
        before = _before(part).rstrip() if part.tag == "sup" else _before(part)
        if digits.isdecimal() and before[-1:].isdecimal():
            return digits.translate(_RAISED)
    return None


def _before(part: Element) -> str:
    """The text that is shown just before it, inside its parent."""
    parent = part.getparent()
    parts = ["" if parent is None else parent.text or ""]
    for previous in reversed(list(part.itersiblings(preceding=True))):
        own = (" " if is_struck(previous) else text_of(previous)) if is_seen(previous) else ""
        parts += (own, previous.tail or "")
    return "".join(parts)


def is_struck(element: Element) -> bool:
    return element.tag in STRUCK_TAGS or "line-through" in (element.get("style") or "").lower()


def _pieces(element: Element, changes: dict[Element, str]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child in changes:
            yield changes[child]
        elif is_seen(child):
            yield from (gap_around(child), *_pieces(child, changes), gap_around(child))
        yield child.tail or ""
