"""What a response means."""

import codecs
import hashlib
import re

from msgspec.structs import replace

from pipeline.fetch.scope import has_credentials
from pipeline.model.addresses import post_fragment
from pipeline.model.crawl import Cause
from pipeline.net.client import Response, http_date, retry_after
from pipeline.parse.urls import resolve, sendable
from pipeline.store.crawl.fetches import Answer

REFUSALS = (401, 403)
_REDIRECTS = (301, 302, 303, 307, 308)
_KEEPING_BODY = (307, 308)  # after the others, a POST goes on as a GET
_PAUSE_AFTER_429 = 1.0


def validators(copy: Answer) -> dict[str, str]:
    pairs = {"If-None-Match": copy.etag, "If-Modified-Since": copy.last_modified}
    return {name: value for name, value in pairs.items() if value}


def interpret(
    url: str, response: Response, decision: str, now: str, before: Answer | None, asked_if: bool
) -> Answer:
    """`before` is the URL's last settled answer, and `asked_if` whether its validators went out."""
    status, header = response.status, response.headers.get
    if status == 304 and before and asked_if:
        return replace(
            before,
            robots_decision=decision,
            status=status,
            bytes=0,
            etag=header("etag") or before.etag,
            last_modified=header("last-modified") or before.last_modified,
            link=header("link") or before.link,
        )
    snapshot = hashlib.sha256(response.body).hexdigest()
    if status in _REDIRECTS:
        location = _location(url, header("location"))
        if location and status in _KEEPING_BODY:
            location += post_fragment(url)
        error = None if location else f"HTTP {status} to no address that we can request"
        return Answer(decision, status, error, response.size, snapshot, location=location)
    if not 200 <= status < 300:
        error = "HTTP 304 to a request that was not conditional" if status == 304 else None
        return Answer(decision, status, error, response.size, snapshot, header("content-type"))
    if status == 206 and not _is_whole(header("content-range")):
        error = "HTTP 206, a part of the page, though all of it was asked for"
        return Answer(decision, status, error, response.size, snapshot, header("content-type"))
    same = before is not None and before.ok and before.snapshot == snapshot
    return Answer(
        decision,
        status,
        bytes=response.size,
        snapshot=snapshot,
        content_type=header("content-type"),
        first_seen=before.first_seen if before and same else now,
        etag=header("etag"),
        last_modified=header("last-modified"),
        link=header("link"),
    )


def _is_whole(content_range: str | None) -> bool:
    found = re.fullmatch(r"bytes 0-([0-9]{1,18})/([0-9]{1,18})", (content_range or "").strip())
    return found is not None and int(found[1]) + 1 == int(found[2])


def pause_asked(response: Response, now: float) -> float:
    """A date counts from the server's own clock, or from ours if that gives longer."""
    if response.status < 300:
        return 0
    theirs = http_date(response.headers.get("date", "")) or now
    asked = retry_after(response.headers.get("retry-after"), min(now, theirs))
    if asked is None:
        return _PAUSE_AFTER_429 if response.status == 429 else 0
    return asked


def is_transient(status: int | None) -> bool:
    return status is not None and (status in (408, 429) or (status >= 500 and status != 501))


def cause_of(status: int | None) -> Cause:
    if status in (*REFUSALS, 429, 451):
        return "refused"
    return "spec" if status and 400 <= status < 500 and status != 408 else "down"


def text_of_header(value: str) -> str:
    """A URL in a header, which servers send as UTF-8 although they should not."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:
        return "".join(c if c.isascii() else f"%{ord(c):02X}" for c in value)


def _location(url: str, header: str | None) -> str | None:
    location = sendable(resolve(url, text_of_header(header))) if header else None
    return None if location is None or has_credentials(location) else location


def without_bom(body: bytes) -> bytes:
    """A body that starts with a byte-order mark as plain UTF-8, and any other as it is."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace").encode()
    return body.removeprefix(codecs.BOM_UTF8)
