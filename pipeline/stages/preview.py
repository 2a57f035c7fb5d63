"""Trying a spec on stored pages, saved files or a few fetched pages. No run is opened."""

import gzip
import mimetypes
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from pipeline.extract import extract_rows
from pipeline.fetch.media.links import without_downloading
from pipeline.model.clock import to_stamp
from pipeline.model.crawl import Page, Unreadable
from pipeline.model.errors import NotFoundError, PageError, SpecError
from pipeline.model.record import Record, from_json
from pipeline.model.row import Row
from pipeline.model.spec import Source, Spec
from pipeline.model.wording import size
from pipeline.parse import urls
from pipeline.parse.document import read_document
from pipeline.parse.sources import links
from pipeline.stages.extraction import write_rows
from pipeline.stages.seeds import seeds_of
from pipeline.store import crawls, fetches, renderings
from pipeline.store.snapshots import name_of
from pipeline.store.workspace import Workspace

# How many links a preview follows from one level to the next.
SAMPLE_LINKS = 5


class SavedPage(Record, frozen=True):
    """A file that stands in for a fetched page."""

    page: Page
    body: bytes


def rows(
    workspace: Workspace,
    spec: Spec,
    targets: Sequence[str],
    base: str | None,
    on_problem: Callable[[str], None],
) -> Iterator[Row]:
    """Rows from `targets` (URLs or files) or else the last crawl or, with none, a fresh sample."""

    def unreadable(page: Unreadable) -> None:
        on_problem(f"{page.url}: {page.reason}")

    if not targets and (crawl := crawls.latest(workspace.db, spec.name, fetched=True)):
        yield from extract(workspace, spec, crawls.pages(workspace.db, crawl), unreadable)
        return
    level = len(spec.fetch.follow) - bool(spec.extract.detail)
    wanted = [target for target in targets if is_url(target)]
    saved = [
        read_file(workspace, Path(target), base or _stand_in(spec, Path(target), number), level)
        for number, target in enumerate(targets)
        if not is_url(target)
    ]
    pages = _fetch(workspace, spec, wanted, level) if targets else _sample(workspace, spec, level)
    for page in pages:
        if page.outcome != "ok":
            on_problem(f"{page.url}: {page.outcome}: {page.reason}")
    bodies = {file.page.snapshot: file.body for file in saved}

    def load(sha256: str) -> bytes:
        return bodies[sha256] if sha256 in bodies else workspace.snapshots.get(sha256)

    listings = [*pages, *(file.page for file in saved)]
    details = _details(workspace, spec, listings, load, fetch=not saved)
    files = without_downloading(workspace.db, spec, [*listings, *details], load)
    extraction = extract_rows(spec, [*listings, *details, *files], load)
    shown = {} if base else {file.page.address: file.page.url for file in saved}
    for failed in extraction.unreadable:
        on_problem(f"{shown.get(failed.url, failed.url)}: {failed.reason}")
    for row in extraction.rows:
        yield msgspec.structs.replace(row, url=shown.get(row.url, row.url))


def extract(
    workspace: Workspace,
    spec: Spec,
    pages: Sequence[Page],
    on_unreadable: Callable[[Unreadable], None] = lambda page: None,
) -> Iterator[Row]:
    """The rows of stored pages, however many."""
    with tempfile.TemporaryFile() as out:
        for page in write_rows(spec, pages, workspace.snapshots, out):
            on_unreadable(page)
        out.seek(0)
        for line in out:
            yield from_json(line, Row)


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def read_file(workspace: Workspace, path: Path, address: str | None, level: int = 0) -> SavedPage:
    """A saved page, gzipped or not. Its links are relative to `address`."""
    if not path.is_file():
        raise NotFoundError(f"{path} is neither a file nor an http or https URL")
    limit = workspace.settings.page_max_bytes
    with path.open("rb") as file:
        packed = file.peek(2)[:2] == b"\x1f\x8b"
        try:
            body = (gzip.GzipFile(fileobj=file) if packed else file).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PageError(f"{path} cannot be read: {error}") from error
    if len(body) > limit:
        raise PageError(f"{path} is larger than PAGE_MAX_BYTES, {size(limit)}")
    page = Page(
        path.resolve().as_uri(),
        level,
        "ok",
        snapshot=name_of(body),
        content_type=mimetypes.guess_type(path.name)[0],
        first_seen=to_stamp(path.stat().st_mtime),
        final_url=address,
    )
    return SavedPage(page, body)


def _stand_in(spec: Spec, path: Path, number: int) -> str | None:
    """An address of its own for a saved file, beside the spec's start page."""
    home = next(iter((*spec.fetch.start, *spec.fetch.sitemap)), None)
    name = quote(path.name, errors="replace") + (f"?{number}" if number else "")
    return urls.resolve(home, f"./{name}") if home else None


def _fetch(workspace: Workspace, spec: Spec, wanted: Sequence[str], level: int) -> list[Page]:
    if not wanted:
        return []
    from pipeline.fetch.single import fetch_pages

    pages = fetch_pages(workspace, spec, wanted)
    return [msgspec.structs.replace(page, level=level) for page in pages]


def _sample(workspace: Workspace, spec: Spec, level: int) -> list[Page]:
    """The first start page, or a few of the pages that it leads to."""
    seeds = seeds_of(workspace, spec)
    if not seeds:
        raise SpecError(
            f"{spec.name} has no stored pages and no start page. Name one of the sitemap's "
            f"pages: winnow try {spec.name} URL"
        )
    pages = _fetch(workspace, spec, seeds[:1], 0)
    for depth, source in enumerate(spec.fetch.follow[:level], start=1):
        if not any(page.outcome == "ok" for page in pages):
            break
        found = _links(spec, pages, source, workspace.snapshots.get)
        pages = _fetch(workspace, spec, found[:SAMPLE_LINKS], depth)
    return pages


def _details(
    workspace: Workspace,
    spec: Spec,
    listings: Sequence[Page],
    load: Callable[[str], bytes],
    *,
    fetch: bool,
) -> list[Page]:
    """The detail pages that are stored and, if `fetch`, a few of the others."""
    if not spec.extract.detail:
        return []
    level = len(spec.fetch.follow)
    found = _links(spec, listings, spec.fetch.follow[-1], load)
    stored = {url: fetches.stored_page(workspace.db, url) for url in found}
    if spec.fetch.render:
        stored = {u: renderings.in_place_of(workspace.db, spec.name, p) for u, p in stored.items()}
    missing = [url for url, page in stored.items() if page is None] if fetch else []
    return [
        *(msgspec.structs.replace(page, level=level) for page in stored.values() if page),
        *_fetch(workspace, spec, missing[:SAMPLE_LINKS], level),
    ]


def _links(
    spec: Spec, pages: Sequence[Page], source: Source, load: Callable[[str], bytes]
) -> list[str]:
    import regex

    found: dict[str, None] = {}
    for page in pages:
        if page.outcome == "ok" and page.snapshot:
            with suppress(PageError):
                document = read_document(load(page.snapshot), page.content_type, page.address)
                found |= dict.fromkeys(link.url for link in links(document, source) if link.url)
    return [url for url in found if regex.search(spec.fetch.match or "", url, timeout=1)]
