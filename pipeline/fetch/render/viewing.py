"""Taking a page from its HTML to its whole content."""

from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.fetch.render.interception import Interceptor, Miss
from pipeline.fetch.render.more import More
from pipeline.fetch.render.tab import Tab
from pipeline.fetch.render.views import Views
from pipeline.fetch.stops import OverdueError, RenderError
from pipeline.model import wording
from pipeline.model.addresses import route_in, without_fragment
from pipeline.model.record import Record
from pipeline.model.spec import Render
from pipeline.parse.markup.views import joined_views
from pipeline.parse.urls import request_url


class View(Record, frozen=True):
    body: bytes
    address: str
    gap: str | None
    misses: list[Miss]
    clicked: bool


class Viewing:
    def __init__(self, tab: Tab, interceptor: Interceptor, options: Render, limit: int) -> None:
        self._tab = tab
        self._interceptor = interceptor
        self._options = options
        self._limit = limit

    def view(self) -> View:
        """Raises RenderError or StopError."""
        with self._explaining("its scripts did not come to rest"):
            self._tab.load(self._interceptor.address)
            self._tab.settle()
            self._await_content()
            self._tab.start_step()
            if not (self._options.click or self._options.scroll):
                return View(*self._snapshot([]), None, list(self._interceptor.misses), False)
            views = Views(self._tab, self._limit)
            more = More(self._tab, self._interceptor, self._options, views)
            gap = more.load()
            self._tab.start_step()
            body, address = self._snapshot(views.earlier)
            misses = list(self._interceptor.misses)
            return View(body, address, gap or more.probe(), misses, more.clicks > 0)

    def _await_content(self) -> None:
        selector = self._options.wait_for
        if selector is None:
            for miss in self._interceptor.misses:
                if miss.lack in ("gone", "denied"):
                    advice = "If it is whole without, set fetch.render.wait_for to prove that"
                    raise RenderError(f"{miss}. {advice}", miss.cause)
        elif not self._tab.has(selector):
            with self._explaining(f"fetch.render.wait_for, {selector}, did not appear"):
                while not self._tab.has(selector):
                    self._tab.is_busy()
            self._tab.start_step()
            self._tab.settle()

    def _snapshot(self, earlier: list[str]) -> tuple[bytes, str]:
        html, location = self._tab.snapshot(self._limit)
        body = joined_views([*earlier, html])
        if len(body) > self._limit:
            raise RenderError(f"rendered, it is over {wording.size(self._limit)} (PAGE_MAX_BYTES)")
        # Links are relative to the path that a script has put in the address bar.
        address, shown = self._interceptor.address, request_url(location)
        moved = shown and shown.partition("?")[0] != without_fragment(address).partition("?")[0]
        return body, shown + route_in(address) if shown and moved else address

    @contextmanager
    def _explaining(self, what: str) -> Iterator[None]:
        try:
            yield
        except OverdueError as overdue:
            clues = [f"{what} {overdue}", *map(str, telling(self._interceptor.misses))]
            if self._tab.script_error:
                clues.append(f"a script failed: {self._tab.script_error}")
            raise RenderError("; ".join(clues)) from None


def telling(misses: list[Miss]) -> list[Miss]:
    """A few with different reasons, and those on the spec's own hosts first."""
    distinct = {miss.why: miss for miss in misses}
    return sorted(distinct.values(), key=lambda miss: miss.lack == "foreign")[:3]
