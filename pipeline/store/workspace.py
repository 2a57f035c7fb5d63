"""A workspace: the folder that holds specs, settings, artifacts and state."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pipeline.model.clock import Clock
from pipeline.model.settings import Settings
from pipeline.spec import load_settings
from pipeline.store import renaming
from pipeline.store.db.database import Database
from pipeline.store.files import disk
from pipeline.store.files.artifacts import Artifacts
from pipeline.store.files.locks import FileLock
from pipeline.store.files.snapshot_pins import SnapshotPins

if TYPE_CHECKING:
    from pipeline.store.files.snapshots import Snapshots


class Workspace:
    def __init__(
        self, root: Path, settings: Settings, clock: Clock | None = None, *, read_only: bool = False
    ) -> None:
        self.root = root
        self.settings = settings
        self.clock = clock or Clock()
        self.state = root / "state"
        self.db = Database(self.path(settings.database_path), read_only=read_only)
        self.last_rename = renaming.settle(root)
        self.snapshot_pins = SnapshotPins(self.state)
        self._artifacts: dict[str, Artifacts] = {}

    @classmethod
    def open(cls, root: Path) -> Self:
        return cls(root, load_settings(root))

    def path(self, written: str) -> Path:
        """A path from a spec or a setting. A relative one starts at the workspace."""
        return self.root / Path(written).expanduser()

    def shown(self, path: Path) -> str:
        """A path as messages give it: relative to the workspace if it lies inside."""
        return disk.within(self.root, path)

    @cached_property
    def real_paths(self) -> tuple[Path, Path]:
        """Those of the workspace and of its database, with no symbolic link in them."""
        return self.root.resolve(), self.db.path.resolve()

    @cached_property
    def snapshots(self) -> "Snapshots":
        from pipeline.store.files.snapshots import Snapshots

        return Snapshots(self.path(self.settings.snapshot_dir), self.snapshot_pins.add)

    def artifacts(self, spec: str) -> Artifacts:
        if spec not in self._artifacts:
            self._artifacts[spec] = Artifacts(self.root / "artifacts" / spec, self.db)
        return self._artifacts[spec]

    def spec_lock(self, spec: str) -> FileLock:
        """Whoever changes a spec's runs, files or sink holds this."""
        return FileLock(self.state / "locks" / f"{spec}.lock")

    def snapshot_lock(self, *, shared: bool) -> FileLock:
        """Shared by whoever reads old snapshots, and exclusive for whoever deletes any."""
        return FileLock(self.state / "locks" / "upkeep.snapshots.lock", shared=shared)

    def close(self) -> None:
        self.db.close()
        self.snapshot_pins.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
