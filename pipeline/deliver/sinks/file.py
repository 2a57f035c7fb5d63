"""What the file sinks share: a format, and the care due to a file that people open too."""

import fcntl
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from pipeline.deliver.sink import RefusalError, Sink, SinkContext
from pipeline.model.row import Data
from pipeline.model.spec import Column
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries


class Format(ABC):
    """How a table is spelt in a file. Reading what is not in the format raises ValueError."""

    @abstractmethod
    def write(self, file: BinaryIO, columns: Sequence[Column], rows: Iterable[Data]) -> None: ...

    @abstractmethod
    def read(self, file: BinaryIO) -> Iterator[dict[str, Any]]: ...

    @abstractmethod
    def digest(self, file: BinaryIO) -> str:
        """A hash of the content that saving the file again, unchanged, does not alter."""


class FileSink(Sink):
    def __init__(self, context: SinkContext) -> None:
        super().__init__(context)
        assert self.destination.path is not None
        self.path: Path = self.destination.path

    def is_empty(self) -> bool:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return True
        if not stat.S_ISREG(status.st_mode):
            raise RefusalError("it is not a file. Choose another deliver.to")
        return status.st_size == 0

    def is_untouched(self) -> bool:
        return self.context.sink_record.signature == self.destination.signature()

    def refusal(self) -> RefusalError:
        """Why the file that is there will not be written to."""
        writer = deliveries.last_writer(self.context.workspace.db, self.destination.identity)
        if writer and writer.spec != self.context.spec.name:
            found = (
                f"the spec {writer.spec} delivers to that file. Give each spec its own or, "
                "if that one was retired, move the file away"
            )
        elif writer and writer.mode != self.destination.mode:
            found = f"it was written in {writer.mode} mode. Move it away, or choose another file"
        elif writer:
            found = (
                "it was edited or replaced since Winnow wrote it, and is not overwritten. "
                "Move it away or delete it, and the next run writes it anew"
            )
        else:
            found = (
                "a file that Winnow did not write is already there, and is not overwritten. "
                "Move it away, or choose another deliver.to"
            )
        return RefusalError(found)

    def check_free(self) -> None:
        name = self.path.name
        for mark in (f"~${name}", f".~lock.{name}#"):  # Excel's and LibreOffice's
            if os.path.lexists(self.path.with_name(mark)):
                raise RefusalError(
                    "it is locked, as it is open in a spreadsheet. Close it, or delete the lock "
                    f"file beside it ({mark.replace(name, '<name>')}) if it is not open"
                )
        with suppress(FileNotFoundError), self.path.open("r+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                fcntl.flock(file, fcntl.LOCK_UN)  # on macOS and BSD, it would bar our own lockf
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise RefusalError("it is locked by another program. Close it there") from None

    @contextmanager
    def replacing(self) -> Iterator[BinaryIO]:
        """Write aside, sync and rename. The new file keeps the old one's permissions."""
        for leftover in disk.leftovers(self.path):
            leftover.unlink(missing_ok=True)
        before = self.destination.signature()
        with disk.replacing(self.path, durable=True) as file:
            with suppress(FileNotFoundError, PermissionError):
                old = self.path.stat()
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            yield file
            if self.destination.signature() != before:
                raise RefusalError("someone saved it while Winnow was writing its next version")
