"""From what each page gave to the lines of `rows.jsonl`."""

from collections.abc import Callable
from typing import BinaryIO

from pipeline.extract.duplicates import settle_duplicates, shared_marks
from pipeline.extract.plan import PageJob, PageRows, Part, Plan
from pipeline.extract.rows import RowMaker, encoded
from pipeline.model.crawl import Listed, Page, Unreadable
from pipeline.model.record import from_json
from pipeline.model.row import DetailPage, Row
from pipeline.parse.urls import identity

_WHY = {
    "failed": "failed",
    "forbidden": "is forbidden by robots.txt",
    "unreached": "was not reached",
    "skipped": "was not requested",
}


def assemble(
    plan: Plan,
    reading_of: Callable[[PageJob], PageRows],
    out: BinaryIO,
    filtered: BinaryIO | None = None,
    on_listed: Callable[[Listed], object] = lambda listed: None,
) -> list[Unreadable]:
    """Write the rows to `out`, which is empty and can be read back. One page is held at a time.

    `filtered` gets the rows that `extract.where` drops, and `on_listed` hears of each list of rows.
    """
    failures: dict[str, Unreadable] = {}

    def read(job: PageJob) -> PageRows:
        reading = reading_of(job)
        if reading.failure:
            failures.setdefault(job.address, Unreadable(job.address, job.snapshot, reading.failure))
        return reading

    join = _Join(plan, read) if plan.recipe.link else None
    marks = bytearray()
    places: dict[str | None, slice] = {}  # of each listing page's marks
    for job in plan.sources:
        reading = read(job)
        if join and reading.parts:
            reading = encoded(join.row(part, job) for part in from_json(reading.parts, list[Part]))
        out.writelines(reading.lines.unpacked())
        if plan.recipe.extract.rows:
            before = marks[places.get(plan.previous.get(job.address), slice(0))]
            rows = reading.lines.count + reading.filtered.count
            on_listed(Listed(job.address, rows, shared_marks(before, reading.marks)))
            places[job.address] = slice(len(marks), len(marks) + len(reading.marks))
        marks += reading.marks
        if filtered:
            filtered.writelines(reading.filtered.unpacked())
    settle_duplicates(out, marks)
    return list(failures.values())


class _Join:
    def __init__(self, plan: Plan, read: Callable[[PageJob], PageRows]) -> None:
        self._targets = plan.targets
        self._read = read
        self._maker = RowMaker(plan.recipe.extract)

    def row(self, part: Part, job: PageJob) -> Row:
        if not part.links:
            return self._maker.joined(part, job, None, None)
        link = next(filter(self._was_followed, part.links), part.links[0])
        target = self._targets.get(identity(link))
        if target is None:
            return self._maker.pending(part, job, link, "is not in this crawl")
        if isinstance(target, Page):
            if target.outcome == "gone":
                return self._maker.joined(part, job, None, None)
            why = ": ".join(filter(None, [_WHY[target.outcome], target.reason]))
            return self._maker.pending(part, job, link, why)
        reading = self._read(target)
        if reading.failure:
            return self._maker.pending(part, job, link, f"cannot be read: {reading.failure}")
        (more,) = from_json(reading.parts, list[Part])
        return self._maker.joined(part, job, more, DetailPage(target.address, target.snapshot))

    def _was_followed(self, link: str) -> bool:
        """`fetch.match` and `fetch.hosts` may pass over some of a row's links."""
        target = self._targets.get(identity(link))
        return isinstance(target, PageJob) or (target is not None and target.outcome != "skipped")
