"""`winnow runs`, `show`, `approve` and `reextract`."""

from collections.abc import Iterator
from contextlib import suppress

import click

from pipeline.cli.context import (
    echo_json,
    echo_lines,
    echo_section,
    echo_table,
    json_option,
    pass_workspace,
    row_errors,
    run_argument,
)
from pipeline.commands.approve import approve_run
from pipeline.commands.reextract import reextract_run
from pipeline.model.errors import WinnowError
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.spec import load_spec, spec_names
from pipeline.spec.catalog import spec_name_in
from pipeline.stages import report
from pipeline.stages.run import lifecycle
from pipeline.stages.run.summary import summarize, taught
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, verdicts
from pipeline.store.workspace import Workspace

_LISTED = 10


@click.command("runs")
@click.argument("name", metavar="[SPEC]", type=spec_name_in, required=False)
@click.option("--limit", type=click.IntRange(1, 10**9), help="Only so many of the newest.")
@json_option
@pass_workspace
def list_runs(workspace: Workspace, name: str | None, limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    found = runs.newest_first(workspace.db, name, limit or -1)
    if name and not found and name not in spec_names(workspace.root):
        load_spec(workspace.root, name)  # says that there is none, and which one was meant
    if as_json:
        echo_json(found)
    elif not found:
        click.echo("No runs yet. `doit run spec:NAME` makes one.")
    else:
        header = ("run", "spec", "started", "finished", "state", "pages", "cached", "rows", "note")
        echo_table(header, map(_line, found))


@click.command()
@run_argument
@json_option
@pass_workspace
def show(workspace: Workspace, run_id: int, as_json: bool) -> None:
    """Show one run, with the evidence for a failure or a quarantine."""
    db = workspace.db
    run = runs.get(db, run_id)
    described = lifecycle.with_evidence(workspace, run)
    if as_json:
        echo_json(described)
        return
    recorded = verdicts.find(db, run.id)
    echo_lines(summarize(workspace, _spec_of(workspace, run), run, examples=None))
    echo_lines([f"  started {run.started_at}, of pages observed {run.observed_at}"])
    echo_section("Notes", recorded.verdict.notes if recorded else (), _LISTED)
    echo_section("Pages that were not read", list(_unread(workspace, run)), _LISTED)
    echo_section("Invalid rows", row_errors(described["invalid_rows"]), _LISTED)
    folder = workspace.artifacts(run.spec).run_folder(run.id)
    if folder.is_dir():
        click.echo(f"\nFiles: {workspace.shown(folder)}")


@click.command()
@run_argument
@click.option("--reason", required=True, help="Why the rows are right. It is kept with the run.")
@pass_workspace
def approve(workspace: Workspace, run_id: int, reason: str) -> None:
    """Record that a quarantined run is right, which accepts it and moves the baseline."""
    run = approve_run(workspace, run_id, reason)
    report.refresh(workspace, run.spec)
    if run.applied:
        click.echo(f"Run {run.id} is approved, and is now the baseline of {run.spec}.")
        for line in taught(verdicts.find(workspace.db, run.id)):
            click.echo(f"The gate has {line}.")
        click.echo(f"The next `doit` delivers it, or at once: winnow replay {run.id}")
    else:
        click.echo(f"Run {run.id} is approved. A newer run stays the baseline of {run.spec}.")
        click.echo(f"To see what the sink still needs of it: winnow replay {run.id} --dry-run")


@click.command()
@run_argument
@pass_workspace
def reextract(workspace: Workspace, run_id: int) -> None:
    """Apply today's spec to a run's stored pages, with no request."""
    run, is_new = reextract_run(workspace, run_id)
    report.refresh(workspace, run.spec)
    if not is_new:
        click.echo(f"Today's spec gives the rows of run {run.id}, so there is no new run.")
    failed = run.state != "succeeded"
    echo_lines(summarize(workspace, _spec_of(workspace, run), run), err=failed)
    if failed:
        raise SystemExit(1)


def _line(run: Run) -> tuple[object, ...]:
    times = ((stamp or "")[:19].replace("T", " ") for stamp in (run.started_at, run.finished_at))
    note = run.reason or (f"truncated: {run.truncated}" if run.truncated else "")
    counts = (run.pages_fetched, run.pages_from_cache, run.rows_extracted)
    return (run.id, run.spec, *times, run.state, *counts, note)


def _spec_of(workspace: Workspace, run: Run) -> Spec | None:
    spec = report.load(workspace, run.spec)
    return spec if isinstance(spec, Spec) else None


def _unread(workspace: Workspace, run: Run) -> Iterator[str]:
    with suppress(WinnowError):  # the manifest goes with retention
        for page in crawls.pages(workspace.db, crawls.get(workspace.db, run.crawl_id)):
            if page.outcome in ("failed", "forbidden", "gone"):
                yield f"{page.url}: {page.outcome}: {page.reason}"
