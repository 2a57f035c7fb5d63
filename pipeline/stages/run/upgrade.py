"""After an upgrade: what today's extractor makes of the very pages that the table came from.

The gate compares a run with that, so it sees what the site changed, and not what Winnow did.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from msgspec.structs import replace

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.extract.corrections import corrected
from pipeline.model.errors import SnapshotError, SpecError
from pipeline.model.quality import Stats
from pipeline.model.record import Record, from_json
from pipeline.model.row import Change, Row
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.model.wording import contrasted, count
from pipeline.quality import profile
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.rows import accepted, corrections
from pipeline.store.workspace import Workspace

Pair = tuple[Row, Row]


class Upgrade(Record, frozen=True):
    stats: Stats | None = None  # of the baseline's crawl, where they differ from those on record
    remarks: tuple[str, ...] = ()


def read_table_again(workspace: Workspace, spec: Spec) -> Upgrade:
    """Records the corrections, if an older extractor read the baseline. It makes no request."""
    db = workspace.db
    baseline = runs.baseline(db, spec.name)
    recorded = baseline and verdicts.find(db, baseline.id)
    if not (baseline and recorded) or recorded.extractor == EXTRACTOR_VERSION or spec.compare:
        return Upgrade()
    pairs: list[Pair] = []
    stats = None
    for run in (runs.get(db, run_id) for run_id in accepted.confirming_runs(db, spec.name)):
        then = replace(spec, extract=specs.get(db, run.spec_id).extract)
        old = partial(accepted.rows, db, spec.name, confirmed_by=run.id)
        wanted = None if run == baseline else _snapshots_of(old())
        # Rows whose pages were pruned are corrected when the site shows them again.
        with suppress(SnapshotError, SpecError), _read(workspace, then, run, wanted) as new:
            pairs += (found := list(corrected(old, new())))
            stats = profile(then, new()) if found and run == baseline else stats
    with db.write():
        corrections.save(db, spec.name, (pair for pair in pairs if pair[1].valid))
    return Upgrade(stats, tuple(_remarks(pairs)))


def _snapshots_of(rows: Iterable[Row]) -> set[str]:
    return {page.snapshot for row in rows for page in (row, row.detail) if page}


@contextmanager
def _read(
    workspace: Workspace, spec: Spec, run: Run, snapshots: set[str] | None
) -> Iterator[Callable[[], Iterator[Row]]]:
    """The rows of the run's crawl, or of those of its pages that have these snapshots."""
    from pipeline.stages.extraction import write_rows

    pages = crawls.pages(workspace.db, crawls.get(workspace.db, run.crawl_id))
    if snapshots is not None:
        pages = (p for p in pages if p.kind == "media" or not p.snapshot or p.snapshot in snapshots)
    with tempfile.TemporaryFile(dir=workspace.state) as out:
        write_rows(spec, pages, workspace.snapshots, out)

        def rows() -> Iterator[Row]:
            out.seek(0)
            return (from_json(line, Row) for line in out)

        yield rows


def _remarks(pairs: list[Pair]) -> Iterator[str]:
    valid = [(old, new) for old, new in pairs if new.valid]
    fields: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for old, new in valid:
        for name in Change("changed", "", old.data, new.data).fields:
            fields[name] += 1
            if name not in examples:
                examples[name] = " is now ".join(contrasted(old.data.get(name), new.data.get(name)))
    if valid:
        yield f"this version of Winnow corrects {count(len(valid), 'row')} that it once misread"
    yield from (
        f"corrected {name} in {count(n, 'row')}: {examples[name]}" for name, n in fields.items()
    )
    if keys := sum(old.key != new.key for old, new in valid):
        yield f"corrected {count(keys, 'key')}, whose rows keep their history"
    if refused := len(pairs) - len(valid):
        yield f"this version of Winnow refuses {count(refused, 'row')} that it once took"
