"""Answering what one page asks for, and keeping account of what it did not get."""

import base64
import re
import time
from typing import Literal

from pipeline.fetch.answers import cause_of, is_transient
from pipeline.fetch.render.resource_cache import ResourceCache
from pipeline.fetch.render.subrequests import Resource, Subrequest, objection
from pipeline.fetch.scope import without_credentials
from pipeline.fetch.stops import BarredError, RenderError
from pipeline.model.crawl import Cause
from pipeline.model.record import Record
from pipeline.model.spec import Render
from pipeline.model.wording import printable
from pipeline.parse.urls import request_url
from pipeline.store.crawl.fetches import MAX_REDIRECTS, Answer

MAX_PAGE_REQUESTS = 1000
_POLL_SECONDS = 1
_BUSTER = re.compile(r"(?<=[?=])(?:0\.\d{10,}|(\d{13}))(?=&|$)")
# A picture that failed would make a page swap its address for a placeholder's.
_PIXEL = Resource(
    200,
    {"content-type": "image/gif"},
    base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
)

Lack = Literal[
    "foreign",  # on a host that the spec does not name
    "withheld",  # by robots.txt, or because it may write
    "gone",
    "denied",  # another 4xx, or too late for the page
    "failed",  # the only one that no page is built to do without
]


class Miss(Record, frozen=True):
    """A script or data that the page did not get."""

    lack: Lack
    url: str
    why: str
    cause: Cause = "spec"

    def __str__(self) -> str:
        return f"it did not get {printable(without_credentials(self.url), 200)} ({self.why})"


