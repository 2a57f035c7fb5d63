"""Writing a new spec from pages and examples."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from msgspec.structs import replace

from pipeline.commands.further_pages import settled
from pipeline.commands.preview import SavedPage, is_url, read_file
from pipeline.extract import extract_rows, problems
from pipeline.learn.search.links import first_url
from pipeline.learn.search.scopes import ParsedPage, parse_page
from pipeline.learn.teach.doubts import Doubt
from pipeline.learn.teach.draft import Draft, Examples
from pipeline.learn.teach.text import spec_text
from pipeline.model.errors import PageError, SpecError, WinnowError
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Source, Spec
from pipeline.parse.markup.needs_scripts import is_script_shell
from pipeline.parse.urls import request_url, resolve
from pipeline.spec import parse_spec, spec_names
from pipeline.spec.catalog import name_problem
from pipeline.store.crawl import fetches
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

MAX_PAGES = 20
STAND_IN = "https://example.com/"

_OWN_ADDRESS = Source(css=("link[rel=canonical]", 'meta[property="og:url"]'))


class Learned(Record, frozen=True):
    """A spec that is not yet written, with its rows on the given pages."""

    spec: Spec
    rows: list[Row]
    draft: Draft  # with the doubts


def learn(
    workspace: Workspace, name: str, targets: Sequence[str], examples: Examples, base: str | None
) -> Learned:
    """Writes the spec. `targets` are URLs or files, and `base` is the address of the only file."""
    _check_name(workspace, name)
    if len(targets) > MAX_PAGES:
        raise WinnowError(f"learn reads at most {MAX_PAGES} pages; list the others in the spec")
    given = [obtain(workspace, target, base) for target in dict.fromkeys(targets)]
    fetch = partial(obtain, workspace) if is_url(targets[0]) else None
    learned = propose(name, given, examples, fetch)
    create(workspace, learned.spec)
    return learned


def propose(
    name: str,
    given: Sequence[SavedPage],
    examples: Examples,
    fetch: Callable[[str], SavedPage] | None = None,
) -> Learned:
    """Writes nothing. With `fetch`, it tries the draft on a few further pages."""
    pages = list(map(_parsed, given))
    further: list[SavedPage] = []

    @cache
    def beside(url: str) -> ParsedPage | None:
        """A page on the same host, if it can be had."""
        if fetch and urlsplit(url).netloc == urlsplit(pages[0].document.url).netloc:
            with suppress(PageError):
                further.append(fetch(url))
                return _parsed(further[-1])
        return None

    try:
        found = settled(pages, examples, beside if fetch else None)
    except WinnowError as error:
        if not is_script_shell(pages[0].document):
            raise
        raise PageError(
            f"{error}. The page is built by scripts: save it from a browser, learn from that "
            "file, and add `render: true` under `fetch`"
        ) from None
    starts = [file.page.url if is_url(file.page.url) else file.page.address for file in given]
    if guessed := any(
        file.page.address.startswith(STAND_IN) and not is_url(file.page.url) for file in given
    ):
        doubt = Doubt("spec", "Set `fetch.start` to the page's real address.")
        found = replace(found, doubts=(*found.doubts, doubt))
    spec = parse_spec(name, spec_text(found, starts, guessed_start=guessed))
    if wrong := problems(spec):
        raise SpecError("\n".join(map(spec.locate, wrong)))
    bodies = {file.page.snapshot or "": file.body for file in (*given, *further)}
    stored = [file.page for file in given]
    stored += (replace(file.page, level=1) for file in further if found.follow)
    parsed = {page.document.url: page.document for page in pages if not page.document.file}
    return Learned(spec, extract_rows(spec, stored, bodies.__getitem__, parsed=parsed).rows, found)


def _check_name(workspace: Workspace, name: str) -> None:
    if problem := name_problem(name):
        raise SpecError(problem)
    if name in spec_names(workspace.root):
        raise SpecError(_taken(name))


def _taken(name: str) -> str:
    return f"the spec {name} already exists, and learn never overwrites one: choose another name"


def obtain(workspace: Workspace, target: str, base: str | None = None) -> SavedPage:
    if is_url(target):
        return _fetch(workspace, target)
    file = read_file(
        workspace, Path(target), base or STAND_IN + quote(os.fsencode(Path(target).name))
    )
    stated = None if base else first_url(_OWN_ADDRESS, _parsed(file))
    return replace(file, page=replace(file.page, final_url=stated)) if stated else file


def _fetch(workspace: Workspace, url: str) -> SavedPage:
    from pipeline.fetch.paging import next_in_link_header
    from pipeline.fetch.single import fetch_page

    if request_url(url) is None:
        raise PageError(f"{url} is not a well-formed URL")
    page = replace(fetch_page(workspace, url), level=0)
    if page.outcome != "ok" or not page.snapshot:
        raise PageError(f"{url}: {page.outcome}: {page.reason}")
    answer = fetches.settled(workspace.db, page.address)
    href = next_in_link_header(answer.link if answer else None)
    body = workspace.snapshots.get(page.snapshot)
    return SavedPage(page, body, href and resolve(page.address, href))


def _parsed(file: SavedPage) -> ParsedPage:
    if not file.body.strip():
        raise PageError(f"{file.page.url} is empty")
    try:
        return parse_page(file.page, file.body, next_url=file.next_url)
    except PageError as error:
        raise PageError(f"{file.page.url} cannot be read: {error}") from None


def create(workspace: Workspace, spec: Spec) -> None:
    """The file appears whole or not at all, and a link refuses to replace one made meanwhile."""
    path = workspace.root / spec.file
    _check_name(workspace, spec.name)
    aside = disk.aside(path)
    try:
        with disk.replacing(aside, durable=True) as file:
            file.write(spec.text.encode())
        path.hardlink_to(aside)
    except FileExistsError:
        raise SpecError(_taken(spec.name)) from None
    finally:
        aside.unlink(missing_ok=True)
