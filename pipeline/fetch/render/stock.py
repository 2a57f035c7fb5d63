"""The gate's answers in the form that a browser takes. What pages share is asked for once."""

import re

from pipeline.fetch.courier import Order
from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.render.asks import Ask, Supplied
from pipeline.fetch.stops import BarredError
from pipeline.model.record import digest_of
from pipeline.parse.encoding import decode
from pipeline.store.crawl.fetches import Answer

_MAX_AGE = re.compile(r"(?<![\w-])max-age=(\d{1,10})", re.I)
_UNSHARED = re.compile(r"no-store|no-cache", re.I)
_NOT_PASSED = re.compile(
    r"set-cookie2?|content-(?:length|encoding)|transfer-encoding|connection|location"
    r"|access-control-.*|.*[^\w-].*"
)


class Stock:
    """Serves one crawl."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._workspace = fetcher.gate.workspace
        self._held: dict[str, tuple[float, Answer, dict[str, str]]] = {}  # with when each expires

    def out_of_scope(self, url: str, source: str) -> str | None:
        try:
            self._fetcher.gate.scope.check(url, source)
        except BarredError as barred:
            return str(barred)
        return None

    def get(self, ask: Ask, url: str, source: str) -> tuple[Answer, Supplied]:
        """Raises BarredError or StopError."""
        order, now = self._order(ask), self._workspace.clock.now()
        varying = {name: v for name, v in (order.headers or {}).items() if name != "Referer"}
        key = digest_of(url, order.headers is None, varying, order.query)
        expires, answer, headers = self._held.get(key, (now, None, {}))
        if answer and now < expires:
            self._fetcher.gate.admit(url, source)
            return answer, self._supplied(ask, answer, headers, None)
        reply = self._fetcher.persist(url, source, order)
        answer = reply.answer
        headers = _passed(reply.headers or {}) if ask.kind == "data" else {}
        if answer.settled:
            self._held[key] = (now + _lifetime(ask, headers), answer, headers)
        body = None if answer.ok and answer.status == 304 else reply.body
        return answer, self._supplied(ask, answer, headers, body)

    def _order(self, ask: Ask) -> Order:
        limit = self._workspace.settings.page_max_bytes
        if ask.kind != "data":
            return Order(limit)
        query = ask.body if ask.method == "POST" else None
        return Order(limit, headers=ask.sent_headers, query=query)

    def _supplied(
        self, ask: Ask, answer: Answer, headers: dict[str, str], body: bytes | None
    ) -> Supplied:
        status = 200 if answer.status == 304 else answer.status or 0
        if answer.location:
            return Supplied(status, {"location": answer.location})
        if body is None:
            body = self._workspace.snapshots.get(answer.snapshot or "")
        if ask.kind == "document":
            return document(body, answer.content_type)
        kind = {"content-type": answer.content_type} if answer.content_type else {}
        return Supplied(status, headers | kind, body)


def document(body: bytes, content_type: str | None) -> Supplied:
    """With its encoding named, or the browser would guess another than extraction does."""
    kind = "application/xhtml+xml" if "xhtml" in (content_type or "") else "text/html"
    return Supplied(200, {"content-type": f"{kind}; charset={decode(body, content_type)[1]}"}, body)


def _passed(headers: dict[str, str]) -> dict[str, str]:
    """Scripts read such headers as a listing's total."""
    return {name: value for name, value in headers.items() if not _NOT_PASSED.fullmatch(name)}


def _lifetime(ask: Ask, headers: dict[str, str]) -> float:
    if ask.kind in ("script", "style"):
        return float("inf")
    control = headers.get("cache-control", "")
    varies = re.search(r"referer|\*", headers.get("vary", ""), re.I)
    age = None if varies or _UNSHARED.search(control) else _MAX_AGE.search(control)
    return int(age[1]) if age else 0
