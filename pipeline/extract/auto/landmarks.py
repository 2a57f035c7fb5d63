"""Knowing a page's main heading, its buy buttons and the site's furniture."""

import re
from bisect import bisect_left
from urllib.parse import unquote, urlsplit

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.facts import words
from pipeline.extract.auto.layout import Box, TextLayout, is_concealed

_RANK = {"h1": 3.0, "h2": 1.0, "h3": 0.5}
_FURNITURE = frozenset({"nav", "footer", "dialog"})
_CONTROLS = frozenset({"button", "input", "a"})
_HEADING_CHARS = 300
_PANEL_RUNS = 30


def buys(box: Box, layout: TextLayout) -> bool:
    if box.size > 6 or (box.tag not in _CONTROLS and not markup.BUTTON.search(box.names)):
        return False
    label = layout.text(box).lower()
    said = len(label) < 50 and vocabulary.BUY.search(label)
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
    best, top = None, 1.9
    for box in layout.boxes.values():
        if not 0 < box.size <= 8:
            continue
        rank = _RANK.get(box.tag, 0.0) + bool(box.names and markup.TITLE.search(box.names))
        if rank or (box.size == 1 and not box.children):
            text = layout.text(box)
            score = rank + 4 * _likeness(text, known)
            if rank and bisect_left(buttons, box.end) < bisect_left(buttons, box.end + _PANEL_RUNS):
                score += 1.0
            if score > top:
                score -= _doubt(box) + 4.0 * (re.sub(r"\W", "", text.lower()) in shop)
            if score > top:
                best, top = box, score
    return best


def _known_names(titles: list[str], url: str) -> list[set[str]]:
    known = [words(title) for title in titles]
    known += [words(re.split(r" [-|–—:·] |\|", title)[0]) for title in titles]
    slug = words(unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]) - {"html", "htm"}
    return [*known, slug] if len(slug) > 2 else known


def _likeness(text: str, known: list[set[str]]) -> float:
    if len(text) > _HEADING_CHARS or not (ours := words(text)):
        return -1.0
    return max((len(ours & theirs) / len(ours | theirs) for theirs in known), default=0.0)


def _doubt(box: Box) -> float:
    """How much its surroundings speak against a box being the product's heading."""
    around = [outer for outer in box.outwards(8) if outer.tag not in ("body", "html")]
    near = around[:3] + box.children
    return (
        2.0 * any(markup.LOGO.search(outer.names) for outer in near)
        + 1.0 * any(outer.tag == "a" for outer in near)
        + 1.0 * any(outer.tag == "li" for outer in near)
        + 1.5 * any(map(is_concealed, around))
        + 1.5 * any(map(is_furniture, around))
    )
