"""The fetch stage: a spec to a manifest of stored pages."""

import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pipeline.model.clock import from_stamp
from pipeline.model.crawl import Crawl, CrawlResult, Failure, Page, Progress
from pipeline.model.record import to_json
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.spec.dates import DATE
from pipeline.stages.run import lifecycle, schedule
from pipeline.stages.run.seeds import asked, seeds_of
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.files.artifacts import Folder
from pipeline.store.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.fetch.recheck import Recheck

PAUSE_SECONDS = 600  # a list may move within this time under any crawl of some size

# Paced crawls end together, and each needs a connection and zstd streams to write its files.
_ending = threading.BoundedSemaphore(4)


def why_due(workspace: Workspace, spec: Spec, *, patient: bool) -> str | None:
    digest, last = asked(spec, seeds_of(workspace, spec)), crawls.latest(workspace.db, spec.name)
    moment = schedule.due_at(workspace, spec, digest, patient=patient)
    if last is None:
        return "the site has never been crawled"
    if moment is not None and moment > workspace.clock.now():
        return None
    if last.asked != digest:
        return "the spec asks for other pages than the last crawl did"
    if not last.fetched:
        return f"the crawl of run {last.id} did not succeed"
    return f"a crawl is due by the schedule ({spec.schedule.text})"


def fetch(
    workspace: Workspace,
    spec: Spec,
    on_progress: Callable[[Progress], None],
    *,
    everything: bool = False,
    on_page: Callable[[Page], None] | None = None,
) -> Run:
    """With `everything`, `fetch.recheck` spares no page. `on_page` hears the manifest grow."""
    from pipeline.fetch.crawl import crawl
    from pipeline.fetch.recheck import Recheck

    db, seeds = workspace.db, seeds_of(workspace, spec)
    for run_id, _ in runs.running(db, spec.name):
        lifecycle.fail(workspace, run_id, Failure("interrupted", "a newer crawl came first"))
    resume = _resumable(workspace, spec)
    with db.write():
        run = lifecycle.open_run(workspace, spec, "fetch")
        crawls.begin(db, run, asked(spec, seeds))
    with lifecycle.working(workspace, run, "fetch"):
        since, recheck = (resume[0] if resume else run).started_at, None
        if spec.fetch.recheck:
            from pipeline.extract.glance import Glance

            recheck = Recheck(workspace, spec, run, since, Glance(spec), everything=everything)
        resumed = [earlier.id for earlier in resume]
        pages, result = crawl(
            workspace, spec, run.id, seeds, on_progress, resumed, recheck, on_page
        )
        if from_stamp(run.started_at) - from_stamp(since) > PAUSE_SECONDS:
            result = replace(result, paused=True)
        db.release()
        with _ending:
            run = _end(workspace, spec, run, pages, result, recheck)
    return run


def _end(
    workspace: Workspace,
    spec: Spec,
    run: Run,
    pages: list[Page],
    result: CrawlResult,
    recheck: "Recheck | None",
) -> Run:
    from pipeline.store.crawl import rechecks

    db = workspace.db
    with db.write():
        if not (result.failure or result.gaps):
            _forget_past_days(workspace, spec, pages)
        ended = crawls.end(db, run, pages, result)
        run = runs.update(
            db,
            run.id,
            pages_fetched=result.pages_fetched,
            pages_from_cache=result.pages_from_cache,
            truncated=result.truncated,
        )
        if result.failure:
            run = runs.fail(db, run.id, result.failure, workspace.clock.stamp())
        elif recheck:
            recheck.save()
        else:
            rechecks.forget(db, spec.name, run.id)
    _write_fetches(workspace, ended, workspace.artifacts(spec.name))
    publish(workspace, spec.name)
    _archive(workspace, run, ended)
    return run


def _forget_past_days(workspace: Workspace, spec: Spec, pages: list[Page]) -> None:
    """A URL's last copy is kept for good, which for dated URLs would be one more each day."""
    from pipeline.store.crawl import fetches

    is_dated = any(map(DATE.search, spec.fetch.start))
    if last := crawls.latest(workspace.db, spec.name, fetched=True) if is_dated else None:
        old, new = (
            {url for page in some for url in (page.url, page.address)}
            for some in (crawls.pages(workspace.db, last), pages)
        )
        fetches.forget(workspace.db, old - new)


def why_unpublished(workspace: Workspace, spec: Spec) -> str | None:
    names = [name for name, _ in _unpublished(workspace, spec.name)]
    return f"{names[0]} is missing or was edited, and the database has it" if names else None


def publish(workspace: Workspace, spec: str) -> None:
    """Write anew from the database what is missing or was edited. It makes no request."""
    for name, crawl in _unpublished(workspace, spec):
        write = write_manifest if name == "manifest.jsonl" else _write_fetches
        write(workspace, crawl, workspace.artifacts(spec))


def write_manifest(workspace: Workspace, crawl: Crawl, folder: Folder) -> None:
    with folder.building("manifest.jsonl", crawl.manifest or "") as out:
        out.writelines(crawls.manifest(workspace.db, crawl))


def _write_fetches(workspace: Workspace, crawl: Crawl, folder: Folder) -> None:
    from pipeline.store.crawl import fetches

    with folder.building("fetches.jsonl") as out:
        out.writelines(to_json(line) + b"\n" for line in fetches.of_run(workspace.db, crawl.id))


def _unpublished(workspace: Workspace, name: str) -> Iterator[tuple[str, Crawl]]:
    """After a failed crawl, the last good manifest stays, beside the rows that came from it."""
    artifacts, last = workspace.artifacts(name), crawls.latest(workspace.db, name)
    if last and last.result and last.result.shops:  # a comparison has no pages
        return
    good = last if last and last.fetched else crawls.latest(workspace.db, name, fetched=True)
    if good and not artifacts.built("manifest.jsonl", good.manifest):
        yield "manifest.jsonl", good
    if last and not artifacts.built("fetches.jsonl"):
        yield "fetches.jsonl", last


def _resumable(workspace: Workspace, spec: Spec) -> list[Crawl]:
    """The crawls that died just before, and so recently that what they stored still counts."""
    now = workspace.clock.now()
    longest_crawl = spec.fetch.limits.seconds or workspace.settings.run_max_seconds
    oldest = now - longest_crawl - schedule.slot_length(spec.schedule, now)
    return [
        crawl
        for crawl in crawls.since_last_fetched(workspace.db, spec.name)
        if crawl.result is None and oldest < from_stamp(crawl.started_at) <= now
    ]


def _archive(workspace: Workspace, run: Run, crawl: Crawl) -> None:
    artifacts = workspace.artifacts(run.spec)
    artifacts.archive(run.id, "fetches.jsonl")
    if artifacts.path("robots.json").is_file():
        artifacts.archive(run.id, "robots.json")
    if crawl.fetched:
        artifacts.archive(run.id, "manifest.jsonl")
    else:
        write_manifest(workspace, crawl, Folder(artifacts.run_folder(run.id)))
    lifecycle.publish(workspace, run)
