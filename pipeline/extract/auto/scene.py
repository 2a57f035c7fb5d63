"""The landmarks of a product page: its heading, its buy button, and what is not about it."""

import math
import re
from functools import cached_property

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.facts import overlap, words
from pipeline.extract.auto.layout import Box, Layout, Run, common_box, is_concealed
from pipeline.extract.auto.neighbours import mark_neighbours
from pipeline.parse.document import Document

_RANK = {"h1": 3.0, "h2": 1.0, "h3": 0.5}
_FURNITURE = frozenset({"nav", "footer", "dialog"})
_CONTROLS = frozenset({"button", "input", "a"})
_SUBHEADINGS = frozenset({"h2", "h3", "h4", "h5"})
_HEADING_CHARS = 300


class Scene:
    def __init__(self, document: Document, titles: list[str]) -> None:
        """`titles` are what the page's head calls it."""
        self.layout = Layout(document.root)
        self.heading = _main_heading(self.layout, titles)
        self._mark()
        runs = self.layout.runs[self.heading.start : self.heading.end] if self.heading else []
        self.name = " ".join(run.text for run in runs if not run.box.hidden) or None
        mark_neighbours(self.layout, self.heading, document)

    @cached_property
    def own_runs(self) -> list[Run]:
        """The visible text that may be about the page's own product."""
        return [run for run in self.layout.runs if not (run.box.foreign or run.box.hidden)]

    @cached_property
    def button(self) -> Box | None:
        """The buy button nearest to the heading."""
        found = [box for box in self.layout.boxes.values() if self._buys(box)]
        return min(found, key=self.remoteness, default=None)

    def remoteness(self, box: Box) -> float:
        """About 0 beside the heading, 5 across the product's panel and 10 at a page's far end."""
        if self.heading is None:
            return 5.0
        gap = box.start - self.heading.end
        if gap < 0:
            gap = 2 * max(self.heading.start - box.end, 0)
        shared = common_box(box, self.heading.start).size
        return 0.7 * math.log2(1 + gap / 2) + 0.4 * math.log2(1 + shared / 8)

    def is_set_apart(self, box: Box) -> bool:
        """Whether it stands in an aside, or right under a heading that names something else."""
        anchor = self.heading.start if self.heading else -1
        if any(b.tag == "aside" and not b.holds(anchor) for b in box.outwards(8)):
            return True
        return any(
            run.index > anchor
            and not any(b is self.heading for b in run.box.outwards(4))
            and any(b.tag in _SUBHEADINGS for b in run.box.outwards(2))
            and not re.search(r"\d[.,]\d", run.text)
            and not vocabulary.PRICE.search(run.text.lower())
            and overlap(run.text, self.name) < 0.8
            and not common_box(box, run.index).holds(anchor)
            for run in self.layout.runs[max(box.start - 4, 0) : box.start]
        )

    def _buys(self, box: Box) -> bool:
        if box.foreign or box.hidden or box.size > 6:
            return False
        if box.tag not in _CONTROLS and not markup.BUTTON.search(box.names):
            return False
        label = self.layout.text(box).lower()
        said = len(label) < 50 and vocabulary.BUY.search(label)
        return bool(said or markup.BUY.search(box.names))

    def _mark(self) -> None:
        """Whatever holds the heading is the product's, however it is named."""
        around = set(self.heading.outwards(10_000)) if self.heading else set()
        for box in self.layout.boxes.values():
            if box.parent is None or box in around or box.tag == "body":
                continue
            box.hidden = box.parent.hidden or is_concealed(box)
            box.foreign = box.parent.foreign or _is_furniture(box)


def _is_furniture(box: Box) -> bool:
    if box.tag in _FURNITURE or box.tag == "header":
        in_panel = ("main", "article", "form", "section")
        return box.tag in ("nav", "dialog") or not any(b.tag in in_panel for b in box.outwards())
    if not box.names:
        return False
    return bool(markup.FURNITURE.search(box.names) or markup.NEIGHBOURS.search(box.names))


def _main_heading(layout: Layout, titles: list[str]) -> Box | None:
    known = [words(title) for title in titles]
    known += [words(re.split(r" [-|–—:·] |\|", title)[0]) for title in titles]
    best, top = None, 1.9
    for box in layout.boxes.values():
        if not 0 < box.size <= 8:
            continue
        rank = _RANK.get(box.tag, 0.0) + bool(box.names and markup.TITLE.search(box.names))
        if rank or (box.size == 1 and not box.children):
            score = rank + 4 * _likeness(layout.text(box), known)
            if score > top and (score := score - _doubt(box)) > top:
                best, top = box, score
    return best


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
        + 1.5 * any(map(_is_furniture, around))
    )
