"""Writing a new spec from pages and examples."""

import os
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from pipeline.commands.preview import SavedPage, is_url, read_file
from pipeline.extract import extract_rows, problems
from pipeline.learn.search.links import continues, first_url
from pipeline.learn.search.scopes import ParsedPage, matches, parse_page
from pipeline.learn.teach.draft import Draft, draft
from pipeline.learn.teach.paging import guesses
from pipeline.learn.teach.text import spec_text
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError, SpecError, WinnowError
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Source, Spec
from pipeline.parse.markup.needs_scripts import is_script_shell
from pipeline.parse.urls import identity, request_url
from pipeline.spec import parse_spec, spec_names
from pipeline.spec.catalog import name_problem
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

MAX_PAGES = 20
STAND_IN = "https://example.com/"

_OWN_ADDRESS = Source(css=("link[rel=canonical]", 'meta[property="og:url"]'))

Examples = Sequence[tuple[str, str]]


class Learned(Record, frozen=True):
    spec: Spec
    rows: list[Row]
    notes: list[str]


def learn(
    workspace: Workspace, name: str, targets: Sequence[str], examples: Examples, base: str | None
) -> Learned:
    """`targets` are URLs or files, and `base` is the address of the only file."""
    _check_name(workspace, name)
    if len(targets) > MAX_PAGES:
        raise WinnowError(f"learn reads at most {MAX_PAGES} pages; list the others in the spec")
    given = [_obtain(workspace, target, base) for target in dict.fromkeys(targets)]
    sheets = list(map(_sheet, given))
    found = _draft(sheets, examples)
    notes: list[str] = []
    if found.extract.rows and is_url(targets[0]):
        found, notes = _with_next_page(workspace, found, sheets, examples)
    elif found.extract.rows and (hints := _guesses(found, sheets[0])):
        found = hints[0][0]
        notes = ["`paging` is a guess, since a file has no next page to try it on."]
    starts = [file.page.url if is_url(file.page.url) else file.page.address for file in given]
    guessed = any(start.startswith(STAND_IN) for start in starts) and not base
    spec = parse_spec(name, spec_text(found, starts, guessed_start=guessed))
    if wrong := problems(spec):
        raise SpecError("\n".join(map(spec.locate, wrong)))
    bodies = {file.page.snapshot or "": file.body for file in given}
    rows = extract_rows(spec, [file.page for file in given], bodies.__getitem__).rows
    _create(workspace, spec)
    notes += ["Set `fetch.start` to the page's real address."] if guessed else []
    notes += [] if spec.extract.key else ["No field tells the rows apart, so there is no `key`."]
    return Learned(spec, rows, [*notes, *_doubts(spec)])


def _doubts(spec: Spec) -> Iterator[str]:
    for one, other in combinations(spec.extract.fields, 2):
        if replace(one, name=other.name) == other:
            yield f"{one.name} and {other.name} read one place: use a row where they differ."


def _check_name(workspace: Workspace, name: str) -> None:
    if problem := name_problem(name):
        raise SpecError(problem)
    if name in spec_names(workspace.root):
        raise SpecError(_taken(name))


def _taken(name: str) -> str:
    return f"the spec {name} already exists, and learn never overwrites one: choose another name"


def _obtain(workspace: Workspace, target: str, base: str | None) -> SavedPage:
    if is_url(target):
        page = _fetch(workspace, target)
        if page.outcome != "ok" or not page.snapshot:
            raise PageError(f"{target}: {page.outcome}: {page.reason}")
        return SavedPage(page, workspace.snapshots.get(page.snapshot))
    file = read_file(
        workspace, Path(target), base or STAND_IN + quote(os.fsencode(Path(target).name))
    )
    stated = None if base else first_url(_OWN_ADDRESS, _sheet(file))
    return replace(file, page=replace(file.page, final_url=stated)) if stated else file


def _fetch(workspace: Workspace, url: str) -> Page:
    from pipeline.fetch.single import fetch_page

    if request_url(url) is None:
        raise PageError(f"{url} is not a well-formed URL")
    return replace(fetch_page(workspace, url), level=0)


def _sheet(file: SavedPage) -> ParsedPage:
    try:
        return parse_page(file.page, file.body)
    except PageError as error:
        raise PageError(f"{file.page.url} cannot be read: {error}") from None


def _draft(sheets: Sequence[ParsedPage], examples: Examples) -> Draft:
    try:
        return draft(sheets, examples)
    except WinnowError as error:
        if not is_script_shell(sheets[0].document):
            raise
        raise PageError(
            f"{error}. The page is built by scripts: save it from a browser, learn from that "
            "file, and add `render: true` under `fetch`"
        ) from None


def _with_next_page(
    workspace: Workspace, found: Draft, sheets: Sequence[ParsedPage], examples: Examples
) -> tuple[Draft, list[str]]:
    """Paging is kept if the next page has other rows, and those rows help to settle the fields."""
    first, rows = sheets[0], found.extract.rows
    assert rows
    address = first_url(found.next, first) if found.next else None
    attempts = [(found, address)] if address else _guesses(found, first)
    have = {identity(sheet.document.url) for sheet in sheets}
    for attempt, url in attempts:
        if identity(url) in have:
            return attempt, []
        if (second := _peek(workspace, url, first)) is None:
            if address:
                return found, [f"`next` was not tried, as {url} could not be read."]
        elif continues(first, second) and _has_other_rows(second, first, rows):
            try:
                return replace(attempt, extract=draft([*sheets, second], examples).extract), []
            except WinnowError:
                return attempt, []
    note = "What seems to be the next page does not continue the list, so there is no paging."
    return (replace(found, next=None), [note]) if attempts else (found, [])


def _guesses(found: Draft, sheet: ParsedPage) -> list[tuple[Draft, str]]:
    rows = found.extract.rows
    hints = guesses(sheet, rows, len(matches(sheet, rows))) if rows and not found.next else []
    return [(replace(found, paging=paging), url) for paging, url in hints]


def _peek(workspace: Workspace, url: str, beside: ParsedPage) -> ParsedPage | None:
    """A page on the same host, if it can be had."""
    if url.split("/")[2] != beside.document.url.split("/")[2]:
        return None
    try:
        return _sheet(_obtain(workspace, url, None))
    except PageError:
        return None


def _has_other_rows(second: ParsedPage, first: ParsedPage, rows: Source) -> bool:
    """An API ignores a parameter that it does not know, and answers with its first page."""
    more = matches(second, rows)[:1]
    return bool(more) and (not isinstance(more[0], dict) or more != matches(first, rows)[:1])


def _create(workspace: Workspace, spec: Spec) -> None:
    """The file appears whole or not at all, and a link refuses to replace one made meanwhile."""
    path = workspace.root / spec.file
    _check_name(workspace, spec.name)
    partial = disk.aside(path)
    try:
        with disk.replacing(partial, durable=True) as file:
            file.write(spec.text.encode())
        path.hardlink_to(partial)
    except FileExistsError:
        raise SpecError(_taken(spec.name)) from None
    finally:
        partial.unlink(missing_ok=True)
