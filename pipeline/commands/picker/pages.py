"""Getting pages, style sheets and images for the picker, through the policy."""

import base64
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date

from msgspec.structs import replace

from pipeline.commands.picker.state import State
from pipeline.fetch.fetcher import Fetcher
from pipeline.fetch.policy import Policy
from pipeline.fetch.render import fetcher_for
from pipeline.fetch.scope import split
from pipeline.fetch.single import page_at
from pipeline.learn.search.links import first_url
from pipeline.learn.search.scopes import ParsedPage, parse_page
from pipeline.model.crawl import Page
from pipeline.model.errors import NotFoundError, PageError, SnapshotError
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Extract, Permission, Spec
from pipeline.model.wording import printable
from pipeline.net.addresses import Resolver, is_loopback
from pipeline.net.client import Client
from pipeline.parse.encoding import decode
from pipeline.parse.urls import identity, request_url
from pipeline.spec import is_example_agent
from pipeline.stages.run.seeds import seeds_of
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.rows import row_sets
from pipeline.store.workspace import Workspace

MAX_PARSED = 8  # pages that stay in memory between clicks

_SNAPSHOT = re.compile(r"[0-9a-f]{64}")
_IMAGE = re.compile(r"image/[\w.+-]+")


class Resource(Record, frozen=True):
    address: str  # after redirects
    content: str  # a style sheet's text, or an image as a `data:` URL


class Pages:
    """One serves a process. Its resolver is shared so that no name turns inward between requests.

    What a parsed page remembers is not made for threads: hold `lock` while working on one.
    """

    def __init__(self, resolver: Resolver | None = None) -> None:
        self.lock = threading.Lock()
        self._resolver = resolver or Resolver()
        self._parsed: dict[object, ParsedPage] = {}

    def parse(self, workspace: Workspace, page: Page, extract: Extract) -> ParsedPage:
        key = (page.snapshot, page.address, extract.encoding, extract.locale)
        parsed = self._parsed.pop(key, None) or parse_page(
            page, body_of(workspace, page.snapshot), extract
        )
        self._parsed[key] = parsed
        if len(self._parsed) > MAX_PARSED:
            del self._parsed[next(iter(self._parsed))]
        return parsed

    def fetch(self, workspace: Workspace, spec: Spec, url: str, source: str | None) -> Page:
        """`source` is the page that named it. Without one, a person did."""
        with self._policy(workspace, spec, [] if source else [url]) as policy:  # noqa: SIM117
            with fetcher_for(policy, spec, None) as fetcher:
                return replace(page_at(fetcher, url, source), level=0)

    def resource(self, workspace: Workspace, url: str, source: str, *, image: bool) -> Resource:
        with self._policy(workspace, None, [url]) as policy, Fetcher(policy) as fetcher:
            page = readable(page_at(fetcher, url, request_url(source) or _malformed(source)))
        body = body_of(workspace, page.snapshot)
        if not image:
            return Resource(page.address, decode(body, page.content_type)[0])
        if not (kind := _IMAGE.match(page.content_type or "")):
            raise PageError(f"{printable(url)} is not an image")
        return Resource(page.address, f"data:{kind[0]};base64,{base64.b64encode(body).decode()}")

    def of_spec(self, workspace: Workspace, spec: Spec, column: str | None) -> State:
        """With a page of its last crawl, where `column` is broken, or else from the site."""
        name, level = spec.name, len(spec.fetch.follow) - bool(spec.extract.detail)
        crawled = [page for page in _crawled(workspace, name) if page.outcome == "ok"]
        row = _lacking(workspace, name, column) if column else None
        crawled.sort(key=lambda page: not (row and page.address == row.url))
        page = next((p for p in crawled if p.level == level and _is_kept(workspace, p)), None)
        page = page or self._first_at(workspace, spec, level)
        detail = row.detail.url if row and row.detail else None
        return State(page.url, {page.url: page}, spec.text, name=name, detail=detail)

    def _first_at(self, workspace: Workspace, spec: Spec, level: int) -> Page:
        """From the start page, by the first link of each `follow`."""
        seeds = seeds_of(workspace, spec)
        if not seeds:
            raise NotFoundError(f"no page with the rows of {spec.name} is stored: run it first")
        page = readable(self.fetch(workspace, spec, seeds[0], None))
        for link in spec.fetch.follow[:level]:
            url = first_url(link, parse_page(page, body_of(workspace, page.snapshot), spec.extract))
            if url is None:
                raise PageError(f"`follow` finds no link on {printable(page.address, 200)}")
            page = readable(self.fetch(workspace, spec, url, page.address))
        return page

    def linked(self, workspace: Workspace, state: State, spec: Spec, url: str) -> Page:
        """A further page: as the spec's last crawl stored it, or else from the site."""
        for page in _crawled(workspace, state.name) if state.name else ():
            if page.snapshot and identity(page.url) == identity(url) and _is_kept(workspace, page):
                return page
        source = state.pages[state.first].address
        own = replace(spec, fetch=replace(spec.fetch, start=(*spec.fetch.start, source)))
        return self.fetch(workspace, own, url, source)

    @contextmanager
    def _policy(self, workspace: Workspace, spec: Spec | None, urls: list[str]) -> Iterator[Policy]:
        """As with `learn`, a person may look at a few pages before the spec has its permission."""
        looking = Permission(date.min.isoformat(), "a person is looking at it")
        allowed = spec and replace(spec, permission=spec.permission or looking)
        client = Client(self._resolver, workspace.root)
        with Policy(workspace, allowed, urls, client=client) as policy:
            yield policy


def address(workspace: Workspace, typed: str) -> str:
    """Without a scheme it is https, unless it is on this machine."""
    typed = typed.strip()
    url = request_url(typed if "://" in typed else f"https://{typed}")
    if url is None:
        raise PageError("That is not an http or https address")
    if is_loopback(split(url).name):
        return url if "://" in typed else request_url(f"http://{typed}") or url
    if is_example_agent(workspace.settings.user_agent):
        raise PageError("Give your e-mail or web address first, as a site is told who is asking")
    return url


def readable(page: Page) -> Page:
    if page.outcome != "ok":
        raise PageError(f"{printable(page.url, 200)} was not fetched: {page.reason}")
    return page


def body_of(workspace: Workspace, snapshot: str | None) -> bytes:
    if not (snapshot and _SNAPSHOT.fullmatch(snapshot)):
        raise NotFoundError("that is not a stored page")
    return workspace.snapshots.get(snapshot)


def _malformed(url: str) -> str:
    raise PageError(f"{printable(url, 200)} is not a well-formed URL")


def _crawled(workspace: Workspace, name: str) -> Iterator[Page]:
    if crawl := crawls.latest(workspace.db, name, fetched=True):
        with suppress(SnapshotError):
            yield from (p for p in crawls.pages(workspace.db, crawl) if p.kind == "page")


def _lacking(workspace: Workspace, name: str, column: str) -> Row | None:
    """The first row of the current run that has no value there."""
    run = runs.current(workspace.db, name)
    rows = row_sets.rows(workspace.db, run) if run else ()
    return next((row for row in rows if not row.pending and row.data.get(column) is None), None)


def _is_kept(workspace: Workspace, page: Page) -> bool:
    return workspace.snapshots.path(page.snapshot or "").exists()
