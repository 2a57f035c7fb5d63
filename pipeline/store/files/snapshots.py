"""Response bodies, each stored once under its SHA-256 as a file that `zstd -d` opens."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Any

import zstandard

from pipeline.model.errors import SnapshotError
from pipeline.store.files import disk


class _Codecs:
    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_spares: list[_Codecs] = []


@contextmanager
def _codecs() -> Iterator[_Codecs]:
    """A zstd context is slow to make, serves one thread at a time, and is too large for each."""
    try:
        codecs = _spares.pop()
    except IndexError:
        codecs = _Codecs()
    yield codecs
    _spares.append(codecs)


def name_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def pack(body: bytes) -> bytes:
    with _codecs() as codecs:
        return codecs.compressor.compress(body)


def unpack(sha256: str, data: bytes) -> bytes:
    """The body inside a snapshot, proven to be the one that its name promises."""
    try:
        with _codecs() as codecs:
            body = codecs.decompressor.decompressobj().decompress(data)
    except zstandard.ZstdError:
        body = None
    if body is None or name_of(body) != sha256:
        raise _damaged(sha256)
    return body


def pack_lines(lines: Iterable[bytes]) -> tuple[str, bytes]:
    """The name and the packed form of a body that is too large to hold."""
    digest, stream = hashlib.sha256(), zstandard.ZstdCompressor(write_checksum=True).compressobj()
    packed = bytearray()
    for line in lines:
        digest.update(line)
        packed += stream.compress(line)
    return digest.hexdigest(), bytes(packed + stream.flush())


def unpack_lines(sha256: str, data: bytes) -> Iterator[bytes]:
    """`unpack`, a line at a time. The whole is proven before the first."""

    def opened() -> BufferedReader:
        stream: Any = zstandard.ZstdDecompressor().stream_reader(data)
        return BufferedReader(stream)

    try:
        sound = hashlib.file_digest(opened(), "sha256").hexdigest() == sha256
    except zstandard.ZstdError:
        sound = False
    if not sound:
        raise _damaged(sha256)
    return opened()


def _damaged(sha256: str) -> SnapshotError:
    return SnapshotError(
        f"snapshot {sha256} is damaged. The next crawl fetches its page anew: "
        "add refresh=1 to crawl now"
    )


class Snapshots:
    def __init__(self, folder: Path, claim: Callable[[str], None] = lambda sha256: None) -> None:
        self.folder = folder
        self._claim = claim

    def path(self, sha256: str) -> Path:
        return Path(self._file(sha256))

    def put(self, body: bytes) -> str:
        """Store a body, unless a sound copy is there. Returns its hash."""
        sha256 = name_of(body)
        if not self.intact(sha256):
            disk.write(self.path(sha256), pack(body))
        return sha256

    def compressed(self, sha256: str) -> bytes:
        try:
            with FileIO(self._file(sha256)) as file:
                return file.readall()
        except FileNotFoundError:
            raise SnapshotError(
                f"snapshot {sha256} is no longer stored: it was pruned or deleted. "
                "To crawl again now, add refresh=1"
            ) from None

    def get(self, sha256: str) -> bytes:
        return unpack(sha256, self.compressed(sha256))

    def intact(self, sha256: str) -> bool:
        return self.pinned(sha256) is not None

    def pinned(self, sha256: str) -> bytes | None:
        """The body, if a sound copy is there. No pruning takes that while this process lives."""
        self._claim(sha256)
        try:
            return self.get(sha256)
        except SnapshotError:
            return None

    def __iter__(self) -> Iterator[str]:
        """Not strays, such as the `._` twins that a copy through macOS leaves."""
        paths = self.folder.glob(f"??/{'[0-9a-f]' * 64}.zst")
        return (path.stem for path in paths if path.stem[:2] == path.parent.name)

    def _file(self, sha256: str) -> str:
        """As text, since making a Path takes as long as reading the file."""
        return f"{self.folder}/{sha256[:2]}/{sha256}.zst"
