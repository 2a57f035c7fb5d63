"""The gate stage, and the two ways in which a person reopens its question."""

from pipeline.model.crawl import Unreadable
from pipeline.model.errors import WinnowError
from pipeline.model.quality import Stats
from pipeline.model.record import digest_of, from_json, to_document
from pipeline.model.run import Approval, Run
from pipeline.model.spec import Spec
from pipeline.stages import extract, lifecycle, locking, specs
from pipeline.stages.extract import Extracted
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.rows import row_sets
from pipeline.store.workspace import Workspace

MAX_REASON_CHARACTERS = 2000


def is_due(workspace: Workspace, spec: Spec) -> bool:
    extracted = extract.latest(workspace, spec)
    if extracted is None or extracted.stats is None:
        return False
    artifacts = workspace.artifacts(spec.name)
    judged = artifacts.built("drift.json", _inputs(workspace, spec, extracted))
    return not (judged and artifacts.built("run.json", ""))


def gate(workspace: Workspace, spec: Spec) -> Run | None:
    """Give the latest rows their verdict. None if there are none to judge."""
    from pipeline.stages import verdict

    extracted = extract.latest(workspace, spec)
    if extracted is None or extracted.stats is None:
        return None
    artifacts = workspace.artifacts(spec.name)
    rows = verdict.RowsFile(
        artifacts.path("rows.jsonl"),
        extracted.rows,
        from_json(artifacts.path("stats.json").read_bytes(), Stats),
        from_json(artifacts.path("unreadable.json").read_bytes(), tuple[Unreadable, ...]),
    )
    run = verdict.conclude(workspace, spec, extracted.crawl, rows)
    report = to_document(verdict.describe(workspace, run))
    artifacts.archive(run.id, "manifest.jsonl", "rows.jsonl", "unreadable.json", "stats.json")
    disk.write(artifacts.run_folder(run.id) / "drift.json", report)
    for changed in {run, runs.current(workspace.db, spec.name) or run}:
        lifecycle.publish(workspace, changed)
    artifacts.write("drift.json", report, _inputs(workspace, spec, extracted))
    return run


def approve(workspace: Workspace, run_id: int, reason: str) -> Run:
    """Accept a quarantined run as it stands, on a person's word."""
    from pipeline.stages import verdict

    db, reason = workspace.db, reason.strip()
    if not 0 < len(reason) <= MAX_REASON_CHARACTERS:
        raise WinnowError(
            f"say why the run is right, in at most {MAX_REASON_CHARACTERS:,} characters"
        )
    spec = specs.load(workspace, runs.get(db, run_id).spec)
    with locking.holding(workspace, spec.name):
        run = runs.get(db, run_id)
        if run.state != "quarantined":
            raise WinnowError(
                f"the state of run {run.id} is {run.state}: only a quarantined run can be approved"
            )
        rows = row_sets.sha256_of(db, run) or ""
        with db.write(durable=True):
            runs.add_approval(db, Approval(run.id, rows, reason, workspace.clock.stamp()))
            run = verdict.accept(workspace, spec, run)
        report = to_document(verdict.describe(workspace, run))
        disk.write(workspace.artifacts(spec.name).run_folder(run.id) / "drift.json", report)
        lifecycle.publish(workspace, run)
    return run


def reextract(workspace: Workspace, run_id: int) -> tuple[Run, bool]:
    """Apply today's spec to a run's crawl. Gives the run with the result, and whether it is new."""
    db = workspace.db
    origin = runs.get(db, run_id)
    spec = specs.load(workspace, origin.spec)
    with locking.holding(workspace, spec.name), workspace.snapshot_lock(shared=True):
        crawl = crawls.get(db, origin.crawl_id)
        if not crawl.fetched:
            reason = runs.get(db, crawl.id).reason
            raise WinnowError(f"run {run_id} has no crawl to extract, as {reason}")
        before = runs.last_of_crawl(db, spec.name, crawl.id)
        if crawl == crawls.latest(db, spec.name, fetched=True):
            extract.extract(workspace, spec, forgotten=True)
            extract.stats(workspace, spec)
            gate(workspace, spec)
        else:
            _revisit(workspace, spec, crawl.id)
        run = runs.last_of_crawl(db, spec.name, crawl.id)
    return run, run.id != before.id


def _revisit(workspace: Workspace, spec: Spec, crawl_id: int) -> None:
    """Extract and judge an earlier crawl, leaving the latest files alone."""
    from pipeline.quality import profile
    from pipeline.stages import verdict

    crawl, artifacts = crawls.get(workspace.db, crawl_id), workspace.artifacts(spec.name)
    artifacts.folder.mkdir(parents=True, exist_ok=True)
    path = disk.aside(artifacts.path("rows.jsonl"))
    try:
        with path.open("x+b") as out:
            unreadable = tuple(extract.extract_crawl(workspace, spec, crawl, out))
        stats = profile(spec, extract.read_rows(path))
        rows = verdict.RowsFile(path, disk.sha256_of(path), stats, unreadable)
        run = verdict.conclude(workspace, spec, crawl, rows)
        folder = artifacts.run_folder(run.id)
        disk.write(folder / "stats.json", to_document(stats))
        disk.write(folder / "unreadable.json", to_document(unreadable))
        disk.write(folder / "drift.json", to_document(verdict.describe(workspace, run)))
        path.replace(folder / "rows.jsonl")
    finally:
        path.unlink(missing_ok=True)
    lifecycle.publish(workspace, run)


def _inputs(workspace: Workspace, spec: Spec, extracted: Extracted) -> str:
    db = workspace.db
    return digest_of(
        extracted,
        spec.extract,
        spec.drift,
        workspace.settings.drift_row_count_tolerance,
        runs.last_of_crawl(db, spec.name, extracted.crawl.id),
        runs.baseline(db, spec.name),
    )
