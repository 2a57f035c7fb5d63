"""`winnow diff` and `winnow history`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click
import msgspec

from pipeline.cli.context import (
    echo_json,
    echo_lines,
    json_option,
    pass_workspace,
    run_argument,
    spec_argument,
)
from pipeline.commands import changes
from pipeline.model.row import Change, Data
from pipeline.model.wording import contrasted, shown
from pipeline.store.rows.history import RowVersion
from pipeline.store.workspace import Workspace

_KINDS = ("added", "changed", "removed")


@click.command()
@run_argument
@click.argument("other", metavar="[RUN]", type=int, required=False)
@json_option
@pass_workspace
def diff(workspace: Workspace, run_id: int, other: int | None, as_json: bool) -> None:
    """List added, changed and removed rows.

    With one run, since the run that it was compared with. With two, from the first to the second.
    """
    found = changes.diff(workspace, run_id, other)
    if as_json:
        lists = {k: [as_document(c) for c in found.changes if c.change == k] for k in _KINDS}
        echo_json({"from": found.old and found.old.id, "to": found.new.id, **lists})
        return
    for change in found.changes:
        echo_lines(as_lines(change))
    origin = f"run {found.old.id}" if found.old else "nothing"
    click.echo(f"From {origin} to run {found.new.id}: {tally(found.changes)}")
    if not found.new.complete:
        click.echo(f"Run {found.new.id} is incomplete, so a row that it lacks may not be gone.")


@click.command()
@spec_argument
@click.argument("key")
@click.option("--all", "every_run", is_flag=True, help="Include runs that were not accepted.")
@json_option
@pass_workspace
def history(workspace: Workspace, name: str, key: str, every_run: bool, as_json: bool) -> None:
    """Show one row over time, with the stored page that each value came from."""
    versions = changes.of_key(workspace, name, key, accepted_only=not every_run)
    if as_json:
        echo_json([_flat(version) for version in versions])
        return
    before: Data | None = None
    for version in versions:
        echo_lines(_version_lines(version, before))
        before = version.row.data if version.row else None


def as_lines(change: Change) -> Iterator[str]:
    if change.old is None or change.new is None:
        yield f"{change.change:8} {change.key}  {shown(change.new or change.old)}"
    else:
        yield f"{change.change:8} {change.key}"
        yield from _moves(change.old, change.new)


def as_document(change: Change) -> dict[str, object]:
    both = change.change == "changed"
    return msgspec.structs.asdict(change) | ({"fields": change.fields} if both else {})


def tally(found: Sequence[Change]) -> str:
    counts: Counter[str] = Counter(change.change for change in found)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS)


def _moves(old: Data, new: Data) -> Iterator[str]:
    for name in Change("changed", "", old, new).fields:
        yield f"  {name}: {' -> '.join(contrasted(old.get(name), new.get(name)))}"


def _flat(version: RowVersion) -> dict[str, object]:
    fields = msgspec.structs.asdict(version)
    row = fields.pop("row")
    return fields | (msgspec.structs.asdict(row) if row else {"data": None}) | {"gone": not row}


def _version_lines(version: RowVersion, before: Data | None) -> Iterator[str]:
    state = "" if version.state == "succeeded" else f" ({version.state})"
    same = version.observed_at == version.last_observed_at
    until = "" if same else f", and still on {version.last_observed_at}"
    yield f"{version.observed_at}  run {version.run}{state}{until}"
    row = version.row
    if row is None:
        yield "  gone from the site"
        return
    if before is None:
        yield from (f"  {name}: {shown(value)}" for name, value in row.data.items())
    else:
        yield from _moves(before, row.data)
    yield from (f"  invalid: {error.field or 'row'}: {error.message}" for error in row.errors)
    for page in (row, row.detail):
        if page:
            yield f"  from {page.url}, snapshot {page.snapshot}"
