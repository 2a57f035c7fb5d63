"""`winnow expire`: a person's word that rows which no crawl confirms have left the site."""

from pipeline.stages.run import freshness, locking, specs
from pipeline.store.files import logs
from pipeline.store.rows import absence
from pipeline.store.workspace import Workspace


def expire_rows(workspace: Workspace, name: str) -> int:
    """Let the rows that `winnow status` calls unconfirmed go, unless the next crawl finds them."""
    spec = specs.load(workspace, name)
    with locking.holding(workspace, spec.name), workspace.db.write(durable=True):
        cutoff = freshness.cutoff(workspace, spec)
        rows = absence.clear_for_removal(workspace.db, spec.name, cutoff.id) if cutoff else 0
    logs.write(workspace, "expire", spec=spec.name, rows=rows)
    return rows
