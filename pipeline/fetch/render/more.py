"""Clicking and scrolling for more, and telling whether that got all of it."""

from pipeline.fetch.render.interception import Interceptor
from pipeline.fetch.render.tab import Tab
from pipeline.fetch.render.views import Views
from pipeline.fetch.stops import RenderError
from pipeline.model.spec import Render
from pipeline.model.wording import count

MAX_SCREENS = 2000  # of a list that recycles its rows, each of which takes a quarter of a second


class More:
    """Each public method returns why content may be missing, if it may."""

    def __init__(self, tab: Tab, interceptor: Interceptor, options: Render, views: Views) -> None:
        self.clicks = 0
        self._views = views
        self._screens = 0  # that were waited for, one by one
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
        step = _Attempt("scrolling", self._tab, self._interceptor, self._views)
        missed = len(self._interceptor.misses)
        self._tab.start_scroll()
        while self._tab.scroll_on():
            pass
        step.finish()
        asked = any(miss.lack == "denied" for miss in self._interceptor.misses[missed:])
        if asked or step.grew:
            scrolls = count(self._scrolls, "scroll")
            return f"it still loads more after {scrolls}: raise fetch.render.scroll"
        return None

    def _has_button(self) -> bool:
        return not self._clicked_out and self._tab.press(self._options.click or "", really=False)

    def _click(self) -> str | None:
        """A pager may go round to its first page, which ends it."""
        if self.clicks >= self._options.clicks:
            clicks = count(self.clicks, "click")
            return f"it still offers more after {clicks}: raise fetch.render.clicks"
        self.clicks += 1
        step = _Attempt("a click", self._tab, self._interceptor, self._views)
        self._tab.press(self._options.click or "")
        gap = step.finish()
        self._scrolled_out = self._options.scroll == 0
        if gap is None and not step.changed and self._has_button():
            # Some buttons stay when all is shown. One that asked, and was given nothing, is such.
            self._clicked_out = True
            return None if step.answered else "its button stays, and a click on it brings nothing"
        self._views.after_click()
        self._clicked_out = self._views.replaced and self._views.marks == self._views.first
        return gap

    def _scroll(self) -> str | None:
        self._scrolls += 1
        step = _Attempt("scrolling", self._tab, self._interceptor, self._views)
        if not self._views.replaced:
            self._tab.start_scroll()
            while not self._views.replaced and self._tab.scroll_on():
                self._views.look()
            step.settle()
        if self._views.replaced:  # rows that were scrolled past too quickly never came
            self._tab.start_scroll(every_screen=True, from_top=not self._screens)
            while self._tab.scroll_on():
                self._screens += 1
                if self._screens > MAX_SCREENS:
                    return f"it is longer than the limit of {MAX_SCREENS:,} screens"
                step.settle()
                self._tab.start_step()
        gap = step.finish()
        self._scrolled_out = not step.grew
        return gap


class _Attempt:
    """One click or scroll, from just before it."""

    def __init__(self, name: str, tab: Tab, interceptor: Interceptor, views: Views) -> None:
        self.grew = self.changed = self.answered = False
        self._name = name
        self._tab = tab
        self._interceptor = interceptor
        self._views = views
        views.look()
        self._before, self._seen = views.marks, len(views.seen)
        self._documents, self._missed = interceptor.documents, len(interceptor.misses)
        self._answers = interceptor.answers

    def settle(self) -> None:
        self._tab.settle()
        if self._interceptor.documents != self._documents:
            raise RenderError(f"{self._name} leads to another page: follow that with fetch.next")
        self._views.look()

    def finish(self) -> str | None:
        self.settle()
        views = self._views
        self.changed = views.marks != self._before
        longer = len(views.marks) > len(self._before)
        self.grew = len(views.seen) > self._seen if views.replaced else longer
        self.answered = self._interceptor.answers > self._answers
        for miss in self._interceptor.misses[self._missed :]:
            # A page may answer a failure with a message, which is no growth to trust.
            if miss.lack == "denied" or (miss.lack == "withheld" and not self.answered):
                return f"after {self._name}, {miss}"
        return None
