"""One spec's folder under `artifacts/`: the latest files, and each run's own under `runs/`."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from pipeline.model.record import from_json
from pipeline.store.db.database import Database
from pipeline.store.files import disk

T = TypeVar("T")


class Folder:
    """Where the stages read and write the files of one crawl."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        return self.folder / name

    def read(self, name: str, kind: type[T]) -> T:
        return from_json(self.path(name).read_bytes(), kind)

    def lines(self, name: str, kind: type[T]) -> Iterator[T]:
        with self.path(name).open("rb") as file:
            for line in file:
                yield from_json(line, kind)

    def sha256(self, name: str) -> str:
        return disk.sha256_of(self.path(name))

    def building(self, name: str, inputs: str = "") -> AbstractContextManager[BinaryIO]:
        return disk.replacing(self.path(name))

    def write(self, name: str, content: bytes, inputs: str = "") -> None:
        with self.building(name, inputs) as file:
            file.write(content)


class Artifacts(Folder):
    """The latest files. The hash of each is recorded, so that an edit by hand is noticed."""

    def __init__(self, folder: Path, db: Database) -> None:
        super().__init__(folder)
        self._spec = folder.name
        self._db = db

    def run_folder(self, run_id: int) -> Path:
        return self.folder / "runs" / str(run_id)

    def run_ids(self) -> list[int]:
        """The runs that still have a folder, oldest first."""
        return sorted(int(name) for name in disk.names_in(self.folder / "runs") if name.isdecimal())

    @contextmanager
    def building(self, name: str, inputs: str = "") -> Iterator[BinaryIO]:
        """`inputs` stands for what in the database the file shows, if it is made from that.

        A file that comes out as it was keeps its time, so that nothing has to hash it again.
        """
        path, before = self.path(name), self.built(name)
        status = path.stat() if before else None
        with disk.replacing(path) as file:
            yield file
        sha256 = disk.sha256_of(path)
        if status and sha256 == before:
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        build = {"inputs": inputs, "sha256": sha256, "signature": disk.signature(path)}
        self._db.insert("builds", {"spec": self._spec, "name": name, **build}, replace=True)

    def built(self, name: str, inputs: str | None = None) -> str | None:
        """The file's hash, if nobody has changed it since it was made, from these inputs."""
        sql = "SELECT sha256, signature, inputs FROM builds WHERE spec = ? AND name = ?"
        found = self._db.execute(sql, (self._spec, name)).fetchall()
        if not found or inputs not in (None, found[0][2]):
            return None
        sha256, signature, _ = found[0]
        now = disk.signature(f"{self.folder}/{name}")
        if now != signature:
            if now is None or super().sha256(name) != sha256:
                return None
            if not self._db.read_only:
                self._db.update("builds", (self._spec, name), signature=now)
        return str(sha256)

    def sha256(self, name: str) -> str:
        return self.built(name) or super().sha256(name)

    def archive(self, run_id: int, *names: str, source: Folder | None = None) -> None:
        """Keep files for a run. One that equals the run before is a hard link to it."""
        earlier = [self.run_folder(n) for n in reversed(self.run_ids()) if n < run_id]
        for name in names:
            twin = next((f / name for f in earlier if (f / name).is_file()), None)
            _keep((source or self).path(name), self.run_folder(run_id) / name, twin)

    @contextmanager
    def scratch(self) -> Iterator[Folder]:
        """A folder for the files of an earlier crawl. The caller holds the spec's lock."""
        try:
            yield Folder(self.path(".earlier"))
        finally:
            shutil.rmtree(self.path(".earlier"), ignore_errors=True)


def forget_builds(db: Database) -> None:
    db.execute("DELETE FROM builds")


def _keep(source: Path, target: Path, twin: Path | None) -> None:
    # Never a link to the latest file itself: editing that in place would rewrite history.
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file() and _same(source, target):
        return
    with suppress(OSError):  # without hard links, or if the twin was just pruned, it is a copy
        if twin is not None and _same(source, twin):
            partial = disk.aside(target)
            partial.hardlink_to(twin)
            partial.replace(target)
            return
    with source.open("rb") as original, disk.replacing(target) as copy:
        shutil.copyfileobj(original, copy)


def _same(one: Path, other: Path) -> bool:
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)
