"""The files of a user that a copy takes along: specs, and their lists, schemas and decisions."""

import filecmp
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from pipeline.model.comparison import decisions_file
from pipeline.model.errors import WinnowError
from pipeline.model.spec import Spec
from pipeline.stages.run import specs
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

INCOMING = ".incoming"
_DATA = (".yaml", ".yml", ".json", ".txt", ".csv", ".tsv", ".list", "")


def is_allowed(name: str) -> bool:
    """A plain path to a data file. `.env`, code and Winnow's own folders never travel."""
    parts = name.split("/")
    return (
        name.isprintable()
        and "\\" not in name
        and all(part and not part.startswith((".", "~")) for part in parts)
        and parts[0].lower() not in ("state", "artifacts")
        and PurePosixPath(name).suffix.lower() in _DATA
    )


def collect(workspace: Workspace) -> tuple[list[str], list[str]]:
    """Their paths in the workspace, and a note for each that has to stay behind."""
    root, loaded = workspace.root, specs.load_all(workspace)
    named = (file for name, spec in loaded.items() for file in _named(name, spec))
    paths = {path for path in (root / "specs").glob("[!.]*") if path.suffix.lower() in _DATA[:2]}
    paths |= {Path(os.path.normpath(workspace.path(name))) for name in named}
    names = sorted(workspace.shown(path) for path in paths if path.is_file())
    left = [name for name in names if not is_allowed(name)]
    notes = [f"{name} is not included, as it is no data file of the workspace" for name in left]
    notes += [
        f"{name} does not load, so no list or schema that it names is included"
        for name, spec in loaded.items()
        if isinstance(spec, WinnowError)
    ]
    return [name for name in names if name not in left], notes


def place(workspace: Workspace, source: Path, names: Iterable[str]) -> Iterator[str]:
    """Add the files that are missing. Yields a note for each that is there and differs."""
    for name in names:
        target = workspace.root / name
        if os.path.lexists(target):
            if target.is_file() and filecmp.cmp(source / name, target, shallow=False):
                continue
            target = target.with_name(target.name + INCOMING)
            yield f"{name} differs from the copy and stays as it is. The copy is {name}{INCOMING}"
        disk.copy(source / name, target)


def _named(name: str, spec: Spec | WinnowError) -> Iterator[str]:
    yield decisions_file(name)
    if isinstance(spec, Spec):
        yield from spec.includes
        if isinstance(spec.fetch.urls, str):
            yield spec.fetch.urls
