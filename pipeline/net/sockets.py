"""Sockets that share one deadline. A timeout for each read would let a server drip for ever."""

import re
import ssl
import time
from collections.abc import Iterable
from typing import Any

import httpcore

from pipeline.net.addresses import Resolver

_WRITE_BYTES = 16384
_MAX_HEAD_BYTES = 100 * 1024  # as in httpcore, which refuses a longer one
_HEAD_END = re.compile(rb"\n\r?\n")
_SPACED_NAME = re.compile(rb"(?<=\n)([\w.-]++)[ \t]++:")


class Sockets(httpcore.NetworkBackend):
    def __init__(self, resolver: Resolver) -> None:
        self.deadline = 0.0
        self.written_at = 0.0
        self._resolver = resolver

    def remaining(self) -> float:
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise httpcore.ReadTimeout
        return seconds

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        *others, last = self._resolver.addresses(host, self.remaining())
        for address in others:
            try:  # a share of the time, so that a dead IPv6 route leaves some for IPv4
                return self._connect(address, port, self.remaining() / (len(others) + 1))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return self._connect(last, port, self.remaining())

    def _connect(self, address: str, port: int, timeout: float) -> httpcore.NetworkStream:
        return _Stream(httpcore.SyncBackend().connect_tcp(address, port, timeout), self)


class _Stream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, sockets: Sockets) -> None:
        self._stream = stream
        self._sockets = sockets
        self._awaits_head = False

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = self._stream.read(max_bytes, self._sockets.remaining())
        is_head, self._awaits_head = self._awaits_head and data.startswith(b"HTTP/"), False
        return self._mended_head(data, max_bytes) if is_head else data

    def _mended_head(self, data: bytes, max_bytes: int) -> bytes:
        """Browsers read a header written `X-Foo : 1`, for which h11 refuses the whole answer."""
        while not (end := _HEAD_END.search(data)):
            if len(data) > _MAX_HEAD_BYTES:
                return data
            if not (more := self._stream.read(max_bytes, self._sockets.remaining())):
                return data
            data += more
        return _SPACED_NAME.sub(rb"\1:", data[: end.start()]) + data[end.start() :]

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._awaits_head = True
        for start in range(0, len(buffer), _WRITE_BYTES):
            self._stream.write(buffer[start : start + _WRITE_BYTES], self._sockets.remaining())
            self._sockets.written_at = time.monotonic()

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        try:
            secured = self._stream.start_tls(
                ssl_context, server_hostname, self._sockets.remaining()
            )
        except httpcore.TimeoutException:
            self.close()
            raise
        return _Stream(secured, self._sockets)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
