"""The stages as doit sees them: when each has work, and how that is done."""

from collections.abc import Callable

from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.stages import deliver, extract, fetch, gate
from pipeline.stages.run import accepted_file, media
from pipeline.store.crawl.media import MediaFile
from pipeline.store.workspace import Workspace
from pipeline.tasks import console


class Work(Record, frozen=True):
    """One spec, and what this invocation wants of it."""

    workspace: Workspace
    spec: Spec
    offline: bool
    refresh: bool
    named: bool
    forgotten: bool
    beyond_fetch: bool  # a later stage is asked for too


class Step(Record, frozen=True):
    name: str
    doc: str
    is_due: Callable[[Work], bool]
    run: Callable[[Work], object]


def _crawl_is_due(work: Work) -> bool:
    if work.offline:
        return False
    return work.refresh or fetch.is_due(work.workspace, work.spec, patient=not work.named)


def _fetch_is_due(work: Work) -> bool:
    return _crawl_is_due(work) or bool(_files_due(work))


def _files_due(work: Work) -> list[MediaFile]:
    return [] if work.offline else media.due(work.workspace, work.spec, patient=not work.named)


def _robots(work: Work) -> None:
    if _crawl_is_due(work):  # `doit run -a` runs a task whatever it says, and must not crawl
        fetch.robots(work.workspace, work.spec)


def _fetch(work: Work) -> None:
    if _crawl_is_due(work):
        with console.progress(work.spec.name) as update:
            ahead = extract.head_start(work.workspace, work.spec) if work.beyond_fetch else None
            fetch.fetch(work.workspace, work.spec, update, ahead)
    elif files := _files_due(work):
        with console.progress(work.spec.name, "downloading the files that it lacks") as update:
            media.retry(work.workspace, work.spec, files, update)


def _deliver(work: Work) -> None:
    accepted_file.publish(work.workspace, work.spec)
    if deliver.owed(work.workspace, work.spec):
        deliver.deliver(work.workspace, work.spec)


STEPS = (
    Step(
        "robots", "Ask robots.txt about the start URLs, if a crawl is due", _crawl_is_due, _robots
    ),
    Step("fetch", "Store the pages if a crawl is due, and missing files", _fetch_is_due, _fetch),
    Step(
        "extract",
        "Read rows from the stored pages",
        lambda work: extract.extract_is_due(work.workspace, work.spec, forgotten=work.forgotten),
        lambda work: extract.extract(work.workspace, work.spec, forgotten=work.forgotten),
    ),
    Step(
        "stats",
        "Measure the rows",
        lambda work: extract.stats_are_due(work.workspace, work.spec),
        lambda work: extract.stats(work.workspace, work.spec),
    ),
    Step(
        "gate",
        "Accept the run or quarantine it",
        lambda work: gate.is_due(work.workspace, work.spec),
        lambda work: gate.gate(work.workspace, work.spec),
    ),
    Step(
        "deliver",
        "Send accepted rows that the sink lacks",
        lambda work: (
            accepted_file.is_due(work.workspace, work.spec)
            or deliver.owed(work.workspace, work.spec)
        ),
        _deliver,
    ),
)
