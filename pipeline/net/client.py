"""The one HTTP client: one request a call, with no redirects, cookies or credentials of its own."""

import os
import re
import ssl
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Self

import httpcore
import httpx

from pipeline.model import wording
from pipeline.model.errors import SettingsError
from pipeline.model.record import Record
from pipeline.net.addresses import Resolver
from pipeline.net.egress import Egress
from pipeline.net.errors import NetworkError, fault_of
from pipeline.net.inflate import decoded
from pipeline.net.sockets import Sockets

__all__ = ["Client", "NetworkError", "Response"]

MAX_ERROR_BYTES = 1_000_000
_LOG_IN_FIRST = (407, 511)  # to a proxy, or to the network
_IDLE_SECONDS = 30
_IDLE_CONNECTIONS = 20
_SECONDS = re.compile(r"[0-9]{1,30}(\.[0-9]+)?")


class Response(Record, frozen=True):
    status: int
    headers: dict[str, str]  # names in lower case; values as Latin-1, so they echo byte for byte
    body: bytes  # without its Content-Encoding
    size: int = 0  # of the body, also when that went elsewhere
    sent_at: float = 0  # by `time.monotonic`: when the request had left
    answered_at: float = 0  # and when the head of the answer was here


class Client:
    """Keeps its connections open. For one thread at a time. `root` is the workspace's folder."""

    def __init__(self, resolver: Resolver | None = None, root: Path | None = None) -> None:
        self._egress = Egress(root)
        self.resolver = resolver or Resolver()
        self._sockets = Sockets(self.resolver)
        self._routes: dict[tuple[str, bytes], _Transport] = {}
        self._transports: dict[tuple[bool, str | None], _Transport] = {}

    def read(
        self,
        url: str,
        headers: Mapping[str, str],
        timeout: float,
        limit: int,
        *,
        cut: bool = False,
        write: Callable[[bytes], object] | None = None,
        query: bytes | None = None,
    ) -> Response:
        """GET, or POST of a `query`. `timeout` covers the exchange, and `limit` the decoded body.

        A longer body is an error, unless it may be `cut`. With `write`, the body of a 2xx goes
        there piece by piece. The body of any other status is only kept as far as it is readable.
        """
        method = "GET" if query is None else "POST"
        with self._exchange(method, url, headers, query, timeout) as (head, chunks):
            if not 200 <= head.status < 300:
                return _with_body(head, _salvage(chunks))
            if not cut and _declared_length(head) > limit:
                raise _too_large(limit)
            pieces: list[bytes] = []
            size = _pour(chunks, write or pieces.append, limit)
            if size > limit and not cut:
                raise _too_large(limit)
            return _with_body(head, b"".join(pieces), min(size, limit))

    def post(self, url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> Response:
        """The status is the answer here, so its body is only kept as far as it is readable."""
        with self._exchange("POST", url, headers, body, timeout) as (head, chunks):
            return _with_body(head, _salvage(chunks))

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _exchange(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None, timeout: float
    ) -> Iterator[tuple[Response, Iterable[bytes]]]:
        request = _request(method, url, headers, body)
        transport = self._route(request.url)
        self._sockets.deadline = time.monotonic() + timeout
        try:
            # The transport alone: httpx.Client would add cookies, Basic auth and redirect parsing.
            with closing(transport.handle_request(request)) as answer:
                sent_at = self._sockets.written_at
                head = Response(
                    answer.status_code, _headers(answer), b"", 0, sent_at, time.monotonic()
                )
                _check_sender(head, relayed=transport.proxied and request.url.scheme == "http")
                yield head, _body(answer, head.headers.get("content-encoding", ""))
        except (httpx.TransportError, NetworkError) as error:
            found = error if isinstance(error, NetworkError) else _translate(error, timeout)
            unreached = found.fault == "connect" or isinstance(error, httpx.ConnectTimeout)
            if transport.proxied and unreached:
                found = NetworkError(f"by way of the proxy, {found}", "local")
            raise found from None

    def _route(self, url: httpx.URL) -> "_Transport":
        origin = (url.scheme, url.netloc)
        if origin not in self._routes:
            proxy = self._egress.proxy_for(url.scheme, url.raw_host.decode(), url.netloc.decode())
            kind = (url.scheme == "https", proxy)
            if kind not in self._transports:
                self._transports[kind] = _Transport(self._sockets, self._egress, *kind)
            self._routes[origin] = self._transports[kind]
        return self._routes[origin]


class _Transport(httpx.HTTPTransport):
    """httpx has no parameter for the sockets, and would load certificates even for plain http."""

    def __init__(self, sockets: Sockets, egress: Egress, secure: bool, proxy: str | None) -> None:
        self.proxied = proxy is not None
        self._pool = httpcore.ConnectionPool(
            ssl_context=egress.tls() if secure else None,
            proxy=_proxy(proxy, egress) if proxy else None,
            max_connections=None,
            max_keepalive_connections=_IDLE_CONNECTIONS,
            keepalive_expiry=_IDLE_SECONDS,
            network_backend=sockets,
        )


def _check_sender(head: Response, *, relayed: bool) -> None:
    """A proxy's own answer says nothing of the site, least of all that it has no robots.txt."""
    own_error = "x-squid-error" in head.headers or "error=" in head.headers.get("proxy-status", "")
    if head.status in _LOG_IN_FIRST or (relayed and own_error and head.status >= 400):
        raise NetworkError(f"a proxy answered HTTP {head.status} in the site's place", "local")


def _proxy(written: str, egress: Egress) -> httpcore.Proxy:
    with suppress(httpx.InvalidURL, ValueError):
        proxy = httpx.Proxy(written if "://" in written else f"http://{written}")
        if proxy.url.scheme in ("http", "https"):
            tls = egress.tls() if proxy.url.scheme == "https" else None
            return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=tls)
    raise SettingsError("HTTP_PROXY, HTTPS_PROXY and ALL_PROXY take an http:// or https:// URL")


