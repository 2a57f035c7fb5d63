"""The extract stage: a manifest of stored pages to rows."""

from collections.abc import Iterable

from pipeline.model.crawl import Crawl, Page
from pipeline.model.record import to_document, to_json
from pipeline.model.spec import Spec
from pipeline.stages.run import lifecycle
from pipeline.store.crawl import media
from pipeline.store.db import runs
from pipeline.store.files.artifacts import Folder
from pipeline.store.workspace import Workspace


def extract(
    workspace: Workspace,
    spec: Spec,
    crawl: Crawl,
    folder: Folder,
    *,
    reuse: bool = True,
    ahead: Iterable[tuple[bytes, bytes]] = (),
) -> None:
    """With `reuse`, a page that is as it was at the last extraction is not read again."""
    from pipeline.stages.extraction import write_rows

    is_latest = folder is workspace.artifacts(spec.name)
    with (
        lifecycle.working(workspace, runs.get(workspace.db, crawl.id), "extract"),
        folder.building("rows.jsonl") as out,
        folder.building("listed.jsonl") as listed,
        folder.building("filtered.jsonl") as filtered,
    ):
        unreadable = write_rows(
            spec,
            media.with_current_paths(workspace.db, spec.name, folder.lines("manifest.jsonl", Page)),
            workspace.snapshots,
            out,
            cache=workspace.state / "cache" / f"{spec.name}.pages" if is_latest else None,
            reuse=reuse,
            ahead=ahead,
            cluster=workspace.settings.extract_cluster,
            filtered=filtered,
            on_listed=lambda page: listed.write(to_json(page) + b"\n"),
        )
        folder.write("unreadable.json", to_document(unreadable))
