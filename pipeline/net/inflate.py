"""Decompression in small pieces, so that the reader can stop a bomb, and to the very end."""

import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from pipeline.net.errors import NetworkError

GZIP_MAGIC = b"\x1f\x8b"
MAX_ENCODINGS = 3
_PIECE = 1 << 18
_PLAIN_BYTES = 512
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NEVER_ASKED_FOR = ("br", "zstd", "compress")


def decoded(chunks: Iterable[bytes], content_encoding: str) -> Iterable[bytes]:
    """A body without its Content-Encoding. As in a browser, a name like `utf-8` means none."""
    names = [name.strip() for name in content_encoding.lower().split(",")]
    if len(names) > MAX_ENCODINGS or any(name in _NEVER_ASKED_FOR for name in names):
        raise NetworkError("the body has a Content-Encoding that we did not ask for", "unusable")
    for name in names:
        if name in ("gzip", "x-gzip", "deflate"):
            chunks = _unless_plain(chunks)
    return chunks


def _unless_plain(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A cache or a proxy may unpack a body and leave its header."""
    source = iter(chunks)
    head = _head(b"", source, _PLAIN_BYTES)
    whole = chain([head], source)
    yield from whole if _is_plain(head) else inflated(whole)


def _is_plain(head: bytes) -> bool:
    """Compressed bytes are as good as random, so some of these would be control characters."""
    if head.startswith(GZIP_MAGIC) or _CONTROL.search(head[:_PLAIN_BYTES]):
        return False
    stream = zlib.decompressobj(_window_bits(head or b" "))
    with suppress(zlib.error):
        stream.decompress(head[:_PLAIN_BYTES])
    return not stream.eof or bool(stream.unused_data)  # a short stream may have none by chance


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The content of a gzip, zlib or bare deflate stream. Servers confuse the three."""
    source = iter(chunks)
    data = _head(b"", source)
    while data:
        rest = yield from _member(data, source)
        data = _head(rest, source)
        if not data.startswith(GZIP_MAGIC):  # padding after the last member
            return


def _head(data: bytes, source: Iterator[bytes], size: int = len(GZIP_MAGIC)) -> bytes:
    while len(data) < size and (more := next(source, None)) is not None:
        data += more
    return data


def _member(head: bytes, source: Iterator[bytes]) -> Generator[bytes, None, bytes]:
    """Yields one member's content, and returns the bytes that were read past its end."""
    stream = zlib.decompressobj(_window_bits(head))
    try:
        for data in chain([head], source):
            while piece := stream.decompress(data, _PIECE):
                yield piece
                if stream.eof:
                    break
                data = stream.unconsumed_tail
            if stream.eof:
                return stream.unused_data
    except zlib.error:
        raise NetworkError("the compressed body is damaged") from None
    raise NetworkError("the compressed body is cut short")


def _window_bits(head: bytes) -> int:
    if head.startswith(GZIP_MAGIC):
        return zlib.MAX_WBITS | 16
    has_zlib_header = head[0] & 0x0F == zlib.DEFLATED and int.from_bytes(head[:2]) % 31 == 0
    return zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS
