"""A workspace, for a program or a notebook."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pipeline.api.values import Row, Run, as_row, as_run
from pipeline.commands import changes, running
from pipeline.commands.setup import find_root
from pipeline.model.errors import SettingsError, StoreError, WinnowError
from pipeline.model.spec import Column
from pipeline.spec import load_settings, spec_names
from pipeline.spec.catalog import no_such_spec
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store import workspace as store
from pipeline.store.db import runs, specs
from pipeline.store.rows import accepted


def open(folder: str | os.PathLike[str] | None = None) -> "Workspace":
    """The workspace in that folder or, with none, the nearest from the current folder upwards."""
    return Workspace(folder)


class Workspace:
    """It holds nothing open between calls, so threads may share it and it needs no closing."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = find_root(None if folder is None else Path(folder).expanduser())

    def __repr__(self) -> str:
        return f"winnow.open({str(self.root)!r})"

    def specs(self) -> list[str]:
        """The names of its specs."""
        return spec_names(self.root)

    def run(self, spec: str, *, refresh: bool = False, offline: bool = False) -> Run:
        """As `doit run spec:NAME`. Returns only a run that is accepted and delivered.

        Otherwise it raises QuarantinedError, RunError, DeliveryError, SpecError or BusyError.
        """
        if spec not in self.specs():
            raise no_such_spec(spec, self.specs())
        if refresh and offline:
            raise SettingsError("offline forbids the crawl that refresh asks for: drop one")
        with self._opened() as workspace:
            return as_run(running.run(workspace, spec, refresh=refresh, offline=offline))

    def runs(self, spec: str | None = None) -> list[Run]:
        """The runs of one spec or of all, newest first."""
        with self._reading(spec) as workspace:
            return [as_run(run) for run in runs.newest_first(workspace.db, spec)]

    def rows(self, spec: str) -> list[Row]:
        """The accepted table. It is empty until a run is accepted."""
        with self._reading(spec) as workspace:
            baseline = runs.baseline(workspace.db, spec)
            columns = _columns(workspace, baseline.id) if baseline else ()
            return [as_row(row.data, columns) for row in accepted.rows(workspace.db, spec)]

    def history(self, spec: str, key: str | int) -> list[Row]:
        """Each accepted version of one row, oldest first."""
        with self._reading(spec) as workspace:
            return [
                as_row(version.row.data if version.row else {}, _columns(workspace, version.run))
                | {
                    "_run": version.run,
                    "_observed_at": datetime.fromisoformat(version.observed_at),
                    "_last_observed_at": datetime.fromisoformat(version.last_observed_at),
                    "_gone": version.row is None,
                }
                for version in changes.of_key(workspace, spec, str(key), accepted_only=True)
                if version.row is None or version.row.valid
            ]

    def changes(self, spec: str, *, after: int = 0) -> list[Row]:
        """What each run did to the table, oldest first. `after` is the id of a run."""
        found = []
        with self._reading(spec) as workspace:
            later = [r for r in runs.newest_first(workspace.db, spec) if r.applied and r.id > after]
            for run in reversed(later):
                columns = _columns(workspace, run.id)
                when = {"_run": run.id, "_observed_at": datetime.fromisoformat(run.observed_at)}
                for change in accepted.changes(workspace.db, run):
                    old = as_row(change.old, columns) if change.old and change.new else None
                    what = {"_key": change.key, "_change": change.change, "_old": old}
                    found.append(as_row(change.new or change.old or {}, columns) | when | what)
        return found

    @contextmanager
    def _opened(self) -> Iterator[store.Workspace]:
        try:
            with store.Workspace(self.root, load_settings(self.root), read_only=True) as workspace:
                yield workspace
        except WinnowError:
            raise
        except EXPECTED as error:
            raise StoreError(explain(error)) from error

    @contextmanager
    def _reading(self, spec: str | None) -> Iterator[store.Workspace]:
        """One moment of the database. A spec whose file is gone can still be read."""
        with self._opened() as workspace, workspace.db.read():
            known = {*self.specs(), *specs.names(workspace.db)}
            if spec is not None and spec not in known:
                raise no_such_spec(spec, known)
            yield workspace


def _columns(workspace: store.Workspace, run_id: int) -> tuple[Column, ...]:
    return specs.get(workspace.db, runs.get(workspace.db, run_id).spec_id).extract.columns
