"""Renaming a spec. All that could stop it is checked here, before anything changes."""

import os
import re
from contextlib import ExitStack
from pathlib import Path

from pipeline.model.errors import SpecError, WinnowError
from pipeline.model.spec import Spec
from pipeline.spec import spec_names
from pipeline.spec.catalog import name_problem
from pipeline.stages import deliver
from pipeline.stages.run import locking, specs
from pipeline.store import renaming
from pipeline.store.db import names
from pipeline.store.workspace import Workspace


def rename(workspace: Workspace, old: str, new: str) -> list[str]:
    """Gives what its user should know of it."""
    root = workspace.root
    if problem := name_problem(new):
        raise SpecError(problem)
    with renaming.lock(root), ExitStack() as locks:
        spec = specs.load(workspace, old)
        edits = renaming.edits(root, old, new)
        for name in sorted({old, new, *(file.stem for file in edits)}):
            locks.enter_context(locking.holding(workspace, name))
        if new in spec_names(root) or names.is_used(workspace.db, new):
            raise WinnowError(f"{new} is the name of a spec, or of one's history: choose another")
        _check_files(workspace, spec, list(edits), renaming.moves(root, old, new))
        renaming.rename(root, workspace.db.path.resolve(), old, new)
    notes = [f"specs/{file.name} now refers to {new}" for file in edits if file.stem != old]
    if root / spec.file in edits:
        notes.append("its sinks stay where they are: the spec now spells out what the name implied")
    media = workspace.artifacts(names.first_name(workspace.db, new)).path("media")
    if media.is_dir():
        notes.append(f"its media stay in {workspace.shown(media)}, where its rows say they are")
    if re.search(rf"[:/]{old}(?![\w-])".encode(), (root / "dodo.py").read_bytes()):
        notes.append(f"dodo.py seems to name {old}: change that by hand")
    return notes


def _check_files(
    workspace: Workspace, spec: Spec, edited: list[Path], moves: dict[Path, Path]
) -> None:
    fixed = [workspace.db.path, workspace.snapshots.folder, *deliver.sink_files(workspace, spec)]
    for source, target in moves.items():
        if os.path.lexists(target) and not target.is_relative_to(workspace.state):
            raise WinnowError(f"{workspace.shown(target)} is in the way: move it, or delete it")
        if any(path.is_relative_to(source) for path in fixed):
            shown = workspace.shown(source)
            raise WinnowError(f"{shown} would move, but a sink or a setting names it")
    files = [*(file.resolve() for file in edited), *moves, *moves.values()]
    for folder in {next(up for up in file.parents if up.exists()) for file in files}:
        if not os.access(folder, os.W_OK):
            raise WinnowError(f"{workspace.shown(folder)} cannot be written to")
