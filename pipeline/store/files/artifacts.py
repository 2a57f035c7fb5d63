"""One spec's folder under `artifacts/`: the latest files, and each run's own under `runs/`."""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeline.store.db.database import Database
from pipeline.store.files import disk


class Artifacts:
    def __init__(self, folder: Path, db: Database) -> None:
        self.folder = folder
        self._spec = folder.name
        self._db = db

    def path(self, name: str) -> Path:
        return self.folder / name

    def run_folder(self, run_id: int) -> Path:
        return self.folder / "runs" / str(run_id)

    def run_ids(self) -> list[int]:
        """The runs that still have a folder, oldest first."""
        return sorted(int(name) for name in disk.names_in(self.folder / "runs") if name.isdecimal())

    @contextmanager
    def building(self, name: str, inputs: str = "") -> Iterator[BinaryIO]:
        """Write one of the latest files, and remember what it was made from."""
        path = self.path(name)
        with disk.replacing(path) as file:
            yield file
        self._db.execute(
            "REPLACE INTO builds VALUES (?, ?, ?, ?, ?)",
            (self._spec, name, inputs, disk.sha256_of(path), disk.signature(path)),
        )

    def write(self, name: str, content: bytes, inputs: str = "") -> None:
        with self.building(name, inputs) as file:
            file.write(content)

    def built(self, name: str, inputs: str) -> str | None:
        """The file's hash, if it was made from these inputs and nobody has changed it since."""
        found = self._db.execute(
            "SELECT sha256, signature FROM builds WHERE spec = ? AND name = ? AND inputs = ?",
            (self._spec, name, inputs),
        ).fetchall()
        if not found:
            return None
        sha256, signature = found[0]
        now = disk.signature(f"{self.folder}/{name}")
        return str(sha256) if now == signature else now and self._recheck(name, sha256, now)

    def was_ever_built(self, name: str) -> bool:
        sql = "SELECT 1 FROM builds WHERE spec = ? AND name = ?"
        return bool(self._db.value(sql, (self._spec, name)))

    def archive(self, run_id: int, *names: str) -> None:
        """Keep the latest files for a run. One that equals the run before is a hard link to it."""
        earlier = [self.run_folder(n) for n in reversed(self.run_ids()) if n < run_id]
        for name in names:
            twin = next((f / name for f in earlier if (f / name).is_file()), None)
            _keep(self.path(name), self.run_folder(run_id) / name, twin)

    def _recheck(self, name: str, sha256: str, signature: str) -> str | None:
        if disk.sha256_of(self.path(name)) != sha256:
            return None
        self._db.execute(
            "UPDATE builds SET signature = ? WHERE spec = ? AND name = ?",
            (signature, self._spec, name),
        )
        return sha256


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
