"""What a page asks for, and which of that may be sent."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pipeline.fetch.scope import split
from pipeline.model.record import Record

MAX_QUERY_BYTES = 1_000_000
LOCALE = "en-US"

Kind = Literal["document", "script", "style", "data", "preflight", "image", "unwanted"]

_KINDS: dict[str, Kind] = {
    "Document": "document",
    "Script": "script",
    "Stylesheet": "style",
    "XHR": "data",
    "Fetch": "data",
    "Image": "image",
}
# Who we are and how a body travels is the policy's to say, and we never log in.
_NOT_SENT = re.compile(
    r"cookie2?|authorization|user-agent|accept-encoding|host|connection|content-length"
    r"|transfer-encoding|range|(?:if|sec|proxy|x-forwarded)-.*|x-(?:http-)?method(?:-override)?"
)
_GRAPHQL_TEXT = re.compile(r'"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*+"|#[^\n]*')
_GRAPHQL_QUERY = re.compile(r"\s*(?:\{\s*[A-Za-z_.]|(?:query|fragment)\b[^{]*\{)")
_GRAPHQL_WRITE = re.compile(r"\}[\s,]*(?:mutation|subscription)\b")


class Subrequest(Record, frozen=True):
    kind: Kind
    method: str
    url: str
    headers: dict[str, str]  # names in lower case
    body: bytes | None  # None if it cannot be sent: a stream, a file, or over the limit

    @property
    def sent_headers(self) -> dict[str, str]:
        return {
            name.title(): value
            for name, value in self.headers.items()
            if not _NOT_SENT.fullmatch(name)
        }


class Resource(Record, frozen=True):
    """What the browser gets for an ask."""

    status: int
    headers: dict[str, str]
    body: bytes = b""


def read_ask(paused: dict[str, Any], main_frame: str) -> Subrequest:
    """From the DevTools event `Fetch.requestPaused`."""
    request = paused["request"]
    headers = {name.lower(): value for name, value in request["headers"].items()}
    if headers.get("accept-language", "").startswith(LOCALE):  # the page was asked for without
        del headers["accept-language"]
    kind = _KINDS.get(paused["resourceType"], "unwanted")
    # A download comes as a document that has no `networkId`.
    aside = kind == "document" and (paused["frameId"] != main_frame or "networkId" not in paused)
    if request["method"] == "OPTIONS" and "access-control-request-method" in headers:
        kind = "preflight"
    elif aside or "sec-purpose" in headers or headers.get("accept") == "text/event-stream":
        kind = "unwanted"
    return Subrequest(kind, request["method"], request["url"], headers, _body(request))


def objection(subrequest: Subrequest, url: str, readable: Sequence[str]) -> str | None:
    """Why a data request is not sent. `readable` is `fetch.render.post`."""
    if subrequest.method in ("GET", "HEAD"):
        return None
    if subrequest.method != "POST":
        return f"a {subrequest.method} would change something on the site"
    if subrequest.body is None:
        return f"its body is a file, a stream, or over {MAX_QUERY_BYTES:,} bytes"
    operations = _graphql(subrequest.body)
    if any(_GRAPHQL_WRITE.search("}" + operation) for operation in operations):
        return "a GraphQL mutation would change something on the site"
    if operations and all(map(_GRAPHQL_QUERY.match, operations)):
        return None
    if split(url).target.startswith(tuple(readable)):
        return None
    return "it is a POST: if that only reads, add its path to fetch.render.post"


def _body(request: dict[str, Any]) -> bytes | None:
    parts = [entry.get("bytes") for entry in request.get("postDataEntries", ())]
    if None in parts or (request.get("hasPostData") and not parts):
        return None
    body = b"".join(map(base64.b64decode, parts))
    return body if len(body) <= MAX_QUERY_BYTES else None


def _graphql(body: bytes) -> list[str]:
    """The `query` of each entry in a JSON body, without strings and comments."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return []
    batch = value if isinstance(value, list) else [value]
    texts = (entry.get("query") if isinstance(entry, dict) else None for entry in batch)
    return [_GRAPHQL_TEXT.sub(" ", text) if isinstance(text, str) else "" for text in texts]
