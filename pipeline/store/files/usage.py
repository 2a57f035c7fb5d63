"""How much the snapshots take. Only the folders that changed since the last look are read."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from pipeline.model.record import Record, from_json, to_json
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace


class Usage(Record, frozen=True):
    count: int
    bytes: int
    alert_bytes: int


class _Shard(Record, frozen=True, array_like=True):
    changed: int
    count: int
    bytes: int


def of_snapshots(workspace: Workspace) -> Usage:
    cache = workspace.state / "cache" / "snapshots.sizes"
    known: dict[str, _Shard] = {}
    with suppress(OSError, msgspec.DecodeError):
        known = from_json(cache.read_bytes(), dict[str, _Shard])
    folder = workspace.path(workspace.settings.snapshot_dir)
    stamps = _shards(folder)
    shards = {name: s for name, s in known.items() if stamps.get(name) == s.changed}
    if len(shards) < len(stamps):
        began = 0
        with suppress(OSError):
            began = disk.disk_time(cache.parent)
        stale = stamps.keys() - shards.keys()
        shards |= {name: _measure(folder / name, stamps[name]) for name in stale}
        with suppress(OSError):
            # A folder may change twice within one tick of the disk's clock.
            disk.write(cache, to_json({n: s for n, s in shards.items() if s.changed < began}))
    return Usage(
        sum(shard.count for shard in shards.values()),
        sum(shard.bytes for shard in shards.values()),
        workspace.settings.snapshot_alert_bytes,
    )


def _shards(folder: Path) -> dict[str, int]:
    if not folder.is_dir():
        return {}
    with os.scandir(folder) as entries:
        return {e.name: e.stat().st_ctime_ns for e in entries if len(e.name) == 2 and e.is_dir()}


def _measure(folder: Path, changed: int) -> _Shard:
    sizes = []
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                if entry.name.endswith(".zst"):
                    sizes.append(entry.stat().st_size)
    return _Shard(changed, len(sizes), sum(sizes))
