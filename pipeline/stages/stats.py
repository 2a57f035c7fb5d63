"""The stats stage: rows to the figures that the gate compares."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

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

    noted: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for row in folder.lines("rows.jsonl", Row):
            for note in row.notes:
                noted[note.field or ""] += 1
            yield row

    with lifecycle.working(workspace, runs.get(workspace.db, crawl.id), "stats"):
        figures = profile(spec, rows())
        filtered = sum(1 for _ in folder.lines("filtered.jsonl", Row)) if spec.extract.where else 0
        folder.write("stats.json", to_document(replace(figures, filtered=filtered, noted=noted)))
