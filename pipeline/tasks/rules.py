"""The Makefile: what each stage reads and writes under `artifacts/NAME/`, and when it has work.

A stage runs when a file that it `reads` changed, when its `config` changed, when a file that it
`writes` is missing or was edited, or when `due` gives a reason that no file can show.
"""

from collections.abc import Callable

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.model.crawl import Crawl
from pipeline.model.record import Record
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.stages import deliver, extract, fetch, gate, robots, stats
from pipeline.stages.run import accepted_file, media
from pipeline.store.crawl import crawls
from pipeline.store.crawl import media as media_files
from pipeline.store.files.artifacts import Folder
from pipeline.store.files.spool import Spool
from pipeline.store.workspace import Workspace
from pipeline.tasks import console


class Work(Record, frozen=True):
    """One spec, and what this invocation wants of it."""

    workspace: Workspace
    spec: Spec
    online: bool  # the site may be contacted
    refresh: bool
    patient: bool  # a failure's back-off is waited out
    forgotten: bool
    ahead: Spool | None = None  # if extraction follows the crawl: what it has read meanwhile

    @property
    def inputs(self) -> tuple[Workspace, Spec, Crawl, Folder]:
        """For a stage that reads the last good crawl's files."""
        crawl = crawls.latest(self.workspace.db, self.spec.name, fetched=True)
        assert crawl is not None
        return self.workspace, self.spec, crawl, self.workspace.artifacts(self.spec.name)


class Rule(Record, frozen=True, kw_only=True):
    name: str
    doc: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...]
    cleans: tuple[str, ...] = ()  # of those, the ones that `doit clean` removes
    config: Callable[[Work], object] | None = None
    due: Callable[[Work], str | None] | None = None
    run: Callable[[Work], object]
    waits: Callable[[Work], bool] = lambda work: False  # for other machines, most of the time


def _crawl_due(work: Work) -> str | None:
    if work.online and work.refresh:
        return "refresh=1 asks for a crawl"
    return fetch.why_due(work.workspace, work.spec, patient=work.patient) if work.online else None


def _fetch_due(work: Work) -> str | None:
    if reason := _crawl_due(work):
        return reason
    if work.online and (files := media.due(work.workspace, work.spec, patient=work.patient)):
        return f"it is time to ask again for {count(len(files), 'linked file')}"
    return fetch.why_unpublished(work.workspace, work.spec)


def _robots(work: Work) -> None:
    if _crawl_due(work):  # `doit run -a` runs a task whatever it says, and must not crawl
        robots.robots(work.workspace, work.spec)


def _fetch(work: Work) -> None:
    workspace, spec, ahead = work.workspace, work.spec, work.ahead
    if _crawl_due(work):
        from pipeline.stages.extraction.ahead import reading_ahead

        with console.progress(spec.name) as update, reading_ahead(workspace, spec, ahead) as offer:
            fetch.fetch(workspace, spec, update, everything=work.refresh, on_page=offer)
    elif work.online and (files := media.due(workspace, spec, patient=work.patient)):
        with console.progress(spec.name, "downloading the files that it lacks") as update:
            media.retry(workspace, spec, files, update)
    fetch.publish(workspace, spec.name)


def _deliver_due(work: Work) -> str | None:
    if accepted_file.is_due(work.workspace, work.spec):
        return "accepted.jsonl is not the accepted table"
    return "the sink may lack accepted rows" if deliver.owed(work.workspace, work.spec) else None


def _has_remote_sink(work: Work) -> bool:
    return len(deliver.sink_files(work.workspace, work.spec)) < len(work.spec.by_sink())


def _deliver(work: Work) -> None:
    accepted_file.publish(work.workspace, work.spec)
    if deliver.owed(work.workspace, work.spec):
        delivered = deliver.deliver(work.workspace, work.spec, only_owed=True)
        for part in delivered.sinks or (delivered,):
            console.say([f"{part.sink}: {note}" for note in part.notes])


# Robots, fetch and deliver act on the world, so they read no file: a task that does runs again
# after any `doit forget`. The schedule and the ledger say when they have work.
RULES = (
    Rule(
        name="robots",
        doc="Ask robots.txt about the start URLs, if a crawl is due",
        writes=("robots.json",),
        due=_crawl_due,
        run=_robots,
        waits=lambda work: True,
    ),
    Rule(
        name="fetch",
        doc="Store the pages if a crawl is due, and missing files",
        writes=("manifest.jsonl", "fetches.jsonl"),
        due=_fetch_due,
        run=_fetch,
        waits=lambda work: True,
    ),
    Rule(
        name="extract",
        doc="Read rows from the stored pages",
        reads=("manifest.jsonl",),
        writes=("rows.jsonl", "filtered.jsonl", "listed.jsonl", "unreadable.json"),
        cleans=("rows.jsonl", "filtered.jsonl", "listed.jsonl", "unreadable.json"),
        config=lambda work: (
            work.spec.extract,
            work.spec.fetch.follow,
            media_files.revision(work.workspace.db, work.spec.name),
            EXTRACTOR_VERSION,
        ),
        run=lambda work: extract.extract(
            *work.inputs, reuse=not work.forgotten, ahead=work.ahead or ()
        ),
    ),
    Rule(
        name="stats",
        doc="Measure the rows",
        reads=("rows.jsonl", "filtered.jsonl"),
        writes=("stats.json",),
        cleans=("stats.json",),
        config=lambda work: (work.spec.extract.columns, work.spec.drift.numeric, EXTRACTOR_VERSION),
        run=lambda work: stats.stats(*work.inputs),
    ),
    Rule(
        name="gate",
        doc="Accept the run or quarantine it",
        reads=(
            "manifest.jsonl",
            "rows.jsonl",
            "filtered.jsonl",
            "listed.jsonl",
            "unreadable.json",
            "stats.json",
        ),
        writes=("drift.json", "run.json"),
        cleans=("drift.json", "run.json"),
        config=lambda work: (
            work.spec.extract,
            work.spec.drift,
            work.workspace.settings.drift_row_count_tolerance,
        ),
        due=lambda work: gate.why_due(work.workspace, work.inputs[2]),
        run=lambda work: gate.gate(*work.inputs),
    ),
    Rule(
        name="deliver",
        doc="Send accepted rows that the sink lacks",
        writes=("accepted.jsonl", "ledger.jsonl"),  # and each sink that is a file
        cleans=("accepted.jsonl",),
        due=_deliver_due,
        run=_deliver,
        waits=_has_remote_sink,
    ),
)