class Interceptor:
    """Serves one page. `shell` is its HTML, which the policy has fetched already."""

    def __init__(
        self, resources: ResourceCache, options: Render, address: str, shell: Resource
    ) -> None:
        self.address = address
        self.misses: list[Miss] = []
        self.novel = 0  # how many distinct requests there were
        self.answers = 0  # and how often the site gave data, or said that there is none
        self.documents = 0
        self.closed = False  # nothing more is sent
        self._resources = resources
        self._options = options
        self._shell = shell
        self._waited = 0.0
        self._requests = 0
        self._recent: dict[tuple[str, str, bytes | None], tuple[float, Resource | None]] = {}

    def clock(self) -> float:
        """Seconds that stand still while the policy is at work."""
        return time.monotonic() - self._waited

    def forget(self) -> None:
        """From now on, a request that was made before is a new one and no poll."""
        self._recent.clear()

    def answer(self, subrequest: Subrequest, source: str | None) -> Resource | None:
        """None is a network error. `source` is the URL that redirected here, if one did."""
        url = request_url(subrequest.url)
        if url is None or subrequest.kind == "unwanted":
            return None
        if subrequest.kind == "preflight":
            return _shared(subrequest, Resource(204, {}))
        if subrequest.kind == "image":
            return _shared(subrequest, _PIXEL)
        started = time.monotonic()
        try:
            if subrequest.kind == "document":
                return self._navigate(subrequest, url)
            supplied = self._unless_polled(subrequest, url, source or self.address)
            return supplied and _shared(subrequest, supplied)
        finally:
            self._waited += time.monotonic() - started

    def abandoned(self, subrequest: Subrequest) -> None:
        self._miss(subrequest, "denied", "the page stopped waiting for it")

    def _navigate(self, subrequest: Subrequest, url: str) -> Resource:
        self.documents += 1
        self.novel += 1
        self.misses.clear()
        self.forget()
        if self.documents == 1:
            return self._shell
        leaves = f"its scripts lead to {printable(without_credentials(url), 200)}"
        if self.closed:
            raise RenderError(f"{leaves} when it is scrolled")
        if subrequest.method != "GET":
            raise RenderError(f"{leaves} by posting a form, which we never do")
        if self.documents > MAX_REDIRECTS + 1:
            raise RenderError(
                f"{leaves}, in a loop or after over {MAX_REDIRECTS} pages", "unusable"
            )
        try:
            answer, supplied = self._resources.get(subrequest, url, self.address)
        except BarredError as barred:
            raise RenderError(f"{leaves}, and {barred}", barred.cause, barred.outcome) from None
        if not (answer.ok or answer.location):
            reason, cause = f"{leaves}: {_trouble(answer)}", cause_of(answer.status)
            raise RenderError(reason, cause, "gone" if answer.gone else "failed")
        if answer.ok and "html" not in (answer.content_type or "html").lower():
            raise RenderError(f"{leaves}, which is no HTML page")
        self.address = url
        return supplied

    def _unless_polled(self, subrequest: Subrequest, url: str, source: str) -> Resource | None:
        """A page that polls faster than the host's pace would never be done with."""
        key, now = (subrequest.method, _without_cache_buster(url), subrequest.body), self.clock()
        if key not in self._recent:
            self.novel += subrequest.kind != "style"
        elif now - self._recent[key][0] < _POLL_SECONDS:
            return self._recent[key][1]
        supplied = self._request(subrequest, url, source)
        self._recent[key] = (now, supplied)
        return supplied

    def _request(self, subrequest: Subrequest, url: str, source: str) -> Resource | None:
        self._requests += 1
        if self._requests > MAX_PAGE_REQUESTS:
            raise RenderError(f"it makes more than {MAX_PAGE_REQUESTS:,} requests")
        if why := self._resources.out_of_scope(url, source):
            self._miss(subrequest, "foreign", why)
        elif why := objection(subrequest, url, self._options.post):
            self._miss(subrequest, "withheld", why)
        elif self.closed:
            self._miss(subrequest, "denied", "it was not sent")
        else:
            return self._send(subrequest, url, source)
        return None

    def _send(self, subrequest: Subrequest, url: str, source: str) -> Resource | None:
        try:
            answer, supplied = self._resources.get(subrequest, url, source)
        except BarredError as barred:
            lack: Lack = "failed" if barred.outcome == "failed" else "withheld"
            self._miss(subrequest, lack, str(barred), barred.cause)
            return None
        self.answers += subrequest.kind == "data" and (answer.ok or answer.gone)
        if not (answer.ok or answer.location):
            self._miss(subrequest, _lack_of(answer), _trouble(answer), cause_of(answer.status))
        return None if answer.error else supplied

    def _miss(self, subrequest: Subrequest, lack: Lack, why: str, cause: Cause = "spec") -> None:
        if subrequest.kind == "style":
            return
        miss = Miss(lack, subrequest.url, why, cause)
        if lack == "failed":
            raise RenderError(str(miss), cause)
        self.misses.append(miss)


def _lack_of(answer: Answer) -> Lack:
    if answer.gone:
        return "gone"
    denied = 400 <= (answer.status or 0) < 500 and not is_transient(answer.status)
    return "denied" if denied else "failed"


def _without_cache_buster(url: str) -> str:
    """Without `Math.random()` and `Date.now()`. An earlier time may be a cursor, and stays."""
    recent = (time.time() - 60) * 1000
    return _BUSTER.sub(lambda m: m[0] if m[1] and not 0 < int(m[1]) - recent < 1e5 else "", url)


def _trouble(answer: Answer) -> str:
    return answer.error or f"HTTP {answer.status}"


def _shared(subrequest: Subrequest, supplied: Resource) -> Resource:
    """The policy decided who may be asked, and with no credentials CORS has nothing to guard."""
    if "origin" not in subrequest.headers:
        return supplied
    granted = {
        "access-control-allow-origin": subrequest.headers["origin"],
        "access-control-allow-credentials": "true",
        "access-control-allow-methods": subrequest.headers.get("access-control-request-method", ""),
        "access-control-allow-headers": subrequest.headers.get(
            "access-control-request-headers", ""
        ),
        "access-control-expose-headers": ", ".join(supplied.headers),
    }
    return Resource(supplied.status, supplied.headers | granted, supplied.body)
