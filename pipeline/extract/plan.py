"""Which pages of a crawl are read, and everything that reading one depends on."""

import sys
from collections.abc import Iterable

from msgspec.structs import replace

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.extract.lines import Lines
from pipeline.model.crawl import Page
from pipeline.model.record import Record
from pipeline.model.row import Data, FieldError
from pipeline.model.spec import Extract, Source, Spec
from pipeline.parse.urls import identity


class Recipe(Record, frozen=True):
    """What all pages share. With a PageJob, it decides the PageRows, and names them in a cache."""

    version: int
    extract: Extract
    link: Source | None  # from a row to its detail page
    media: dict[str, str]  # stored paths by URL identity, if any field wants them
    paged: bool
    rendered: bool


class PageJob(Record, frozen=True, gc=False):
    """One stored page to read."""

    address: str
    snapshot: str
    content_type: str | None
    seen_at: str | None
    is_detail: bool


class Part(Record, frozen=True):
    """The values that one page gives to one row."""

    data: Data
    errors: tuple[FieldError, ...] = ()
    links: tuple[str, ...] = ()  # to its detail page


class PageRows(Record, frozen=True, omit_defaults=True):
    """What a page gave: finished rows, or parts that wait to be joined, or why it gave neither."""

    lines: Lines = Lines()
    marks: bytes = b""  # one for each line: see `duplicates.mark_of`
    parts: bytes = b""  # JSON, which keeps a Decimal exact
    failure: str | None = None
    filtered: Lines = Lines()  # the lines that `extract.where` dropped


class Plan(Record, frozen=True):
    recipe: Recipe
    sources: list[PageJob]  # the pages that give rows, in the manifest's order
    targets: dict[str, PageJob | Page]  # by identity: a detail page, or the entry that says why not
    details: list[PageJob]
    previous: dict[str, str] = {}  # noqa: RUF012 - by address: the page before it in its listing

    @property
    def jobs(self) -> list[PageJob]:
        return self.sources + self.details


def plan_for(spec: Spec, pages: Iterable[Page]) -> Plan:
    extract, follow = spec.extract, spec.fetch.follow
    link = follow[-1] if extract.detail and follow else None
    wants_media = any(column.type == "media" for column in extract.columns)
    if link or wants_media or extract.rows:  # for any other spec, one pass will do
        pages = list(pages)
    recipe = Recipe(
        version=EXTRACTOR_VERSION,
        extract=extract,
        link=link,
        media=_media_paths(pages) if wants_media else {},
        paged=spec.fetch.paging is not None,
        rendered=spec.fetch.render is not None,
    )
    level = len(follow) - bool(link)
    sources = _jobs((p for p in pages if p.kind == "page" and p.level == level), is_detail=False)
    previous = _previous([p for p in pages if p.level == level]) if extract.rows else {}
    if not link:
        return Plan(recipe, list(sources.values()), {}, [], previous)
    # A page is fetched once a crawl, so a row's link may lead to one that is on another level.
    deepest_first = sorted((p for p in pages if p.kind == "page"), key=lambda page: -page.level)
    details = _jobs(deepest_first, is_detail=True)
    targets: dict[str, PageJob | Page] = {}
    stored = {page.url for page in pages if page.stored}
    for page in deepest_first:
        name = identity(page.url)
        if page.outcome == "gone" and page.parent in stored:  # so the row has likely left it too
            page = replace(page, outcome="unreached", reason="its listing has yet to be read again")
        if not isinstance(targets.get(name), PageJob):
            targets[name] = details[identity(page.address)] if page.outcome == "ok" else page
    return Plan(recipe, list(sources.values()), details | targets, list(details.values()), previous)


def _previous(pages: list[Page]) -> dict[str, str]:
    addresses = {page.url: page.address for page in pages if page.kind == "page"}
    return {page.address: addresses[page.parent] for page in pages if page.parent in addresses}


def _jobs(pages: Iterable[Page], *, is_detail: bool) -> dict[str, PageJob]:
    """By identity. URLs that redirect to one address are one page."""
    jobs: dict[str, PageJob] = {}
    for page in pages:
        if page.outcome == "ok" and page.snapshot:
            content_type = page.content_type and sys.intern(page.content_type)
            job = PageJob(page.address, page.snapshot, content_type, page.first_seen, is_detail)
            jobs.setdefault(identity(page.address), job)
    return jobs


def _media_paths(pages: Iterable[Page]) -> dict[str, str]:
    return {identity(page.url): page.path for page in pages if page.kind == "media" and page.path}
