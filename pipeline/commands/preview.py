"""Trying a spec on stored pages, saved files or a few fetched pages. No run is opened."""

import gzip
import mimetypes
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from pipeline.commands.sampling import Sampler, sampling
from pipeline.extract import extract_rows
from pipeline.extract.scopes import where_else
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
from pipeline.parse.selectors.sources import links
from pipeline.stages.extraction import write_rows
from pipeline.stages.run.seeds import seeds_of
from pipeline.store.crawl import crawls, fetches, renderings
from pipeline.store.files.snapshots import name_of
from pipeline.store.workspace import Workspace


class SavedPage(Record, frozen=True):
    """A file that stands in for a fetched page."""

    page: Page
    body: bytes
    next_url: str | None = None  # from the Link header of a page that was fetched


def rows(
    workspace: Workspace,
    spec: Spec,
    targets: Sequence[str],
    base: str | None,
    on_problem: Callable[[str], None],
    on_note: Callable[[str], None],
) -> Iterator[Row]:
    """Rows from `targets` (URLs or files) or else the last crawl or, with none, a fresh sample."""

    def unreadable(page: Unreadable) -> None:
        on_problem(f"{page.url}: {page.reason}")

    if not targets and (stored := _last_crawl(workspace, spec, on_note)) is not None:
        found = extract(workspace, spec, stored, unreadable)
        yield from _advised(spec, found, stored, workspace.snapshots.get, on_note)
        return
    level = len(spec.fetch.follow) - bool(spec.extract.detail)
    saved = [
        read_file(workspace, Path(target), base or _stand_in(spec, Path(target), number), level)
        for number, target in enumerate(targets)
        if not is_url(target)
    ]
    bodies = {file.page.snapshot: file.body for file in saved}

    def load(sha256: str) -> bytes:
        return bodies[sha256] if sha256 in bodies else workspace.snapshots.get(sha256)

    named = list(filter(is_url, targets)) if targets else _start(workspace, spec)
    listings = [file.page for file in saved]
    with sampling(workspace, spec, named, on_note) if named else nullcontext() as sampler:
        if sampler and targets:
            listings[:0] = [sampler.page(url, level) for url in named]
        elif sampler:
            listings = _sample(spec, sampler, named[0], level, load)
        details = _details(workspace, spec, listings, load, None if saved else sampler)
    for page in listings:
        if page.outcome != "ok":
            on_problem(f"{page.url}: {page.outcome}: {page.reason}")
    files = without_downloading(workspace.db, spec, [*listings, *details], load)
    extraction = extract_rows(spec, [*listings, *details, *files], load)
    shown = {} if base else {file.page.address: file.page.url for file in saved}
    for failed in extraction.unreadable:
        unreadable(msgspec.structs.replace(failed, url=shown.get(failed.url, failed.url)))
    for row in _advised(spec, extraction.rows, listings, load, on_note):
        yield msgspec.structs.replace(row, url=shown.get(row.url, row.url))


def _advised(
    spec: Spec,
    found: Iterable[Row],
    pages: Sequence[Page],
    load: Callable[[str], bytes],
    on_note: Callable[[str], None],
) -> Iterator[Row]:
    """The rows and, if they hold no value, a note of where else to look."""
    has_values = False
    for row in found:
        has_values = has_values or any(value not in (None, []) for value in row.data.values())
        yield row
    if not has_values and (advice := where_else(spec, pages, load)):
        on_note(advice)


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


def _last_crawl(
    workspace: Workspace, spec: Spec, on_note: Callable[[str], None]
) -> Sequence[Page] | None:
    """The pages of the last good crawl, if they are all there."""
    crawl = crawls.latest(workspace.db, spec.name, fetched=True)
    if crawl is None or crawl.result is None:
        return None
    pages = list(crawls.pages(workspace.db, crawl))
    if not all(_is_kept(workspace, page) for page in pages if page.kind == "page"):
        on_note(f"the pages of run {crawl.id} are no longer stored, so a few were fetched")
        return None
    for note in (*crawl.result.gaps, *crawl.result.notes):
        on_note(note)
    return pages


def _is_kept(workspace: Workspace, page: Page) -> bool:
    return page.snapshot is None or workspace.snapshots.path(page.snapshot).exists()


def _start(workspace: Workspace, spec: Spec) -> list[str]:
    seeds = seeds_of(workspace, spec)
    if not seeds:
        raise SpecError(
            f"{spec.name} has no stored pages and no start page. Name one of the sitemap's "
            f"pages: winnow try {spec.name} URL"
        )
    return seeds


def _sample(
    spec: Spec, sampler: Sampler, start: str, level: int, load: Callable[[str], bytes]
) -> list[Page]:
    """The start page, or a few of the pages that it leads to."""
    pages = [sampler.page(start, 0)]
    for depth, source in enumerate(spec.fetch.follow[:level], start=1):
        if not any(page.outcome == "ok" for page in pages):
            break
        pages = sampler.follow(_links(spec, pages, source, load).items(), depth)
    return pages


def _details(
    workspace: Workspace,
    spec: Spec,
    listings: Sequence[Page],
    load: Callable[[str], bytes],
    sampler: Sampler | None,
) -> list[Page]:
    """The detail pages that are stored and, with a `sampler`, a few of the others."""
    if not spec.extract.detail:
        return []
    level = len(spec.fetch.follow)
    found = _links(spec, listings, spec.fetch.follow[-1], load)
    stored = {url: fetches.stored_page(workspace.db, url) for url in found}
    if spec.fetch.render:
        stored = {u: renderings.in_place_of(workspace.db, spec.name, p) for u, p in stored.items()}
    kept = {url: page for url, page in stored.items() if page and _is_kept(workspace, page)}
    missing = [(url, source) for url, source in found.items() if url not in kept]
    return [
        *(msgspec.structs.replace(page, level=level) for page in kept.values()),
        *(sampler.follow(missing, level) if sampler else ()),
    ]


def _links(
    spec: Spec, pages: Sequence[Page], source: Source, load: Callable[[str], bytes]
) -> dict[str, str]:
    """Each link, with the address of a page that has it."""
    import regex

    found: dict[str, str] = {}
    for page in pages:
        if page.outcome == "ok" and page.snapshot:
            with suppress(PageError):
                body, encoding = load(page.snapshot), spec.extract.encoding
                document = read_document(body, page.content_type, page.address, encoding=encoding)
                found |= {link.url: page.address for link in links(document, source) if link.url}
    pattern = spec.fetch.match or ""
    return {url: page for url, page in found.items() if regex.search(pattern, url, timeout=1)}
