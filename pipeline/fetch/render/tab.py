"""One page in the browser. While a call waits for it, its requests are answered."""

import asyncio
import base64
from collections import deque
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

from playwright.async_api import Error, Request

from pipeline.fetch.ceilings import Ceilings
from pipeline.fetch.render.chromium import START_SECONDS, Chromium, summary
from pipeline.fetch.render.interception import Interceptor
from pipeline.fetch.render.subrequests import Resource, read_ask
from pipeline.fetch.stops import OverdueError, RenderError, StopError
from pipeline.parse.urls import request_url

T = TypeVar("T")

_AWAITED = ("document", "script", "stylesheet", "xhr", "fetch")
_TICK_SECONDS = 0.25
# A look lasts about 50 ms. Counting them gives a page longer on a machine that is slow.
_CALM_LOOKS = 4
_RESTLESS_LOOKS = 60
# A page that drops a request sooner has changed its mind, and has not run out of patience.
_PATIENCE_SECONDS = 1


class Tab:
    """The policy blocks and belongs to this thread, so it works between turns of the event loop."""

    def __init__(
        self, chromium: Chromium, interceptor: Interceptor, ceilings: Ceilings, seconds: float
    ) -> None:
        self.script_error: str | None = None
        self._chromium = chromium
        self._loop = chromium.loop
        self._interceptor = interceptor
        self._ceilings = ceilings
        self._seconds = seconds
        self._deadline = 0.0
        self._paused: deque[tuple[float, dict[str, Any]]] = deque()
        self._arrival: asyncio.Future[None] = self._loop.create_future()
        self._open: set[Request] = set()
        self._urls: dict[str, str | None] = {}  # by the browser's request id
        self._crashed = False
        self._context = chromium.new_context()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._chromium.discard(self._context)

    def load(self, url: str) -> None:
        try:
            self._chromium.wait(self._attach(), START_SECONDS)
        except (Error, TimeoutError) as error:
            raise RenderError(f"the browser opened no tab: {summary(error)}", "local") from None
        self.start_step()
        self._run(self._page.goto(url, wait_until="commit"))

    def start_step(self) -> None:
        self._deadline = self._interceptor.clock() + self._seconds
        self._interceptor.forget()

    def settle(self) -> None:
        """Until nothing happens, or only what goes on for ever, such as a clock or a poll."""
        calm = restless = 0
        while calm < _CALM_LOOKS and restless < _RESTLESS_LOOKS:
            novel = self._interceptor.novel
            busy = self.is_busy()
            asked = self._interceptor.novel != novel
            calm = 0 if busy or asked else calm + 1
            restless = 0 if asked else restless + 1

    def is_busy(self) -> bool:
        """Watches for a moment."""
        busy = self._run(self._across_pages(self._page.evaluate("__winnow.busy()")))
        return busy is not False or bool(self._paused or self._open)

    def has(self, selector: str) -> bool:
        return bool(self._run(self._across_pages(self._page.locator(f"css={selector}").count())))

    def press(self, selector: str, *, really: bool = True) -> bool:
        """Whether there was a visible, enabled button."""
        found = self._page.locator(f"css={selector}")
        script = "(found, really) => __winnow.press(found, really)"
        return self._run(self._across_pages(found.evaluate_all(script, really))) is not False

    def start_scroll(self, *, every_screen: bool = False, from_top: bool = False) -> None:
        script = "(options) => __winnow.startScroll(...options)"
        self._run(self._across_pages(self._page.evaluate(script, [every_screen, from_top])))

    def scroll_on(self) -> bool:
        """Whether there was a way still to go."""
        return bool(self._run(self._across_pages(self._page.evaluate("__winnow.scrollOn()"))))

    def marks(self) -> list[str]:
        return str(self._run(self._page.evaluate("__winnow.marks()"))).split("\0")

    def snapshot(self, limit: int) -> tuple[str, str]:
        """The DOM, cut just past `limit` characters, and the address that the page now claims."""
        found = self._run(self._page.evaluate(f"__winnow.snapshot({limit})"))
        return str(found["html"]), str(found["location"])

    async def _attach(self) -> None:
        page = self._page = await self._context.new_page()
        page.on("request", self._on_sent)
        page.on("response", lambda response: self._open.discard(response.request))
        page.on("requestfailed", lambda request: self._open.discard(request))
        page.on("pageerror", self._on_script_error)
        page.on("crash", self._on_end)
        page.on("close", self._on_end)
        # Not `page.route`, which lets the hops after a redirect go by.
        self._session = await self._context.new_cdp_session(page)
        self._session.on("Fetch.requestPaused", self._on_request)
        tree = await self._session.send("Page.getFrameTree")
        self._frame = tree["frameTree"]["frame"]["id"]
        await self._session.send("Fetch.enable")

    def _on_sent(self, request: Request) -> None:
        if request.resource_type in _AWAITED and request.url.startswith("http"):
            self._open.add(request)

    def _on_request(self, paused: dict[str, Any]) -> None:
        self._paused.append((self._loop.time(), paused))
        if not self._arrival.done():
            self._arrival.set_result(None)

    def _on_script_error(self, error: Error) -> None:
        self.script_error = self.script_error or summary(error)

    def _on_end(self, page: object) -> None:
        self._crashed = True

    async def _across_pages(self, work: Coroutine[Any, Any, T]) -> T | None:
        """None if the page went to another meanwhile."""
        try:
            return await work
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            return None

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        task = self._loop.create_task(work)
        try:
            while not task.done():
                self._arrival = self._loop.create_future()
                tick = 0 if self._paused else _TICK_SECONDS
                either: list[asyncio.Future[Any]] = [task, self._arrival]
                self._loop.run_until_complete(
                    asyncio.wait(either, timeout=tick, return_when=asyncio.FIRST_COMPLETED)
                )
                self._check()
                if self._paused:
                    self._serve(*self._paused.popleft())
            return task.result()
        except Error as error:
            if "parsing css selector" in error.message or "not a valid selector" in error.message:
                reason = f"fetch.render has a selector that is not CSS: {summary(error)}"
                raise StopError("spec", reason) from None
            raise RenderError(f"the browser failed on it: {summary(error)}", "local") from None
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # or asyncio would print it

    def _check(self) -> None:
        if self._crashed:
            raise RenderError("the browser crashed on it", "local")
        self._ceilings.check_time()
        if self._interceptor.clock() > self._deadline:
            raise OverdueError(f"within {self._seconds:g} s (REQUEST_TIMEOUT_SECONDS)")

    def _serve(self, arrived: float, paused: dict[str, Any]) -> None:
        subrequest, number = read_ask(paused, self._frame), paused["requestId"]
        self._urls[number] = request_url(subrequest.url)
        supplied = self._interceptor.answer(
            subrequest, self._urls.get(paused.get("redirectedRequestId", ""))
        )
        method, message = _command(supplied)
        try:
            sending = self._session.send(method, {"requestId": number} | message)
            with suppress(TimeoutError):  # the page's own deadline has passed then, too
                self._chromium.wait(sending, self._seconds)
        except Error:
            waited = self._loop.time() - arrived
            if supplied and subrequest.kind == "data" and waited > _PATIENCE_SECONDS:
                self._interceptor.abandoned(subrequest)


def _command(supplied: Resource | None) -> tuple[str, dict[str, Any]]:
    if supplied is None:
        return "Fetch.failRequest", {"errorReason": "BlockedByClient"}
    return "Fetch.fulfillRequest", {
        "responseCode": supplied.status,
        "responsePhrase": "-",  # without one, a status that Chromium does not know is refused
        "responseHeaders": [{"name": name, "value": v} for name, v in supplied.headers.items()],
        "body": base64.b64encode(supplied.body).decode(),
    }
