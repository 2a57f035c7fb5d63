"""Repairing a spec from its quarantined run. No request is made."""

import codecs
import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from itertools import islice

from pipeline.commands import preview
from pipeline.extract import problems
from pipeline.learn.repair.editing import edited
from pipeline.learn.repair.mending import Repair, mend
from pipeline.learn.repair.proposal import RepairCase, SpecEdit
from pipeline.learn.teach.draft import Examples
from pipeline.model.crawl import Page
from pipeline.model.errors import SnapshotError, SpecError, WinnowError
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.spec import parse_spec
from pipeline.spec.text import decode, encoding_of
from pipeline.stages.run import locking, specs
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, verdicts
from pipeline.store.files import disk
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace

MAX_KNOWN_ROWS = 100_000

_ORDERED = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def repair(workspace: Workspace, name: str, *, apply: bool, examples: Examples = ()) -> Repair:
    """With `apply`, a repair that has no refusals is written into the spec's file."""
    specs.load_crawled(workspace, name)  # a name that is no spec's must not become a lock file
    with locking.holding(workspace, name) if apply else nullcontext():
        spec = specs.load(workspace, name)
        case = _case(workspace, spec, examples)
        found = mend(
            case,
            lambda text: _parse(workspace, spec, text),
            lambda mended: preview.extract(workspace, mended, case.pages),
        )
        if apply and found.spec:
            _rewrite(workspace, spec, found.spec, found.changes)
    return found


def _case(workspace: Workspace, spec: Spec, examples: Examples) -> RepairCase:
    db = workspace.db
    run = _broken_run(workspace, spec.name)
    baseline = runs.baseline(db, spec.name)
    rows = list(islice(accepted.rows(db, spec.name), MAX_KNOWN_ROWS))
    if baseline is None or not rows:
        raise WinnowError(
            f"{spec.name} has no accepted rows, so there are no known values to look for. "
            "`winnow learn` finds selectors from examples"
        )
    before: list[Page] = []
    with suppress(SnapshotError):  # pruned: the accepted rows still name their own pages
        before = list(crawls.pages(db, crawls.get(db, baseline.crawl_id)))
    recorded = verdicts.find(db, run.id)
    named = (
        frozenset(f.field for f in recorded.verdict.findings if f.field)
        if recorded
        else frozenset()
    )
    pages = list(crawls.pages(db, crawls.get(db, run.crawl_id)))
    return RepairCase(spec, rows, before, pages, workspace.snapshots.get, named, examples)


def _broken_run(workspace: Workspace, name: str) -> Run:
    run = runs.current(workspace.db, name)
    if run is not None and run.state == "failed" and run.cause != "spec":
        # An outage after a redesign must not hide the pages that show the redesign.
        crawl = crawls.latest(workspace.db, name, fetched=True)
        earlier = crawl and runs.last_of_crawl(workspace.db, name, crawl.id)
        run = earlier if earlier and earlier.state == "quarantined" else run
    if run is None:
        raise WinnowError(f"{name} has not run yet, so there is no quarantined run to repair")
    if run.state != "quarantined" and run.cause != "spec":
        state = (
            f"failed, as {run.reason}" if run.state == "failed" else f"has the state {run.state}"
        )
        raise WinnowError(f"there is no quarantined run to repair: run {run.id} of {name} {state}")
    return run


def _parse(workspace: Workspace, old: Spec, text: str) -> Spec:
    spec = parse_spec(old.name, text, workspace.root, old.file)
    if found := problems(spec):
        raise SpecError("\n".join(map(spec.locate, found)))
    return spec


def _rewrite(workspace: Workspace, old: Spec, new: Spec, changes: Sequence[SpecEdit]) -> None:
    """The same edit, made in the file's own bytes: its encoding, its marks and its line ends."""
    path = (workspace.root / old.file).resolve()
    body = path.read_bytes()
    if decode(body, old.file) != old.text:
        raise SpecError(f"{old.file} was edited meanwhile, and is left as it is: repair again")
    encoding = next((name for mark, name in _ORDERED if body.startswith(mark)), encoding_of(body))
    whole = body.decode(encoding)
    text = whole.lstrip("\ufeff").removesuffix("\x1a")
    head, _, tail = whole.partition(text)
    try:
        content = (head + edited(text, changes) + tail).encode(encoding)
    except UnicodeEncodeError:
        raise SpecError(f"{old.file}: {encoding} cannot hold the edit; save it in UTF-8") from None
    if _parse(workspace, old, decode(content, old.file)).extract != new.extract:
        raise SpecError(f"{old.file} cannot be edited in place; save it in UTF-8")
    with disk.replacing(path, durable=True) as file:
        file.write(content)
        os.fchmod(file.fileno(), path.stat().st_mode & 0o7777)
