"""Finding the other products on a page: their cards, and the sections that announce them."""

import re
from collections import Counter
from itertools import accumulate

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, Reach, TextLayout, TextRun
from pipeline.parse.document import Document
from pipeline.parse.markup.text import HEADINGS
from pipeline.parse.values import is_former_label

_CARD_RUNS = 40  # a card with its swatches and ratings
_LONE_CARD_RUNS = 13  # with none like it beside it, only a small box passes for a card
_CARD_TARGETS = 2  # its product's page, and its brand's or its reviews'
_CAPTION_CHARS, _CAPTION_RUNS = 80, 3
_MONEY = re.compile(r"\d[.,]\d\d\b|[$€£¥₹₽₺₩]")


def mark_neighbours(layout: TextLayout, heading: Box | None, document: Document) -> None:
    """Sets `foreign` on every box that is about another product."""
    anchor = heading.start if heading else -1
    boxes = [box for box in layout.boxes.values() if not box.foreign]
    for box in _announced(boxes, layout, anchor) + _cards(boxes, layout, anchor, document):
        box.foreign = True
    for box in layout.boxes.values():
        box.foreign |= bool(box.parent and box.parent.foreign)


def _announced(boxes: list[Box], layout: TextLayout, anchor: int) -> list[Box]:
    """What stands under a caption such as "You may also like", up to the next of its rank."""
    ranks = {
        _outermost(box): box.tag if box.tag in HEADINGS else "h2"
        for box in boxes
        if _is_caption(box, layout)
    }
    found = []
    for parent in {box.parent for box in ranks if box.parent}:
        rank = ""
        for child in parent.children:
            if child.holds(anchor) or (child.tag in HEADINGS and child.tag <= rank):
                rank = ""
            if rank:
                found.append(child)
            elif not child.holds(anchor):
                rank = ranks.get(child, "")
    return found


def _is_caption(box: Box, layout: TextLayout) -> bool:
    if not 0 < box.size <= _CAPTION_RUNS or not (
        box.tag in HEADINGS or markup.CAPTION.search(box.names)
    ):
        return False
    text = layout.text(box).lower()
    if len(text) > _CAPTION_CHARS or not vocabulary.NEIGHBOURS.search(text):
        return False
    # "Recommended price" announces no other product.
    return not (is_former_label(text) or vocabulary.PRICE.search(text))


def _outermost(box: Box) -> Box:
    """The largest box that ends with this one: the one whose next sibling follows it."""
    while box.parent and box.parent.end == box.end:
        box = box.parent
    return box


def _cards(boxes: list[Box], layout: TextLayout, anchor: int, document: Document) -> list[Box]:
    """Small boxes that hold a price and lead to another page."""
    prices = [0, *accumulate(map(_is_priced, layout.runs))]
    links: dict[Box, list[Box]] = {}
    for link in (box for box in boxes if box.tag == "a" and _leads_away(box, document)):
        for box in link.outwards(Reach.PANEL):
            if box.size > _CARD_RUNS or box.holds(anchor):
                break
            if prices[box.end] > prices[box.start]:
                links.setdefault(box, []).append(link)
    shapes = Counter(map(_shape, links))
    return [
        box
        for box, inside in links.items()
        if (shapes[_shape(box)] > 1 and _shape(box)[2] and (box.tag == "tr" or _is_pictured(box)))
        or _is_card(box, [link for link in inside if prices[link.start] == prices[box.start]])
    ]


def _is_priced(run: TextRun) -> bool:
    if _MONEY.search(run.text):
        return True
    digits = run.text[:1].isdigit() or run.text[-1:].isdigit()
    return digits and run.box.is_named(markup.PRICE, Reach.NAME)


def _leads_away(link: Box, document: Document) -> bool:
    href = link.element.get("href", "").strip()
    if not href or href.startswith(("#", "?", "javascript:", "mailto:", "tel:")):
        return False
    if markup.BUY.search(link.names) or re.search(r"\.(?:jpe?g|png|webp|gif)\b|cart", href):
        return False
    return (document.resolve(href) or "").partition("#")[0] != document.url


def _shape(box: Box) -> tuple[Box | None, str, str]:
    return box.parent, box.tag, " ".join(child.tag for child in box.children)


def _is_pictured(box: Box) -> bool:
    return next(box.element.iter("img", "picture", *HEADINGS), None) is not None


def _is_card(box: Box, links: list[Box]) -> bool:
    """Whether it is a card even with no other like it, given the links ahead of its price."""
    if box in links:
        return True
    if not links or box.size > _LONE_CARD_RUNS:
        return False
    targets = Counter(link.element.get("href") for link in links)
    titled = any(
        near.tag in HEADINGS
        for link in links
        for near in (*link.outwards(Reach.WRAPPER), *link.children)
    )
    pictured = any(_is_pictured(link) for link in links)
    named = box.tag in ("li", "article", "aside") or bool(markup.CARD.search(box.names))
    captioned = max(targets.values()) > 1 or any(link.size and _is_pictured(link) for link in links)
    return titled or (pictured and captioned) or (named and len(targets) <= _CARD_TARGETS)
