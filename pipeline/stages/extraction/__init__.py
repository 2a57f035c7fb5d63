"""Extraction at scale: the same rows as `extract_rows`, streamed, cached and in parallel."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from pipeline.extract.assembly import assemble
from pipeline.extract.plan import plan_for
from pipeline.model.crawl import Listed, Page, Unreadable
from pipeline.model.spec import Spec
from pipeline.stages.extraction.workers import namer, read_pages, unpack_reading
from pipeline.store.files import page_cache
from pipeline.store.files.snapshots import Snapshots


def write_rows(
    spec: Spec,
    pages: Iterable[Page],
    snapshots: Snapshots,
    out: BinaryIO,
    *,
    cache: Path | None = None,
    reuse: bool = True,
    ahead: Iterable[tuple[bytes, bytes]] = (),
    cluster: str | None = None,
    filtered: BinaryIO | None = None,
    on_listed: Callable[[Listed], object] = lambda listed: None,
) -> list[Unreadable]:
    """Write the lines of `rows.jsonl` to `out`, an empty file opened "w+b".

    `cache` keeps what each page gave, for the next call; `reuse=False` rebuilds it. `ahead` has
    readings that are made already, and `cluster` is the address of a Dask scheduler. None of them
    changes a byte of the result.
    """
    plan = plan_for(spec, pages)
    name_of = namer(plan.recipe)
    with page_cache.opened(cache) as readings:
        if not reuse:
            readings.keep_only(set())
        for name, packed in ahead:
            readings.put(name, packed)
        lacking = readings.keep_only(set(map(name_of, plan.jobs)))
        missing = [job for job in plan.jobs if name_of(job) in lacking]
        del lacking  # large, and the pool needs the memory
        with closing(read_pages(plan.recipe, missing, snapshots, cluster)) as results:
            for job, packed in results:
                readings.put(name_of(job), packed)
        return assemble(
            plan, lambda job: unpack_reading(readings.get(name_of(job))), out, filtered, on_listed
        )
