"""`winnow reextract`: today's spec applied to the pages of a past run."""

from pipeline.model.errors import WinnowError
from pipeline.model.record import to_document
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages import extract
from pipeline.stages.gate import gate
from pipeline.stages.run import lifecycle, locking, specs
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace


def reextract_run(workspace: Workspace, run_id: int) -> tuple[Run, bool]:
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
    from pipeline.stages.run import verdict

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
