"""The robots and fetch stages: a spec to a manifest of stored pages."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pipeline.model.clock import from_stamp
from pipeline.model.crawl import Crawl, Failure, Progress
from pipeline.model.record import to_document, to_json
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages.run import lifecycle, schedule
from pipeline.stages.run.seeds import asked, seeds_of
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.fetch.crawl import OnParsed


def is_due(workspace: Workspace, spec: Spec, *, patient: bool) -> bool:
    digest = asked(spec, seeds_of(workspace, spec))
    moment = schedule.due_at(workspace, spec, digest, patient=patient)
    return moment is None or moment <= workspace.clock.now()


def robots(workspace: Workspace, spec: Spec) -> None:
    from pipeline.fetch.preflight import check_robots

    answers = check_robots(workspace, spec, seeds_of(workspace, spec))
    workspace.artifacts(spec.name).write("robots.json", to_document(answers))


def fetch(
    workspace: Workspace,
    spec: Spec,
    on_progress: Callable[[Progress], None],
    on_parsed: "OnParsed | None" = None,
) -> Run:
    from pipeline.fetch.crawl import crawl

    db, seeds = workspace.db, seeds_of(workspace, spec)
    for run_id, _ in runs.running(db, spec.name):
        lifecycle.fail(workspace, run_id, Failure("interrupted", "a newer crawl came first"))
    resume = _resumable(workspace, spec)
    with db.write():
        run = lifecycle.open_run(workspace, spec, "fetch")
        crawls.begin(db, run, asked(spec, seeds))
    with lifecycle.working(workspace, run, "fetch"):
        pages, result = crawl(workspace, spec, run.id, seeds, on_progress, resume, on_parsed)
        with db.write():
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
        _publish(workspace, run, ended)
    return run


def publish_manifest(workspace: Workspace, crawl: Crawl) -> None:
    """Make `manifest.jsonl` this crawl's, unless it is. The database has the original."""
    artifacts, digest = workspace.artifacts(crawl.spec), crawl.manifest or ""
    if not artifacts.built("manifest.jsonl", digest):
        with artifacts.building("manifest.jsonl", digest) as out:
            out.writelines(crawls.manifest(workspace.db, crawl))


def _resumable(workspace: Workspace, spec: Spec) -> list[int]:
    """The crawls that died just before, and so recently that what they stored still counts."""
    now = workspace.clock.now()
    oldest = now - schedule.slot_length(spec.schedule, now)
    return [
        crawl.id
        for crawl in crawls.since_last_fetched(workspace.db, spec.name)
        if crawl.result is None and from_stamp(crawl.started_at) > oldest
    ]


def _publish(workspace: Workspace, run: Run, crawl: Crawl) -> None:
    from pipeline.store.crawl import fetches

    artifacts = workspace.artifacts(run.spec)
    with artifacts.building("fetches.jsonl") as out:
        out.writelines(to_json(line) + b"\n" for line in fetches.of_run(workspace.db, run.id))
    artifacts.archive(run.id, "fetches.jsonl")
    if artifacts.path("robots.json").is_file():
        artifacts.archive(run.id, "robots.json")
    if crawl.fetched:
        publish_manifest(workspace, crawl)
        artifacts.archive(run.id, "manifest.jsonl")
    else:  # the last good manifest stays in place, beside the rows that came from it
        with disk.replacing(artifacts.run_folder(run.id) / "manifest.jsonl") as out:
            out.writelines(crawls.manifest(workspace.db, crawl))
    lifecycle.publish(workspace, run)
