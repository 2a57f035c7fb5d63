"""`winnow reextract`: today's spec applied to the pages of a past run."""

from contextlib import nullcontext

from pipeline.model.errors import WinnowError
from pipeline.model.run import Run
from pipeline.stages.extract import extract
from pipeline.stages.fetch import write_manifest
from pipeline.stages.gate import gate
from pipeline.stages.run import locking, specs
from pipeline.stages.stats import stats
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.workspace import Workspace


def reextract_run(workspace: Workspace, run_id: int) -> tuple[Run, bool]:
    """Apply today's spec to a run's crawl. Gives the run with the result, and whether it is new."""
    db = workspace.db
    origin = runs.get(db, run_id)
    spec = specs.load_crawled(workspace, origin.spec)
    with locking.holding(workspace, spec.name), workspace.snapshot_lock(shared=True):
        crawl, artifacts = crawls.get(db, origin.crawl_id), workspace.artifacts(spec.name)
        if not crawl.fetched:
            reason = runs.get(db, crawl.id).reason
            raise WinnowError(f"run {run_id} has no crawl to extract, as {reason}")
        before = runs.last_of_crawl(db, spec.name, crawl.id)
        is_latest = crawl == crawls.latest(db, spec.name, fetched=True)
        with nullcontext(artifacts) if is_latest else artifacts.scratch() as folder:
            write_manifest(workspace, crawl, folder)
            extract(workspace, spec, crawl, folder, reuse=False)
            stats(workspace, spec, crawl, folder)
            run = gate(workspace, spec, crawl, folder)
    return run, run.id != before.id
