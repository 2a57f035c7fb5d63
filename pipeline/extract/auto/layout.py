"""A page as a reader meets it: runs of text in order, each in a tree of boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from lxml import etree

from pipeline.extract.auto import markup
from pipeline.parse.markup.text import Element, collapse, is_hidden, left_out

MAX_ELEMENTS = 100_000

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "textarea", "title"})
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BUTTON_INPUTS = {"submit": "value", "button": "value", "image": "alt"}
_ALL_LEVELS = 64  # deeper than any real page
_FIRST_RUNS = 12  # enough for a caption, a button or an option
_JOINED_CHARS = 200  # a longer text is prose, whose parts need not be put together


class Reach(IntEnum):
    """How many boxes, from one outwards, speak for it. Themes wrap a text this deeply."""

    WRAPPER = 2  # `<p class=stock><span>`
    NAME = 3  # the class that says what it is
    LINE = 4  # what strikes it out, or makes it a link or an option
    WIDGET = 5  # a price with its labels, or a gallery
    PANEL = 8  # a card, an aside or the product's own column


@dataclass(eq=False, slots=True)
class Box:
    """An element. It holds the runs from `start` up to `end`."""

    element: Element
    tag: str
    names: str
    parent: "Box | None"
    start: int
    end: int = 0
    children: "list[Box]" = field(default_factory=list)
    hidden: bool = False
    foreign: bool = False  # part of the site's furniture, or about another product

    @property
    def size(self) -> int:
        return self.end - self.start

    def holds(self, index: int) -> bool:
        return self.start <= index < self.end

    def is_named(self, pattern: re.Pattern[str], reach: Reach) -> bool:
        """Whether its names, or those of a box within reach around it, have such a word."""
        return any(pattern.search(box.names) for box in self.outwards(reach))

    def outwards(self, levels: int = _ALL_LEVELS) -> "Iterator[Box]":
        """Itself, then the boxes around it."""
        box: Box | None = self
        for _ in range(levels):
            if box is None:
                return
            yield box
            box = box.parent


@dataclass(frozen=True, slots=True)
class TextRun:
    index: int
    text: str
    box: Box


class TextLayout:
    def __init__(self, root: Element) -> None:
        self.runs: list[TextRun] = []
        self.boxes: dict[Element, Box] = {}  # in the page's order
        self._read(root)

    def text(self, box: Box, limit: int = _FIRST_RUNS) -> str:
        """What a box says in its first few runs."""
        return " ".join(run.text for run in self.runs[box.start : min(box.end, box.start + limit)])

    def _read(self, root: Element) -> None:
        box: Box | None = None
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            if event == "start":
                box = self._open(element, box)
                if box.tag in _UNSEEN or element in left_out() or len(self.boxes) > MAX_ELEMENTS:
                    walk.skip_subtree()
                elif box.tag == "input":
                    label = _BUTTON_INPUTS.get(element.get("type", "").lower())
                    self._add(element.get(label) if label else None, box)
                else:
                    self._add(element.text, box)
                continue
            if event == "end" and box:
                box.end = len(self.runs)
                box = box.parent
            if box:
                self._add(element.tail, box, joins=event != "end")

    def _open(self, element: Element, parent: Box | None) -> Box:
        box = Box(element, str(element.tag), markup.names_of(element), parent, len(self.runs))
        self.boxes[element] = box
        if parent:
            parent.children.append(box)
        return box

    def _add(self, raw: str | None, box: Box, joins: bool = False) -> None:
        if not raw or not (text := collapse(_DIRECTION_MARKS.sub("", raw))):
            return
        # Frameworks put comments between the parts of one text: "$<!-- -->12".
        if (
            joins
            and self.runs
            and self.runs[-1].box is box
            and len(self.runs[-1].text) < _JOINED_CHARS
        ):
            text = self.runs.pop().text + ("" if raw[0] == text[0] else " ") + text
        self.runs.append(TextRun(len(self.runs), text, box))


def is_concealed(box: Box) -> bool:
    """Whether the markup alone shows that the element is not displayed."""
    element = box.element
    if is_hidden(element):
        return True
    classes = element.get("class", "")
    return bool(markup.HIDDEN.search(classes)) and not markup.SHOWN_WHEN_WIDE.search(classes)


def common_box(box: Box, index: int) -> Box:
    """The smallest box that holds both this one and the run at `index`."""
    while box.parent and not box.holds(index):
        box = box.parent
    return box
