"""One file on its way from a site to a temporary name."""

import hashlib
from pathlib import Path
from typing import Self

from pipeline.fetch.ceilings import Ceilings
from pipeline.fetch.media.kinds import HEAD_BYTES
from pipeline.fetch.sender import Reply
from pipeline.store.crawl.fetches import Answer
from pipeline.store.crawl.media import MediaFile
from pipeline.store.files import disk


class Transfer:
    """A sender's Receiver. It holds the body of the last request, and deletes it on exit."""

    def __init__(self, file: MediaFile, path: Path, ceilings: Ceilings) -> None:
        self.path = path
        self.reply: Reply | None = None  # None if the policy let no request go
        self.head = b""
        self.digest = hashlib.sha256()
        self._known = file
        self._ceilings = ceilings
        self._out = path.open("xb")

    def begin(self, url: str) -> Answer | None:
        self.reply, self.head, self.digest = None, b"", hashlib.sha256()
        self._out.seek(0)
        self._out.truncate()
        known = self._known
        if known.path is None or url != known.address:
            return None
        return Answer("", 200, etag=known.etag, last_modified=known.last_modified)

    def write(self, piece: bytes) -> None:
        self.head += piece[: HEAD_BYTES - len(self.head)]
        self.digest.update(piece)
        self._out.write(piece)

    def end(self, reply: Reply) -> None:
        self.reply = reply
        if reply.fault:  # the policy counts whole bodies only
            self._ceilings.bytes += self._out.tell()

    def flush(self) -> None:
        self._out.flush()
        disk.sync(self._out.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.path.unlink(missing_ok=True)
        self._out.close()
