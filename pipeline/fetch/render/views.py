"""What a page has shown so far, for a pager or a scroller that takes rows away again."""

import re
from collections import Counter

from pipeline.fetch.render.tab import Tab
from pipeline.fetch.stops import RenderError
from pipeline.model import wording

_MIN_REPLACED = 4
_WORD = re.compile(r"[^\W\d]{2}")


class Views:
    """Keeps the DOM as it was before each change that removed something."""

    def __init__(self, tab: Tab, limit: int) -> None:
        self.first = self.marks = tab.marks()
        self.seen = set(self.marks)
        self.replaced = False  # the page replaces its content, and does not just add to it
        self._tab = tab
        self._limit = limit
        self._html = tab.snapshot(limit)[0]
        self._kept: dict[str, None] = {}
        self._size = 0

    @property
    def earlier(self) -> list[str]:
        return list(self._kept) if self.replaced else []

    def look(self) -> None:
        marks = self._tab.marks()
        if marks == self.marks:
            return
        before, self.marks = self.marks, marks
        if not set(marks).issuperset(before) and self._size <= self._limit:
            self._size += 0 if self._html in self._kept else len(self._html)
            self._kept[self._html] = None
        self._html = self._tab.snapshot(self._limit)[0]
        self.seen.update(marks)
        # Appending changes little but a counter or a button's label. Figures may just tick.
        now = _worded(marks)
        lost = len(_worded(list(self.seen)).keys() - now.keys())
        self.replaced |= lost >= _MIN_REPLACED and 2 * lost > (now - _worded(self.first)).total()
        if self.replaced and self._size > self._limit:
            raise RenderError(f"its views are over {wording.size(self._limit)} (PAGE_MAX_BYTES)")

    def after_click(self) -> None:
        """Rows of figures alone were replaced too, if a click left the page no longer."""
        lost = len(set(self.first) - set(self.marks))
        self.replaced |= lost >= _MIN_REPLACED and len(self.marks) <= len(self.first)


def _worded(marks: list[str]) -> Counter[str]:
    return Counter(filter(_WORD.search, marks))
