"""A spec's files once their crawl is over: retries, the summary, and what the gate must know."""

from collections.abc import Callable, Iterator

from pipeline.model.clock import from_stamp
from pipeline.model.crawl import Crawl, Progress
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.model.wording import count, printable
from pipeline.stages.run.seeds import seeds_of
from pipeline.store.crawl import crawls, media
from pipeline.store.crawl.media import MediaFile
from pipeline.store.files.media_folder import MediaFolder
from pipeline.store.workspace import Workspace

_EXAMPLES = 3


def due(workspace: Workspace, spec: Spec, *, patient: bool) -> list[MediaFile]:
    """The last good crawl's files to ask for now.

    A `patient` caller waits out the back-off. Any other also looks for lost and altered copies.
    """
    crawl = _last_crawl(workspace, spec.name) if spec.fetch.media else None
    if crawl is None:
        return []
    if patient:
        now = workspace.clock.now()
        amiss = media.amiss(workspace.db, spec.name, crawl.id)
        return [file for file in amiss if file.retry_at and from_stamp(file.retry_at) <= now]
    folder = MediaFolder(workspace, spec.name)
    return [
        file
        for file in media.linked(workspace.db, spec.name, crawl.id)
        if file.retry_at or (file.path and not folder.is_sound(file))
    ]


def retry(
    workspace: Workspace,
    spec: Spec,
    files: list[MediaFile],
    on_progress: Callable[[Progress], None],
) -> None:
    from pipeline.fetch.media.rounds import between_crawls
    from pipeline.fetch.policy import Policy

    crawl = _last_crawl(workspace, spec.name)
    complete = bool(crawl and crawl.result and crawl.result.media and crawl.result.media.all_seen)
    with Policy(workspace, spec, seeds_of(workspace, spec)) as policy:
        between_crawls(policy, spec, files, on_progress, complete=complete)


def summary(workspace: Workspace, run: Run) -> Iterator[str]:
    """What the run's crawl did and, if it is the last, how its files stand now."""
    crawl = crawls.get(workspace.db, run.crawl_id)
    counts = crawl.result.media if crawl.result else None
    if counts is None or not counts.linked:
        return
    is_last = crawl == _last_crawl(workspace, run.spec)
    if run.id == crawl.id:
        figures = (
            (counts.downloaded, "downloaded"),
            (counts.unchanged, "unchanged"),
            (counts.failed, "failed"),
            (counts.waiting, "not reached"),
        )
        parts = ", ".join(f"{number:,} {what}" for number, what in figures if number)
        yield f"{count(counts.linked, 'file')} linked: {parts}"
    if is_last:
        still = shortfall(workspace, run.spec)
        yield from still
        if not still and (counts.failed or counts.waiting):
            yield "no linked file is missing now"


def shortfall(workspace: Workspace, name: str) -> list[str]:
    """A sentence for each of the commonest reasons why files are missing or may be out of date."""
    crawl = _last_crawl(workspace, name)
    groups: dict[tuple[str | None, bool, bool], list[MediaFile]] = {}
    for file in media.amiss(workspace.db, name, crawl.id) if crawl else ():
        groups.setdefault((file.reason, not file.path, not file.retry_at), []).append(file)
    largest = sorted(groups.values(), key=len, reverse=True)
    lines = [_sentence(files) for files in largest[:_EXAMPLES]]
    if rest := sum(map(len, largest[_EXAMPLES:])):
        lines.append(f"{count(rest, 'more file')} not downloaded: manifest.jsonl has the reasons")
    return lines


def links_unmet(workspace: Workspace, spec: Spec, crawl_id: int) -> int:
    """How many of the crawl's links lead to files that there is no copy of."""
    amiss = media.amiss(workspace.db, spec.name, crawl_id) if spec.fetch.media else ()
    return sum(file.links for file in amiss if file.path is None)


def _last_crawl(workspace: Workspace, name: str) -> Crawl | None:
    return crawls.latest(workspace.db, name, fetched=True)


def _sentence(files: list[MediaFile]) -> str:
    first = files[0]
    state = "kept as last downloaded" if first.path else "not downloaded"
    retry_at = min(file.retry_at or "" for file in files)
    when = f"from {retry_at[:16].replace('T', ' ')} UTC" if retry_at else "at the next crawl"
    return (
        f"{count(len(files), 'file')} {state}, such as {printable(first.url, 200)}: "
        f"{first.reason or 'the crawl was interrupted'}. Next try: {when}"
    )
