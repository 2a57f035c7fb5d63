"""`winnow try`."""

import sys
from collections.abc import Iterable

import click

from pipeline.cli.changes import as_document, as_lines, tally
from pipeline.cli.context import (
    echo_lines,
    echo_table,
    json_option,
    pass_workspace,
    row_errors,
    spec_argument,
)
from pipeline.commands import changes, preview
from pipeline.model.record import to_json
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.stages.run import specs
from pipeline.store.workspace import Workspace


@click.command("try")
@spec_argument
@click.argument("targets", metavar="[URL or FILE]...", nargs=-1)
@click.option("--url", "base", help="The address that a FILE was saved from.")
@click.option(
    "--history",
    is_flag=True,
    help="Show which past rows this spec would change, and what its alerts would have sent.",
)
@click.option("--limit", type=click.IntRange(1), default=20, help="Rows to show without --json.")
@json_option
@pass_workspace
def try_spec(
    workspace: Workspace,
    name: str,
    targets: tuple[str, ...],
    base: str | None,
    history: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Preview a spec's rows. Delivers nothing.

    Reads the pages that are named, or else those of the last crawl, or else a few fetched ones.
    """
    if history and targets:
        raise click.UsageError("--history reads stored pages, so it takes no URL or file")
    check_base(base, targets)
    spec = specs.load_crawled(workspace, name)
    if history:
        _history(workspace, spec, limit, as_json)
        _alerts(workspace, spec, as_json)
        return
    problems: list[str] = []
    notes: list[str] = []
    rows = preview.rows(workspace, spec, targets, base, problems.append, notes.append)
    if as_json:
        sys.stdout.buffer.writelines(to_json(row) + b"\n" for row in rows)
    else:
        echo_rows(spec, rows, limit)
    echo_lines((f"note: {note}" for note in notes), err=True)
    if problems:
        echo_lines(problems, err=True)
        raise SystemExit(1)


def check_base(base: str | None, targets: tuple[str, ...]) -> None:
    if base and (len(targets) != 1 or preview.is_url(targets[0]) or not preview.is_url(base)):
        raise click.UsageError("--url takes an http or https address, for exactly one file")


def echo_rows(spec: Spec, rows: Iterable[Row], limit: int) -> None:
    """The first rows as a table, then what is wrong with the first invalid ones."""
    first: list[Row] = []
    invalid: list[Row] = []
    total = wrong = pending = 0
    for row in rows:
        total += 1
        pending += row.pending
        first += [row] if total <= limit else []
        if not row.valid and not row.pending:
            wrong += 1
            invalid += [row] if wrong <= limit else []
    names = [column.name for column in spec.extract.columns]
    if first:
        echo_table(names, ([row.data.get(name) for name in names] for row in first), width=48)
        click.echo()
    echo_lines(f"invalid: {line}" for line in row_errors(invalid))
    notes = ((row, note) for row in first for note in row.notes)
    echo_lines(f"null, as it is optional: {row.key}: {n.field}: {n.message}" for row, n in notes)
    parts = [
        count(total, "row") + " kept by `extract.where`" * bool(spec.extract.where),
        f"{wrong:,} invalid",
    ]
    parts += [f"{pending:,} without a stored detail page"] if pending else []
    parts += [f"the first {limit:,} shown"] if total > limit else []
    passes = " and passes `extract.where`" if spec.extract.where else ""
    click.echo(
        ", ".join(parts) if total else f"No rows: nothing matches `extract.rows`{passes} there."
    )


def _alerts(workspace: Workspace, spec: Spec, as_json: bool) -> None:
    for alert in changes.past_alerts(workspace, spec):
        run = alert.run
        if run is None:
            click.echo(f"{alert.sink} would have been sent nothing.", err=as_json)
        elif as_json:
            place = {"run": run.id, "observed_at": run.observed_at, "sink": alert.sink}
            told = {"changes": alert.changes, "message": alert.message}
            sys.stdout.buffer.write(to_json(place | told) + b"\n")
        else:
            sent = f"{alert.sink} would have been sent {count(alert.changes, 'change')}"
            lines = (f"  {line}" for line in alert.message.split("\n"))
            echo_lines([f"run {run.id}, {run.observed_at}: {sent}", *lines])


def _history(workspace: Workspace, spec: Spec, limit: int, as_json: bool) -> None:
    revisions = pruned = 0
    for revision in changes.revisions(workspace, spec):
        run, found = revision.run, revision.changes
        revisions += 1
        if found is None:
            pruned += 1
        elif as_json:
            place = {"run": run.id, "observed_at": run.observed_at}
            sys.stdout.buffer.writelines(to_json(place | as_document(c)) + b"\n" for c in found)
        else:
            click.echo(f"run {run.id}, {run.observed_at}: {tally(found) if found else 'the same'}")
            echo_lines(f"  {line}" for change in found[:limit] for line in as_lines(change))
    if pruned:
        click.echo(f"Not tried, as the pages were pruned: {count(pruned, 'run')}", err=True)
    if not revisions:
        click.echo(f"{spec.name} has no accepted run yet.", err=True)
