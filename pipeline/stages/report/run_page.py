"""Gathering the page of one run, for `report.html` and for `winnow serve` alike."""

from collections.abc import Iterator

from pipeline.model.run import Run
from pipeline.report.views import RunStanding, RunView, first
from pipeline.stages.report import samples
from pipeline.stages.run import summary
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.db.verdicts import VerdictRecord
from pipeline.store.workspace import Workspace

MAX_FINDINGS = 10


def gather(workspace: Workspace, run: Run, standing: RunStanding) -> RunView:
    db = workspace.db
    version = specs.get(db, run.spec_id)
    judged = verdicts.find(db, run.id)
    compared = verdicts.find(db, run.baseline_id) if run.baseline_id else None
    return RunView(
        run=run,
        standing=standing,
        excerpts=samples.of_run(workspace, run),
        crawl=crawls.get(db, run.crawl_id).result,
        approval=runs.approval(db, run.id),
        spec_version=version.version,
        spec_text=first(version.text.splitlines(), limit=samples.MAX_SPEC_LINES),
        before=compared.stats if compared else None,
        after=judged.stats if judged else None,
        findings=first(judged.verdict.findings if judged else (), limit=MAX_FINDINGS),
        notes=tuple(_notes(workspace, run, judged)) if judged else (),
        unreadable=first(judged.unreadable if judged else ()),
    )


def _notes(workspace: Workspace, run: Run, judged: VerdictRecord) -> Iterator[str]:
    yield from judged.verdict.notes
    learnt = (f"learnt: {line}" for line in summary.learnt(workspace.db, judged))
    for line in (*summary.absences(run, judged), *learnt):
        yield f"{line[0].upper()}{line[1:]}."
