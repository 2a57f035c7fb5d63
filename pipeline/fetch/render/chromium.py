"""A browser that has no network, and the event loop that drives it from the crawl's thread."""

import asyncio
import os
from collections.abc import Awaitable
from contextlib import suppress
from importlib.resources import files
from typing import TypeVar

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from pipeline.fetch.render.subrequests import LOCALE
from pipeline.model.errors import SettingsError
from pipeline.model.wording import printable

T = TypeVar("T")

START_SECONDS = 60
_CLOSE_SECONDS = 10
# Whatever is not answered by the policy has nowhere to go: no name resolves, and no address either.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Behind a proxy that does not exist, a failure is no DNS error, which Chromium would look
    # into with queries of its own.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in the headless shell
)
# This list replaces Playwright's. Its last line is work for windows that nobody sees.
_OFF = (
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,BackForwardCache,Translate,"
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,"
    "LensOverlay,AimEnabled,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
)
FLAGS = (*_NO_NETWORK, f"--disable-features={_OFF}", "--disable-gpu")


class Chromium:
    """Starts when the first page needs it, and again after a crash.

    Playwright's driver ends the browser once our pipe to it closes, so a kill leaves neither.
    """

    def __init__(self, program: str, user_agent: str) -> None:
        self.loop = asyncio.new_event_loop()
        self.lost_sandbox = False
        self._program = program
        self._user_agent = user_agent
        self._script = files(__package__).joinpath("page.js").read_text("utf-8")
        self._driver: Playwright | None = None
        self._browser: Browser | None = None

    def wait(self, work: Awaitable[T], seconds: float) -> T:
        return self.loop.run_until_complete(asyncio.wait_for(work, seconds))

    def new_context(self) -> BrowserContext:
        """With no cookie, storage or cache, and the same screen, language and zone everywhere."""
        if self._browser:
            with suppress(Error, TimeoutError):
                return self.wait(self._context(self._browser), START_SECONDS)
            self._stop()
        try:
            self._browser = self.wait(self._launch(), START_SECONDS)
            return self.wait(self._context(self._browser), START_SECONDS)
        except (Error, TimeoutError) as error:
            raise SettingsError(
                f"{self._program} did not start as a browser ({summary(error) or 'it hung'}). "
                "Try it with --headless --dump-dom about:blank, or set CHROMIUM_PATH to another"
            ) from None

    def discard(self, context: BrowserContext) -> None:
        try:
            self.wait(context.close(), _CLOSE_SECONDS)
        except (Error, TimeoutError):
            self._stop()

    def close(self) -> None:
        self._stop()
        if left := asyncio.all_tasks(self.loop):
            for task in left:
                task.cancel()
            with suppress(TimeoutError):
                self.wait(asyncio.gather(*left, return_exceptions=True), _CLOSE_SECONDS)
        self.loop.close()

    async def _launch(self) -> Browser:
        driver = self._driver = await async_playwright().start()
        if os.geteuid() != 0 and not self.lost_sandbox:  # Chromium has none for root
            with suppress(Error):
                return await self._start(driver, sandbox=True)
            self.lost_sandbox = True
        return await self._start(driver, sandbox=False)

    async def _start(self, driver: Playwright, *, sandbox: bool) -> Browser:
        return await driver.chromium.launch(
            executable_path=self._program,
            args=[*FLAGS, f"--user-agent={self._user_agent}"],
            chromium_sandbox=sandbox,
            handle_sigint=False,
        )

    async def _context(self, browser: Browser) -> BrowserContext:
        context = await browser.new_context(
            viewport={"width": 1280, "height": 900},
            locale=LOCALE,
            timezone_id="UTC",
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )
        context.set_default_timeout(0)  # the tab keeps the time, without the policy's waits
        await context.add_init_script(self._script)
        return context

    def _stop(self) -> None:
        driver, self._driver, self._browser = self._driver, None, None
        if driver:
            with suppress(Error, TimeoutError):
                self.wait(driver.stop(), _CLOSE_SECONDS)


def summary(error: Exception) -> str:
    return printable(str(error).partition("\n")[0], 200)
