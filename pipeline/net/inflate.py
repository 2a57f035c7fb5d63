"""Decompression in small pieces, so that the reader can stop a bomb, and to the very end."""

import zlib
from collections.abc import Generator, Iterable, Iterator
from itertools import chain

from pipeline.net.errors import NetworkError

GZIP_MAGIC = b"\x1f\x8b"
MAX_ENCODINGS = 3
_PIECE = 1 << 18
_NEVER_ASKED_FOR = ("br", "zstd", "compress")


def decoded(chunks: Iterable[bytes], content_encoding: str) -> Iterable[bytes]:
    """A body without its Content-Encoding. As in a browser, a name like `utf-8` means none."""
    names = [name.strip() for name in content_encoding.lower().split(",")]
    if len(names) > MAX_ENCODINGS or any(name in _NEVER_ASKED_FOR for name in names):
        raise NetworkError("the body has a Content-Encoding that we did not ask for", "unusable")
    for name in names:
        if name in ("gzip", "x-gzip", "deflate"):
            chunks = inflated(chunks)
    return chunks


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The content of a gzip, zlib or bare deflate stream. Servers confuse the three."""
    source = iter(chunks)
    data = _head(b"", source)
    while data:
        rest = yield from _member(data, source)
        data = _head(rest, source)
        if not data.startswith(GZIP_MAGIC):  # padding after the last member
            return


def _head(data: bytes, source: Iterator[bytes]) -> bytes:
    while len(data) < len(GZIP_MAGIC) and (more := next(source, None)) is not None:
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
