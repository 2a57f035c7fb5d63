"""The stats stage: rows to the figures that the gate compares."""

from pipeline.model.crawl import Crawl
from pipeline.model.record import to_document
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.stages.run import lifecycle
from pipeline.store.db import runs
from pipeline.store.files.artifacts import Folder
from pipeline.store.workspace import Workspace


def stats(workspace: Workspace, spec: Spec, crawl: Crawl, folder: Folder) -> None:
    from pipeline.quality import profile

    with lifecycle.working(workspace, runs.get(workspace.db, crawl.id), "stats"):
        folder.write("stats.json", to_document(profile(spec, folder.lines("rows.jsonl", Row))))
