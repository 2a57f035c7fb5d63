"""The gate stage: rows and their statistics to a verdict."""

from pipeline.model.crawl import Unreadable
from pipeline.model.quality import Stats
from pipeline.model.record import digest_of, from_json, to_document
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages import extract
from pipeline.stages.extract import Extracted
from pipeline.stages.run import lifecycle
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace


def is_due(workspace: Workspace, spec: Spec) -> bool:
    extracted = extract.latest(workspace, spec)
    if extracted is None or extracted.stats is None:
        return False
    artifacts = workspace.artifacts(spec.name)
    judged = artifacts.built("drift.json", _inputs(workspace, spec, extracted))
    return not (judged and artifacts.built("run.json", ""))


def gate(workspace: Workspace, spec: Spec) -> Run | None:
    """Give the latest rows their verdict. None if there are none to judge."""
    from pipeline.stages.run import verdict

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
