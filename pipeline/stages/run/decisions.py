"""`specs/NAME.decisions.csv`: what people have decided about a comparison's offers."""

from collections.abc import Iterable

from pipeline.compare.decisions import read_decisions, with_decisions
from pipeline.model.comparison import Decision, decisions_file
from pipeline.model.errors import SpecError
from pipeline.model.wording import size
from pipeline.spec.text import decode, read_text
from pipeline.store.files import disk
from pipeline.store.files.locks import FileLock
from pipeline.store.workspace import Workspace

MAX_BYTES = 20_000_000


def read(workspace: Workspace, name: str) -> list[Decision]:
    return read_decisions(_text(workspace, name), decisions_file(name))


def add(workspace: Workspace, name: str, decisions: Iterable[Decision]) -> None:
    """It has a lock of its own, so that a person never waits for a run."""
    file = decisions_file(name)
    with FileLock(workspace.state / "locks" / f"{name}.decisions.lock"):
        text = with_decisions(_text(workspace, name), file, decisions)
        # Without the mark, Excel takes UTF-8 for its own code page.
        body = text.encode("utf-8" if text.isascii() else "utf-8-sig")
        if len(body) > MAX_BYTES:
            raise SpecError(f"{file}: it would be over the limit of {size(MAX_BYTES)}")
        decode(body, file)  # a key with a control character would leave it unreadable
        with disk.replacing(workspace.path(file).resolve(), durable=True) as out:
            out.write(body)


def _text(workspace: Workspace, name: str) -> str:
    path = workspace.path(decisions_file(name))
    return read_text(path, MAX_BYTES, decisions_file(name)) if path.exists() else ""
