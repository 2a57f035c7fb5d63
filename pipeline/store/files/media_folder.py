"""A spec's downloaded files on disk: `artifacts/<name>/media/YYYY/MM/DD/<id>_<index>.<ext>`."""

import hashlib
import re
from functools import cached_property
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from pipeline.model.record import to_document
from pipeline.store.crawl import media
from pipeline.store.crawl.media import MediaFile
from pipeline.store.db.names import first_name
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

_ID_DIGITS = 16
_SIDECAR = re.compile(r"(?P<stem>(?P<id>[0-9a-f]+)_[0-9]+)\.\w+\.json")


class MediaFolder:
    """No character of a path comes from a site. Whoever writes holds the spec's lock."""

    def __init__(self, workspace: Workspace, spec: str) -> None:
        self._workspace = workspace
        self._folder = workspace.artifacts(first_name(workspace.db, spec)).path("media")

    def new_stem(self, file: MediaFile) -> str:
        day = self._workspace.clock.stamp()[:10].replace("-", "/")
        name = hashlib.sha256(file.key.encode()).hexdigest()[:_ID_DIGITS]
        fresh = (f"{day}/{name}_{index}" for index in count(file.position))
        stems = chain(self._stems_on_disk.get(name, ()), fresh)
        return next(s for s in stems if not media.is_taken(self._workspace.db, file.spec, s))

    @cached_property
    def _stems_on_disk(self) -> dict[str, list[str]]:
        """By id, the oldest first. The folder remembers what a restored database has forgotten."""
        stems: dict[str, list[str]] = {}
        for day in sorted(self._folder.glob("[0-9][0-9][0-9][0-9]/[0-9][0-9]/[0-9][0-9]")):
            prefix = day.relative_to(self._folder).as_posix()
            for found in filter(None, map(_SIDECAR.fullmatch, sorted(disk.names_in(day)))):
                stems.setdefault(found["id"], []).append(f"{prefix}/{found['stem']}")
        return stems

    def path_for(self, stem: str, extension: str) -> str:
        return self._workspace.shown(self._folder / f"{stem}.{extension}")

    def scratch(self) -> Path:
        """A fresh hidden name, on the files' own disk, that `tidy` recognises."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return disk.aside(self._folder / "download")

    def tidy(self) -> None:
        disk.sweep(self._folder, deep=False)

    def install(self, file: MediaFile, whole: Path) -> MediaFile:
        """Give a whole download its name. A sidecar is never beside bytes that it does not fit."""
        path = self._path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        _sidecar(path).unlink(missing_ok=True)
        whole.replace(path)
        self._describe(file)
        return replace(file, signature=_signature(path))

    def is_sound(self, file: MediaFile) -> bool:
        """Whether the copy on disk has the recorded bytes. One that nobody touched is not read."""
        path = self._path(file)
        if file.path is None or not path.is_file():
            return False
        return _signature(path) == file.signature or disk.sha256_of(path) == file.sha256

    def checked(self, file: MediaFile) -> MediaFile:
        """The record without its path if the copy is lost or altered. The sidecar follows suit."""
        if file.path is None:
            return file
        if not self.is_sound(file):
            _sidecar(self._path(file)).unlink(missing_ok=True)
            return replace(file, path=None)
        if not _sidecar(self._path(file)).is_file():
            self._describe(file)
        return replace(file, signature=_signature(self._path(file)))

    def _describe(self, file: MediaFile) -> None:
        sidecar = {
            "spec": file.spec,
            "page": file.page,
            "url": file.url,
            "index": int((file.stem or "").rpartition("_")[2]),
            "kind": file.kind,
            "content_type": file.content_type,
            "size": file.size,
            "sha256": file.sha256,
            "fetched_at": file.fetched_at,
        }
        partial = self.scratch()
        partial.write_bytes(to_document(sidecar))
        partial.replace(_sidecar(self._path(file)))

    def _path(self, file: MediaFile) -> Path:
        return self._workspace.root / (file.path or "")


def _sidecar(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_ctime_ns}"