def _request(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None
) -> httpx.Request:
    try:
        raw = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
        request = httpx.Request(method, url, headers=raw, content=body)
    except (httpx.InvalidURL, UnicodeError):
        raise NetworkError("the URL or a header cannot be sent", "unusable") from None
    if request.url.scheme not in ("http", "https") or not 0 <= (request.url.port or 0) < 1 << 16:
        raise NetworkError("the URL or a header cannot be sent", "unusable")
    return request


def _headers(answer: httpx.Response) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in answer.headers.raw:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        if name in headers and name in ("link", "content-encoding"):
            headers[name] += f", {value}"
        elif name == "content-type" and name in headers:
            headers[name] = _later_type(headers[name], value)
        else:
            headers.setdefault(name, value)
    return headers


def _later_type(first: str, last: str) -> str:
    """As in a browser, the last one counts, with the charset of an earlier one of its type."""
    kind, _, parameters = last.lower().partition(";")
    adds_nothing = first.lower().startswith(kind.strip()) and "charset" not in parameters
    return first if adds_nothing or "/" not in kind else last


def _body(answer: httpx.Response, encoding: str) -> Iterator[bytes]:
    assert isinstance(answer.stream, httpx.SyncByteStream)
    yield from decoded(answer.stream, encoding) if encoding else answer.stream


def _with_body(head: Response, body: bytes, size: int | None = None) -> Response:
    size = len(body) if size is None else size
    return Response(head.status, head.headers, body, size, head.sent_at, head.answered_at)


def _declared_length(head: Response) -> int:
    length = head.headers.get("content-length", "")
    return int(length) if length.isdecimal() and "content-encoding" not in head.headers else 0


def _pour(chunks: Iterable[bytes], write: Callable[[bytes], object], limit: int) -> int:
    """Writes at most `limit` bytes. The size returned is over the limit if there were more."""
    size = 0
    for chunk in chunks:
        write(chunk[: limit - size])
        size += len(chunk)
        if size > limit:
            break
    return size


def _salvage(chunks: Iterable[bytes]) -> bytes:
    pieces: list[bytes] = []
    with suppress(NetworkError, httpx.TransportError):
        _pour(chunks, pieces.append, MAX_ERROR_BYTES)
    return b"".join(pieces)


def _too_large(limit: int) -> NetworkError:
    return NetworkError(f"the body is larger than {wording.size(limit)}", "size")


def _translate(error: httpx.TransportError, timeout: float) -> NetworkError:
    """Fixed words: the library's own may quote the request, or whatever the server sent."""
    if isinstance(error, httpx.TimeoutException):
        return NetworkError(f"timed out: no whole answer within {timeout:g} s", "timeout")
    if isinstance(error, httpx.ProxyError):
        return NetworkError("the proxy did not connect us", "local")
    if isinstance(error, httpx.LocalProtocolError):
        return NetworkError("the URL or a header cannot be sent", "unusable")
    if not isinstance(error, httpx.ConnectError):
        return NetworkError("the connection closed before a whole HTTP answer came")
    cause = next((a for a in getattr(error.__cause__, "args", ()) if isinstance(a, OSError)), None)
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = f"the TLS certificate is not valid: {cause.verify_message}"
        return NetworkError(why, "certificate")
    if isinstance(cause, ssl.SSLError):
        return NetworkError("no connection: the TLS handshake failed", "connect")
    why = f": {os.strerror(cause.errno).lower()}" if cause and cause.errno else ""
    return NetworkError(f"no connection{why}", fault_of(cause))


def retry_after(value: str | None, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, or None if it is absent or unreadable."""
    if not value:
        return None
    if _SECONDS.fullmatch(value.strip()):
        return float(value)
    moment = http_date(value)
    return None if moment is None else max(moment - now, 0.0)


def http_date(value: str) -> float | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
