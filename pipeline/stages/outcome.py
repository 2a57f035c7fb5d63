"""The last stage: how things stand with a spec, once the others have had their turn."""

from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.stages import report
from pipeline.stages.run.summary import Start, headline, summarize, work_done
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs, stage_errors
from pipeline.store.db.stage_errors import StageError
from pipeline.store.workspace import Workspace

_NOT_ACCEPTED = ("failed", "quarantined")


class Outcome(Record, frozen=True):
    ok: bool
    lines: list[str]


def conclude(
    workspace: Workspace,
    name: str,
    spec: Spec | WinnowError,
    start: Start,
    idle: bool,
    offline: bool,
) -> Outcome:
    """Write the report, and sum up. `idle` says that no stage ran. The caller holds the lock."""
    if isinstance(spec, WinnowError):
        report.publish(workspace, name, None)
        return Outcome(False, [f"{name}: the spec broke:", str(spec)])
    specs.register(workspace.db, spec, workspace.clock.stamp())
    run, page = runs.current(workspace.db, name), report.publish(workspace, name, spec)
    stages = {error.message: error.stage for error in stage_errors.of_spec(workspace.db, name)}
    errors = [f"{name}: {stage} failed: {message}" for message, stage in stages.items()]
    if run is None or page is None:
        return Outcome(False, errors or [_never_crawled(name)])
    ok = run.state == "succeeded" and not errors
    lines = work_done(workspace, spec, run, start, idle and not errors)
    if (last := runs.last_verdict(workspace.db, name)) and last.crawl_id > run.crawl_id:
        errors.append(headline(last))  # the site's trouble outlasts a new reading of old pages
        ok &= offline
    return Outcome(ok, [*lines, f"  report: {workspace.shown(page)}", *errors])


def refusal(workspace: Workspace, name: str, stage: str) -> list[str] | None:
    """Why a stage that was asked for by itself must count as failed, if it must."""
    run = runs.current(workspace.db, name)
    if stage not in ("robots", "fetch") and not crawls.latest(workspace.db, name, fetched=True):
        return [_never_crawled(name)]
    bad = {"fetch": ("failed",), "gate": _NOT_ACCEPTED, "deliver": _NOT_ACCEPTED}.get(stage, ())
    return summarize(workspace, None, run) if run and run.state in bad else None


def note(workspace: Workspace, name: str, stage: str, error: str | None) -> None:
    """Remember a stage's error for the summary and `winnow status`, or that it has none."""
    if error is None:
        stage_errors.clear(workspace.db, name, stage)
    else:
        stage_errors.note(workspace.db, StageError(name, stage, error, workspace.clock.stamp()))


def _never_crawled(name: str) -> str:
    return f"{name}: no pages are stored yet. `doit run spec:{name}` crawls them"
