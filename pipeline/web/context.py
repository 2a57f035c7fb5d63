"""What the routes share: the request's workspace, and rendering."""

from collections.abc import Callable, Iterator
from pathlib import Path

from flask import current_app, g, request

from pipeline.report.render import render
from pipeline.store.workspace import Workspace

ROOT = "WINNOW_ROOT"


def root() -> Path:
    found: Path = current_app.config[ROOT]
    return found


def workspace(*, reopen: bool = False) -> Workspace:
    """Opened for each request, so that an edited `.env` or a restored database counts at once."""
    if reopen:
        close_workspace(None)
    if "workspace" not in g:
        g.workspace = Workspace.open(root())
    opened: Workspace = g.workspace
    return opened


def close_workspace(_: BaseException | None) -> None:
    if opened := g.pop("workspace", None):
        opened.close()


def streamed(produce: Callable[[Workspace], Iterator[bytes]]) -> Iterator[bytes]:
    """A body with a workspace of its own, as the request's is closed before a body is sent."""
    folder = root()

    def chunks() -> Iterator[bytes]:
        with Workspace.open(folder) as own:
            yield from produce(own)

    return chunks()


def page_number() -> int:
    return max(request.args.get("page", 1, type=int), 1)


def page(template: str, **values: object) -> str:
    return render(template, live=True, **values)
