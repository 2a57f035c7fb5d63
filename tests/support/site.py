"""A real web server on loopback whose pages a test sets, and which remembers each request."""

import hashlib
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HTML = "text/html; charset=utf-8"


@dataclass
class Reply:
    """An answer. A 200 gets an ETag and honours If-None-Match, unless `etag` is off."""

    body: str | bytes = ""
    status: int = 200
    type: str | None = HTML
    headers: dict = field(default_factory=dict)
    etag: bool = True


@dataclass
class Hit:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float
    status: int | None = None


class Site:
    """`site["/path?query"]` is a text, a Reply, a list of those (one a request; the last stays),
    or a function of the request handler that returns one, or None once it has answered by itself.
    Every other path is a 404.
    """

    def __init__(self, address="127.0.0.1", tls=None, poll=0.01):
        """`close` takes up to `poll` seconds, and the server wakes that often."""
        self.routes = {}
        self.hits = []
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"{address}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(poll,), daemon=True).start()

    def __setitem__(self, path, answer):
        self.routes[path] = answer

    def __delitem__(self, path):
        del self.routes[path]

    def url(self, path="/"):
        return f"{self._scheme}://{self.host}{path}"

    @property
    def page_hits(self):
        return [hit for hit in self.hits if hit.path != "/robots.txt"]

    @property
    def paths(self):
        """The paths asked for, in order, without robots.txt."""
        return [hit.path for hit in self.page_hits]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up and get killed on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.hit = Hit(self.command, self.path, self.headers, body, time.monotonic())
        site.hits.append(self.hit)
        answer = site.routes.get(self.path, Reply("Not found", 404))
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(self)
        if answer is None:
            self.close_connection = True
        else:
            self._send(answer if isinstance(answer, Reply) else Reply(answer))

    do_POST = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status, headers = reply.status, {"Content-Type": reply.type} if reply.type else {}
        if status == 200 and reply.etag:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                status, body, headers = 304, b"", {"ETag": headers["ETag"]}
        if status != 304:
            headers["Content-Length"] = str(len(body))
        self.hit.status = status
        self.send_response(status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
