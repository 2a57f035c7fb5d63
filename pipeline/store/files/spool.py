"""What one stage sets aside for a later one in the same process."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

Entry = tuple[bytes, bytes]


class Spool:
    """Its file has no name, so it goes with the process. Iterating empties it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._pieces = 0

    def add(self, entries: Iterable[Entry]) -> None:
        """After an error, add no more. What it had before can still be read."""
        from tempfile import TemporaryFile

        self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
        pickle.dump(list(entries), self._file)
        self._file.flush()
        self._pieces += 1

    def __iter__(self) -> Iterator[Entry]:
        file, pieces, self._file, self._pieces = self._file, self._pieces, None, 0
        if file:
            with suppress(OSError), file:
                file.seek(0)
                for _ in range(pieces):
                    yield from pickle.load(file)
