"""The policy's answers in the form that a browser takes. What pages share is asked for once."""

import re

from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.render.subrequests import Resource, Subrequest
from pipeline.fetch.sender import RequestOptions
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


class ResourceCache:
    """Serves one crawl."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._workspace = fetcher.policy.workspace
        self._held: dict[str, tuple[float, Answer, dict[str, str]]] = {}  # with when each expires

    def out_of_scope(self, url: str, source: str) -> str | None:
        try:
            self._fetcher.policy.scope.check(url, source)
        except BarredError as barred:
            return str(barred)
        return None

    def get(self, subrequest: Subrequest, url: str, source: str) -> tuple[Answer, Resource]:
        """Raises BarredError or StopError."""
        options, now = self._options(subrequest), self._workspace.clock.now()
        varying = {name: v for name, v in (options.headers or {}).items() if name != "Referer"}
        key = digest_of(url, options.headers is None, varying, options.query)
        expires, answer, headers = self._held.get(key, (now, None, {}))
        if answer and now < expires:
            self._fetcher.policy.admit(url, source)
            return answer, self._supplied(subrequest, answer, headers, None)
        reply = self._fetcher.persist(url, source, options)
        answer = reply.answer
        headers = _passed(reply.headers or {}) if subrequest.kind == "data" else {}
        if answer.settled:
            self._held[key] = (now + _lifetime(subrequest, headers), answer, headers)
        body = None if answer.ok and answer.status == 304 else reply.body
        return answer, self._supplied(subrequest, answer, headers, body)

    def _options(self, subrequest: Subrequest) -> RequestOptions:
        limit = self._workspace.settings.page_max_bytes
        if subrequest.kind != "data":
            return RequestOptions(limit)
        query = subrequest.body if subrequest.method == "POST" else None
        return RequestOptions(limit, headers=subrequest.sent_headers, query=query)

    def _supplied(
        self, subrequest: Subrequest, answer: Answer, headers: dict[str, str], body: bytes | None
    ) -> Resource:
        status = 200 if answer.status == 304 else answer.status or 0
        if answer.location:
            return Resource(302 if answer.ok else status, {"location": answer.location})
        if body is None:
            body = self._workspace.snapshots.get(answer.snapshot or "")
        if subrequest.kind == "document":
            return document(body, answer.content_type)
        kind = {"content-type": answer.content_type} if answer.content_type else {}
        return Resource(status, headers | kind, body)


def document(body: bytes, content_type: str | None) -> Resource:
    """With its encoding named, or the browser would guess another than extraction does."""
    kind = "application/xhtml+xml" if "xhtml" in (content_type or "") else "text/html"
    return Resource(200, {"content-type": f"{kind}; charset={decode(body, content_type)[1]}"}, body)


def _passed(headers: dict[str, str]) -> dict[str, str]:
    """Scripts read such headers as a listing's total."""
    return {name: value for name, value in headers.items() if not _NOT_PASSED.fullmatch(name)}


def _lifetime(subrequest: Subrequest, headers: dict[str, str]) -> float:
    if subrequest.kind in ("script", "style"):
        return float("inf")
    control = headers.get("cache-control", "")
    varies = re.search(r"referer|\*", headers.get("vary", ""), re.I)
    age = None if varies or _UNSHARED.search(control) else _MAX_AGE.search(control)
    return int(age[1]) if age else 0
