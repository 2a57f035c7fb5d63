"""The gate stage: rows and their statistics to a verdict."""

from pipeline.model.crawl import Crawl
from pipeline.model.record import to_document
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages.run import lifecycle
from pipeline.store.db import runs
from pipeline.store.files.artifacts import Folder
from pipeline.store.workspace import Workspace


def why_due(workspace: Workspace, crawl: Crawl) -> str | None:
    """What no file shows: a crawl that found the same rows, or a new standard for held ones."""
    run = runs.last_of_crawl(workspace.db, crawl.spec, crawl.id)
    if run.edition is None:
        return f"the pages of run {crawl.id} have no verdict yet"
    baseline = runs.baseline(workspace.db, crawl.spec) if run.quarantined else None
    if baseline and baseline.id != run.baseline_id:
        return f"run {run.id} is quarantined, and run {baseline.id} has been accepted since"
    return None


def gate(workspace: Workspace, spec: Spec, crawl: Crawl, folder: Folder) -> Run:
    from pipeline.stages.run import verdict

    run = verdict.conclude(workspace, spec, crawl, folder)
    folder.write("drift.json", to_document(verdict.describe(workspace, run)))
    of_pages = () if spec.compare else ("manifest.jsonl", "unreadable.json")
    judged = (*of_pages, "rows.jsonl", "stats.json", "drift.json")
    workspace.artifacts(spec.name).archive(run.id, *judged, source=folder)
    for changed in {run, runs.current(workspace.db, spec.name) or run}:
        lifecycle.publish(workspace, changed)
    return run
