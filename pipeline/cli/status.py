"""`winnow status` and `winnow expire`."""

import click

from pipeline.cli.context import (
    echo_json,
    echo_section,
    echo_table,
    json_option,
    pass_workspace,
    spec_argument,
)
from pipeline.commands.expire import expire_rows
from pipeline.commands.status import SpecStatus, Status, report
from pipeline.model.clock import from_stamp
from pipeline.model.run import Run
from pipeline.model.wording import count, size, span
from pipeline.stages.run.problems import HealthProblem
from pipeline.stages.run.summary import stale_keys
from pipeline.store.crawl.hosts import HostState
from pipeline.store.workspace import Workspace
from pipeline.upkeep import notifier


@click.command()
@json_option
@pass_workspace
def status(workspace: Workspace, as_json: bool) -> None:
    """Show the health of everything. Exits with 1 if something needs a person."""
    notifier.check(workspace)
    found = report(workspace)
    if as_json:
        echo_json(found)
    else:
        _tables(found)
        stale = [f"{s.name}: {line}" for s in found.specs for line in stale_keys(workspace, s.name)]
        echo_section("Worth knowing", [*stale, *_lines(found.notices)])
        echo_section("Needs a person", _lines(found.problems))
        if found.ok:
            click.echo("\nAll is well.")
    if not found.ok:
        raise SystemExit(1)


@click.command()
@spec_argument
@pass_workspace
def expire(workspace: Workspace, name: str) -> None:
    """Let the rows that `status` calls unconfirmed go, unless the next crawl finds them."""
    if rows := expire_rows(workspace, name):
        click.echo(f"{name}: the next crawl removes {count(rows, 'row')}, unless it finds them.")
    else:
        click.echo(f"{name}: no row has been missing for long enough to expire.")


def _tables(found: Status) -> None:
    now = from_stamp(found.at)
    if found.specs:
        header = ("spec", "last run", "last good run", "next due")
        echo_table(header, (_spec(spec, now) for spec in found.specs), width=100)
    else:
        click.echo("There is no spec yet: write specs/NAME.yaml.")
    if found.hosts:
        click.echo()
        echo_table(("host", "state", "requests today", "robots.txt"), map(_host, found.hosts))
    used = found.snapshots
    click.echo(
        f"\n{count(used.count, 'snapshot')}, {size(used.bytes)} (limit {size(used.alert_bytes)})"
    )


def _spec(spec: SpecStatus, now: float) -> tuple[str, ...]:
    def run(shown: Run | None) -> str:
        if shown is None:
            return "none"
        return f"{shown.id} {shown.state}, {span(now - from_stamp(shown.started_at))} ago"

    if spec.next_due is None:
        due = "never: it is broken" if spec.enabled else "never: it is disabled"
    else:
        wait = from_stamp(spec.next_due) - now
        when = f"in {span(wait)}" if wait > 0 else "late" if spec.overdue else "now"
        due = f"{spec.next_due[:16].replace('T', ' ')} UTC, {when}"
    return spec.name, run(spec.last_run), run(spec.last_good_run), due


def _host(host: HostState) -> tuple[str, ...]:
    paused = host.paused_until and f"paused until {host.paused_until}"
    age = host.robots_age_seconds
    answer = host.robots_error or host.robots_status
    return (
        host.host,
        "refusing" if host.refusing_since else paused or "open",
        f"{host.requests_today:,} of {host.daily_budget:,}",
        "not asked" if age is None else f"{span(age)} old ({answer})",
    )


def _lines(problems: tuple[HealthProblem, ...]) -> list[str]:
    return [line for problem in problems for line in str(problem).split("\n")]
