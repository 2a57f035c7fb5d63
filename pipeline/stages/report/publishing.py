"""Writing `report.html` for the current run, and for every run that has a folder."""

from contextlib import suppress
from pathlib import Path

from pipeline.model.errors import BusyError, WinnowError
from pipeline.model.record import digest_of
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.report.views import RunStanding
from pipeline.stages.report.standing import is_overtaken, load, standing_of
from pipeline.stages.run import locking
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries
from pipeline.store.rows import excerpts
from pipeline.store.workspace import Workspace

REPORT = "report.html"
_HEAD_BYTES = 200  # a report names its inputs in its first tag


def publish(workspace: Workspace, name: str, spec: Spec | None) -> Path | None:
    """Bring the reports up to date. None if there is no run. The caller holds the spec's lock."""
    db, artifacts = workspace.db, workspace.artifacts(name)
    run = runs.current(db, name)
    if run is None:
        return None
    known = spec or load(workspace, name)
    now = standing_of(workspace, known, run)
    kept = artifacts.run_ids()
    inputs = digest_of(run, now, excerpts.activity(db, name, min(kept, default=run.id)))
    whole = all((artifacts.run_folder(run_id) / REPORT).is_file() for run_id in kept)
    if not (whole and artifacts.built(REPORT, inputs)):
        _write_earlier(workspace, known, run, kept)
        sent = deliveries.sent_by_run(db, name, run.id).get(run.id)
        page = _render(workspace, run, now, _mark(run, sent, now))
        if run.id in kept:
            disk.write(artifacts.run_folder(run.id) / REPORT, page)
        artifacts.write(REPORT, page, inputs)
    return artifacts.path(REPORT)


def refresh(workspace: Workspace, name: str) -> None:
    """`publish` for a caller without the lock. A process that has it will publish as it ends."""
    with suppress(BusyError), locking.holding(workspace, name):
        publish(workspace, name, None)


def _write_earlier(
    workspace: Workspace, spec: Spec | WinnowError, current: Run, kept: list[int]
) -> None:
    db, name, oldest = workspace.db, current.spec, min(kept, default=current.id)
    baseline, sent = runs.baseline(db, name), deliveries.sent_by_run(db, name, oldest)
    wanted = set(kept) - {current.id}
    for run in excerpts.runs_from(db, name, oldest):
        if run.id not in wanted:
            continue
        path = workspace.artifacts(name).run_folder(run.id) / REPORT
        head = _head(path)
        if _mark(run, sent.get(run.id), RunStanding(is_overtaken(run, baseline))) in head:
            continue
        now = standing_of(workspace, spec, run)
        if (mark := _mark(run, sent.get(run.id), now)) not in head:
            disk.write(path, _render(workspace, run, now, mark))


def _mark(run: Run, sent: int | None, now: RunStanding) -> str:
    """What a report was made from. One with nothing pending does not depend on today's spec."""
    pending = now.spec_error or now.stage_errors or (now.delivery and now.delivery.owed)
    return digest_of(run, sent, now.overtaken, now if pending else None)[:32]


def _head(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES).decode("latin-1")
    except FileNotFoundError:
        return ""


def _render(workspace: Workspace, run: Run, now: RunStanding, mark: str) -> bytes:
    from pipeline.report.render import render
    from pipeline.stages.report import run_page, samples

    samples.keep(workspace, run)
    view = run_page.gather(workspace, run, now)
    return render("run.html", live=False, view=view, inputs=mark).encode()
