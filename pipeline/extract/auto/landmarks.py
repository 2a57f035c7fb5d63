"""Knowing a page's main heading, its buy buttons and the site's furniture."""

import re
from bisect import bisect_left
from urllib.parse import unquote, urlsplit

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.facts import words
from pipeline.extract.auto.layout import Box, Reach, TextLayout, is_concealed

_FURNITURE = frozenset({"nav", "footer", "dialog"})
_CONTROLS = frozenset({"button", "input", "a"})
_HEADING_CHARS, _HEADING_RUNS = 300, 8  # a name, with its brand, size and badges
_BUTTON_CHARS, _BUTTON_RUNS = 50, 6  # a label, with an icon and a price
_PANEL_RUNS = 30  # from a heading down to its buy button
_SLUG_WORDS = 3  # fewer in an address name a section, not a product

# A heading's score. An `h1` passes on its own, and plain text only if it is half like a title.
_PASS = 1.9
_RANK = {"h1": 3.0, "h2": 1.0, "h3": 0.5}
_LIKE_TITLE = 4.0  # times its likeness, so a title's twin beats an `h1` that says something else
_ABOVE_BUTTON = 1.0
_SHOPS_NAME = 4.0  # against it, and as much as being the title's twin is for it
_LOGO, _IN_LINK, _IN_LIST = 2.0, 1.0, 1.0  # against it: cards and menus have headings too
_OUT_OF_SIGHT = 1.5  # hidden, or in the furniture: themes keep a second heading for phones


def buys(box: Box, layout: TextLayout) -> bool:
    if box.size > _BUTTON_RUNS or (
        box.tag not in _CONTROLS and not markup.BUTTON.search(box.names)
    ):
        return False
    label = layout.text(box).lower()
    said = len(label) < _BUTTON_CHARS and vocabulary.BUY.search(label)
    return bool(said or markup.BUY.search(box.names))


def is_furniture(box: Box) -> bool:
    if box.tag in _FURNITURE or box.tag == "header":
        in_panel = ("main", "article", "form", "section")
        return box.tag in ("nav", "dialog") or not any(b.tag in in_panel for b in box.outwards())
    if not box.names:
        return False
    return bool(markup.FURNITURE.search(box.names) or markup.NEIGHBOURS.search(box.names))


def main_heading(layout: TextLayout, titles: list[str], url: str) -> Box | None:
    """The text most like the page's titles and address, preferably a heading above a buy button."""
    known = _known_names(titles, url)
    shop = (urlsplit(url).hostname or "").replace("-", "").split(".")
    buttons = [box.start for box in layout.boxes.values() if box.tag != "a" and buys(box, layout)]
    best, top = None, _PASS
    for box in layout.boxes.values():
        if not 0 < box.size <= _HEADING_RUNS:
            continue
        rank = _RANK.get(box.tag, 0.0) + bool(box.names and markup.TITLE.search(box.names))
        if rank or (box.size == 1 and not box.children):
            text = layout.text(box)
            score = rank + _LIKE_TITLE * _likeness(text, known)
            if rank and bisect_left(buttons, box.end) < bisect_left(buttons, box.end + _PANEL_RUNS):
                score += _ABOVE_BUTTON
            if score > top:
                score -= _doubt(box) + _SHOPS_NAME * (re.sub(r"\W", "", text.lower()) in shop)
            if score > top:
                best, top = box, score
    return best


def _known_names(titles: list[str], url: str) -> list[set[str]]:
    known = [words(title) for title in titles]
    known += [words(re.split(r" [-|–—:·] |\|", title)[0]) for title in titles]
    slug = words(unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]) - {"html", "htm"}
    return [*known, slug] if len(slug) >= _SLUG_WORDS else known


def _likeness(text: str, known: list[set[str]]) -> float:
    if len(text) > _HEADING_CHARS or not (ours := words(text)):
        return -1.0
    return max((len(ours & theirs) / len(ours | theirs) for theirs in known), default=0.0)


def _doubt(box: Box) -> float:
    """How much its surroundings speak against a box being the product's heading."""
    around = [outer for outer in box.outwards(Reach.PANEL) if outer.tag not in ("body", "html")]
    near = around[: Reach.NAME] + box.children
    return (
        _LOGO * any(markup.LOGO.search(outer.names) for outer in near)
        + _IN_LINK * any(outer.tag == "a" for outer in near)
        + _IN_LIST * any(outer.tag == "li" for outer in near)
        + _OUT_OF_SIGHT * any(map(is_concealed, around))
        + _OUT_OF_SIGHT * any(map(is_furniture, around))
    )
