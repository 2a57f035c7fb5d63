"""Clicking and scrolling for more, and telling whether that got all of it."""

import re
from collections import Counter

from pipeline.fetch.render.interception import Interceptor
from pipeline.fetch.render.tab import Tab
from pipeline.fetch.stops import RenderError
from pipeline.model.spec import Render
from pipeline.model.wording import count

_MIN_REPLACED = 4
_WORD = re.compile(r"[^\W\d]{2}")


class More:
    """Each public method returns why content may be missing, if it may."""

    def __init__(self, tab: Tab, interceptor: Interceptor, options: Render) -> None:
        self.clicks = 0
        self._tab = tab
        self._interceptor = interceptor
        self._options = options
        self._scrolls = 0
        self._clicked_out = options.click is None
        self._scrolled_out = options.scroll == 0

    def load(self) -> str | None:
        """Clicks while there is a button, else scrolls."""
        gap = None
        while gap is None:
            self._tab.start_step()
            if self._has_button():
                gap = self._click()
            elif not self._scrolled_out and self._scrolls < self._options.scroll:
                gap = self._scroll()
            else:
                break
        return gap

    def probe(self) -> str | None:
        """Whether one more scroll would bring more. It sends nothing, and so spoils the page."""
        if self._scrolled_out:
            return None
        self._interceptor.closed = True
        before, missed = self._tab.marks(), len(self._interceptor.misses)
        self._tab.scroll()
        self._tab.settle()
        asked = any(miss.lack == "denied" for miss in self._interceptor.misses[missed:])
        if asked or len(self._tab.marks()) > len(before):
            scrolls = count(self._scrolls, "scroll")
            return f"it still loads more after {scrolls}: raise fetch.render.scroll"
        return None

    def _has_button(self) -> bool:
        return not self._clicked_out and self._tab.press(self._options.click or "", really=False)

    def _click(self) -> str | None:
        if self.clicks >= self._options.clicks:
            clicks = count(self.clicks, "click")
            return f"it still offers more after {clicks}: raise fetch.render.clicks"
        self.clicks += 1
        step = _Attempt("a click", self._tab, self._interceptor)
        self._tab.press(self._options.click or "")
        gap = step.finish()
        self._scrolled_out = self._options.scroll == 0
        if gap is None and not step.changed and self._has_button():
            # Some buttons stay when all is shown. One that asked, and was given nothing, is such.
            self._clicked_out = True
            return None if step.answered else "its button stays, and a click on it brings nothing"
        return gap

    def _scroll(self) -> str | None:
        self._scrolls += 1
        step = _Attempt("scrolling", self._tab, self._interceptor)
        self._tab.scroll()
        gap = step.finish()
        self._scrolled_out = not step.grew
        return gap


class _Attempt:
    """One click or scroll, from just before it."""

    def __init__(self, name: str, tab: Tab, interceptor: Interceptor) -> None:
        self.grew = self.changed = self.answered = False
        self._name = name
        self._tab = tab
        self._interceptor = interceptor
        self._before = tab.marks()
        self._documents, self._missed = interceptor.documents, len(interceptor.misses)
        self._answers = interceptor.answers

    def finish(self) -> str | None:
        self._tab.settle()
        if self._interceptor.documents != self._documents:
            raise RenderError(f"{self._name} leads to another page: follow that with fetch.next")
        after = self._tab.marks()
        self.grew, self.changed = len(after) > len(self._before), after != self._before
        self.answered = self._interceptor.answers > self._answers
        if _replaces(self._before, after):
            return f"{self._name} replaces its content, so only a part was read"
        for miss in self._interceptor.misses[self._missed :]:
            # A page may answer a failure with a message, which is no growth to trust.
            if miss.lack == "denied" or (miss.lack == "withheld" and not self.answered):
                return f"after {self._name}, {miss}"
        return None


def _replaces(before: list[str], after: list[str]) -> bool:
    """Appending changes little but a counter or a button's label. Figures may tick on their own."""
    old, new = (Counter(filter(_WORD.search, marks)) for marks in (before, after))
    lost = len(old.keys() - new.keys())
    return lost >= _MIN_REPLACED and 2 * lost > (new - old).total()
