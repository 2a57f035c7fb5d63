"""A product page as seen from its heading: what is near, and what is not about the product."""

import math
import re
from functools import cached_property

from pipeline.extract.auto import vocabulary
from pipeline.extract.auto.facts import SAME_NAME, overlap
from pipeline.extract.auto.landmarks import buys, is_furniture, main_heading
from pipeline.extract.auto.layout import Box, Reach, TextLayout, TextRun, common_box, is_concealed
from pipeline.extract.auto.neighbours import mark_neighbours
from pipeline.parse.document import Document

_SUBHEADINGS = frozenset({"h2", "h3", "h4", "h5"})
_MIDWAY = 5.0  # the remoteness of everything on a page with no heading
_ABOVE = 2  # what stands above the heading is seldom the product's, so it counts as twice as far
# The text in between says more than the size of the box around both, since themes wrap freely.
_BY_GAP, _BY_BOX = 0.7, 0.4
_SMALL_BOX_RUNS = 8  # a name, a price and a button, with their labels
_UNDER_HEADING_RUNS = 4  # a caption speaks for so many texts below it
_PANEL_RUNS = 40  # a box with more is the page, not the product's panel


def doublings(gap: int) -> float:
    """A distance in runs of text, as it weighs: the first few matter, and then ever less."""
    return math.log2(1 + gap / 2)


class Scene:
    def __init__(self, document: Document, titles: list[str]) -> None:
        """`titles` are what the page's head calls it."""
        self.layout = TextLayout(document.root)
        self.heading = main_heading(self.layout, titles, document.url)
        self._mark()
        runs = self.layout.runs[self.heading.start : self.heading.end] if self.heading else []
        self.name = " ".join(run.text for run in runs if not run.box.hidden) or None
        mark_neighbours(self.layout, self.heading, document)

    @cached_property
    def own_runs(self) -> list[TextRun]:
        """The visible text that may be about the page's own product."""
        return [run for run in self.layout.runs if not (run.box.foreign or run.box.hidden)]

    @cached_property
    def button(self) -> Box | None:
        """The buy button nearest to the heading."""
        boxes = self.layout.boxes.values()
        found = [box for box in boxes if not (box.foreign or box.hidden) and buys(box, self.layout)]
        return min(found, key=self.remoteness, default=None)

    def remoteness(self, box: Box) -> float:
        """About 0 beside the heading, 5 across the product's panel and 10 at a page's far end."""
        if self.heading is None:
            return _MIDWAY
        gap = box.start - self.heading.end
        if gap < 0:
            gap = _ABOVE * max(self.heading.start - box.end, 0)
        shared = common_box(box, self.heading.start).size
        return _BY_GAP * doublings(gap) + _BY_BOX * math.log2(1 + shared / _SMALL_BOX_RUNS)

    def is_set_apart(self, box: Box) -> bool:
        """Whether it stands in an aside, or right under a heading that names something else."""
        anchor = self.heading.start if self.heading else -1
        if any(b.tag == "aside" and not b.holds(anchor) for b in box.outwards(Reach.PANEL)):
            return True
        return any(
            run.index > anchor
            and not any(b is self.heading for b in run.box.outwards(Reach.LINE))
            and any(b.tag in _SUBHEADINGS for b in run.box.outwards(Reach.WRAPPER))
            and not re.search(r"\d[.,]\d", run.text)
            and not vocabulary.PRICE.search(run.text.lower())
            and overlap(run.text, self.name) < SAME_NAME
            and not common_box(box, run.index).holds(anchor)
            for run in self.layout.runs[max(box.start - _UNDER_HEADING_RUNS, 0) : box.start]
        )

    def _closes_panel(self, box: Box) -> bool:
        """Whether it is the footer of the product's own small box, not of the page."""
        if box.tag != "footer" or self.heading is None or box.parent is None:
            return False
        panel = box.parent
        return panel.holds(self.heading.start) and panel.size < min(
            _PANEL_RUNS, len(self.layout.runs)
        )

    def _mark(self) -> None:
        """Whatever holds the heading is the product's, however it is named."""
        around = set(self.heading.outwards(len(self.layout.boxes))) if self.heading else set()
        for box in self.layout.boxes.values():
            if box.parent is None or box in around or box.tag == "body":
                continue
            box.hidden = box.parent.hidden or is_concealed(box)
            box.foreign = box.parent.foreign or (is_furniture(box) and not self._closes_panel(box))
