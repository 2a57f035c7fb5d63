"""Spot checks: a few delivered rows beside what their pages say now. No run is opened."""

import random
from collections.abc import Callable, Sequence

from pipeline.commands.verify.comparison import RowCheck, compare
from pipeline.commands.verify.search import Search
from pipeline.fetch.revisit import revisiting
from pipeline.model.errors import NotFoundError
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.stages.run.seeds import seeds_of
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace


class Verification(Record, frozen=True):
    spec: str
    ok: bool  # every row is the same
    checked_at: str
    table_rows: int
    requests: int
    rows: tuple[RowCheck, ...]
    notes: tuple[str, ...]  # what rendered pages did not get or show


def verify(
    workspace: Workspace,
    spec: Spec,
    size: int,
    keys: Sequence[str],
    on_row: Callable[[RowCheck], None],
) -> Verification:
    """Checks the rows with these `keys`, or else `size` random ones."""
    with workspace.db.read():
        total = accepted.size(workspace.db, spec.name)
        if not total:
            raise NotFoundError(
                f"{spec.name} has no delivered row to verify: `doit run spec:{spec.name}` first"
            )
        rows = _named(workspace, spec, keys) if keys else _drawn(workspace, spec, size, total)
    checks = []
    with revisiting(workspace, spec, seeds_of(workspace, spec)) as revisit:
        search = Search(workspace, spec, revisit)
        for row in rows:
            checks.append(compare(spec, row, search.find(row)))
            on_row(checks[-1])
    ok = all(check.status == "same" for check in checks)
    now = workspace.clock.stamp()
    return Verification(spec.name, ok, now, total, revisit.requests, tuple(checks), revisit.notes)


def _drawn(workspace: Workspace, spec: Spec, size: int, total: int) -> list[Row]:
    places = set(random.sample(range(total), min(size, total)))
    rows = accepted.rows(workspace.db, spec.name)
    return [row for place, row in enumerate(rows) if place in places]


def _named(workspace: Workspace, spec: Spec, keys: Sequence[str]) -> list[Row]:
    wanted = dict.fromkeys(keys)
    found = {row.key: row for row in accepted.rows(workspace.db, spec.name) if row.key in wanted}
    if unknown := [key for key in wanted if key not in found]:
        raise NotFoundError(
            f"{spec.name} has no delivered row with the key {unknown[0]!r}: "
            f"artifacts/{spec.name}/accepted.jsonl has the keys"
        )
    return [found[key] for key in wanted]
