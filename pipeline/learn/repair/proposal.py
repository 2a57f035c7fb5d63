"""Mending a whole spec: its rows, its fields, and its links by the last good crawl's addresses."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import parse_qs, urlsplit

from pipeline.learn.repair.evidence import MIN_SHARE, MIN_VALUES, Agreement
from pipeline.learn.repair.fields import diagnose, taught
from pipeline.learn.repair.known import KnownRows, Matches, is_selected
from pipeline.learn.repair.rows import MatchedRows, lists
from pipeline.learn.search.data import leaves
from pipeline.learn.search.links import follow_source, next_link, reach
from pipeline.learn.search.scopes import Pages, ParsedPage, matches, parse_page, scopes_of, spread
from pipeline.learn.teach.examples import groupings
from pipeline.learn.teach.tables import Lesson
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.row import Row, as_text
from pipeline.model.spec import Field, Paging, Source, Spec
from pipeline.parse.urls import identity

MAX_LIST_PAGES = 25
MAX_ROW_PAGES = 60

_TOO_FEW_PAGES = (
    "Fields broke too, but the broken link left too few pages to prove a repair on. "
    "The next run will fetch the others and be quarantined: then repair again."
)
_NO_NEXT = (
    "`next` finds nothing, and no other link leads to the further pages. "
    "Unless the list now fits on one page, set `next` or `paging` by hand."
)
_NOT_FETCHED = (
    "The pages behind `follow` were not fetched, so their fields were not tried. "
    "If the next run is quarantined too, repair again."
)

Path = tuple[str | int, ...]  # keys and list indexes, from the top of the spec

LinkRepair = tuple[Source, str] | None  # with its evidence


@dataclass(frozen=True)
class RepairCase:
    spec: Spec
    accepted: Sequence[Row]
    before: Sequence[Page]  # the crawl that the baseline came from, if it is still stored
    pages: Sequence[Page]  # the crawl that broke
    load: Callable[[str], bytes]
    suspects: frozenset[str] = frozenset()  # the fields that the gate named
    examples: Sequence[tuple[str, str]] = ()  # a person's, for what the known values cannot mend


@dataclass(frozen=True)
class SpecEdit:
    path: Path
    old: Field | Source
    new: Field | Source
    evidence: Agreement | str  # from the sample
    on_json: bool  # a bare selector there is JMESPath

    @property
    def name(self) -> str:
        return next(key for key in reversed(self.path) if isinstance(key, str))


@dataclass
class Proposal:
    changes: list[SpecEdit] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)  # by the name of what is not mended
    notes: list[str] = field(default_factory=list)
    links_first: bool = False  # the fields are left broken until there are pages to prove them on


class Proposer:
    """Works on a sample of the pages. The proof tries its proposal on all of them."""

    def __init__(self, case: RepairCase) -> None:
        self._case, self._fetch, self._extract = case, case.spec.fetch, case.spec.extract
        self._level = len(self._fetch.follow) - bool(self._extract.detail)
        self._pages = cache(self._read_level)
        self._rows = self._extract.rows
        self._examples = groupings(case.examples)[0]
        self._recognised = 0  # accepted rows found on the pages

    def propose(self) -> Proposal:
        extract, whole = self._extract, Proposal()
        parts = []
        if pages := self._pages(self._level):
            parts.append(self._list(extract.rows, pages) if extract.rows else self._whole(pages))
        if extract.detail and (details := self._pages(self._level + 1)):
            parts.append(self._whole(details, detail=True))
        for part in [*parts, links := self._links()]:
            whole.changes += part.changes
            whole.refusals |= part.refusals
            whole.notes += part.notes
        if not (pages or whole.changes or whole.refusals):
            whole.refusals["rows"] = "the crawl has no readable page that rows come from"
        if whole.refusals and links.changes and 0 < self._recognised < MIN_VALUES:
            return Proposal(links.changes, notes=[_TOO_FEW_PAGES], links_first=True)
        return whole

    def _read_level(self, level: int) -> list[ParsedPage]:
        one_row_each = level > self._level or (level == self._level and not self._extract.rows)
        most, pages = MAX_ROW_PAGES if one_row_each else MAX_LIST_PAGES, []
        for page in spread(_read_on(level, self._case.pages), most):
            with suppress(PageError):
                pages.append(parse_page(page, self._case.load(page.snapshot or ""), self._extract))
        return pages

    def _list(self, old: Source, pages: Pages) -> Proposal:
        known = KnownRows(self._case.accepted, self._extract.fields, self._extract.key)
        attempts: list[tuple[MatchedRows, Proposal]] = []
        for rows in lists(old, known, pages):
            # Narrower rows would only hide what spoke against the repair.
            if not any(rows.lies_within(refused) for refused, _ in attempts):
                found = self._on_rows(rows, known)
                if better := rows.adjusted(self._mended(found, known), known):
                    rows, found = better, self._on_rows(better, known)
                if weakness := rows.weakness(old, self._mended(found, known), known):
                    found.refusals["rows"] = weakness
                attempts.append((rows, found))
                if not found.refusals:
                    break
        unproved = self._case.examples and all("rows" in one.refusals for _, one in attempts)
        if unproved and (table := Lesson(self._examples, pages).best_table()) and table.source:
            rows = MatchedRows(table.source, known, pages)
            attempts = [(rows, self._on_rows(rows, known))]
        if not attempts:
            return Proposal(refusals={"rows": "no list on the pages holds the known values"})
        rows, found = min(attempts, key=lambda attempt: len(attempt[1].refusals))
        self._rows = rows.source
        return found

    def _on_rows(self, rows: MatchedRows, known: KnownRows) -> Proposal:
        old, on_json = self._extract.rows, rows.pages[0].document.kind == "json"
        found = self._fields(("extract", "fields"), known.fields, rows.known, rows.source != old)
        if old and rows.source != old:
            found.changes.insert(0, SpecEdit(("extract", "rows"), old, rows.source, "", on_json))
        return found

    def _mended(self, found: Proposal, known: KnownRows) -> list[Field]:
        new = {edit.name: edit.new for edit in found.changes if isinstance(edit.new, Field)}
        return [new.get(f.name, f) for f in known.fields if f.name not in found.refusals]

    def _whole(self, pages: Pages, *, detail: bool = False) -> Proposal:
        extract = self._extract
        known = KnownRows(self._case.accepted, extract.fields + extract.detail, extract.key)
        path = ("extract", "detail", "fields") if detail else ("extract", "fields")
        fields = list(filter(is_selected, extract.detail if detail else extract.fields))
        return self._fields(path, fields, known.on_pages(scopes_of(None, pages), detail=detail))

    def _fields(
        self, path: Path, fields: list[Field], known: Matches, moved: bool = False
    ) -> Proposal:
        found, on_json = Proposal(), isinstance(next(iter(known)).node, dict | list)
        self._recognised = max(self._recognised, sum(map(bool, known.values())))
        names = {one.name for one in fields}
        examples = [{n: text for n, text in row.items() if n in names} for row in self._examples]
        for old in fields:
            volatile = old.name in self._case.spec.drift.volatile
            steady = (moved or old.type == "text") and not volatile
            if any(old.name in example for example in examples):
                one = taught(old, examples, list(known))
            else:
                one = diagnose(old, known, suspect=steady or old.name in self._case.suspects)
            if one.new:
                found.changes.append(SpecEdit((*path, old.name), old, one.new, one.why, on_json))
                found.notes += [f"Check {old.name}: {one.doubt}."] * bool(one.doubt)
            elif one.why:
                found.refusals[old.name] = str(one.why)
        return found

    def _links(self) -> Proposal:
        fetch, found = self._fetch, Proposal()

        def edit(old: Source, mended: LinkRepair, *path: str | int) -> None:
            on_json = pages[0].document.kind == "json"
            found.changes += [SpecEdit(("fetch", *path), old, *mended, on_json)] if mended else []

        for level, old in enumerate(fetch.follow):
            if (pages := self._pages(level)) and (known := self._addresses(level + 1)):
                rows = self._rows if level == self._level else None
                edit(old, mended := _mend_follow(old, known, pages, rows), "follow", level)
                if mended and not self._pages(level + 1):
                    found.notes.append(_NOT_FETCHED)
                elif not mended and not reach(old, pages):
                    found.refusals["follow"] = "no link on the pages leads to the known ones"
        further = self._addresses(0) - set(map(identity, fetch.start))
        pages, rows, paging = self._pages(0), None if self._level else self._rows, fetch.paging
        if pages and fetch.next:
            edit(fetch.next, mended := _mend_next(fetch.next, further, pages, rows), "next")
            found.notes += [_NO_NEXT] * bool(further and not (mended or reach(fetch.next, pages)))
        if pages and paging and paging.cursor:
            edit(paging.cursor, _mend_cursor(paging, further, pages[0]), "paging", "cursor")
        if pages and paging and paging.items:
            edit(paging.items, _mend_items(paging.items, rows, pages[0]), "paging", "items")
        return found

    def _addresses(self, level: int) -> set[str]:
        """The pages that the last good crawl read on a level."""
        case = self._case
        urls = {url for page in _read_on(level, case.before) for url in (page.url, page.address)}
        if not case.before and level == self._level:
            urls = {row.url for row in case.accepted}
        elif not case.before and level == self._level + 1:
            urls = {row.detail.url for row in case.accepted if row.detail}
        return set(map(identity, urls))


def _read_on(level: int, pages: Sequence[Page]) -> list[Page]:
    return [p for p in pages if (p.level, p.kind, p.outcome) == (level, "page", "ok")]


def _mend_follow(old: Source, known: set[str], pages: Pages, rows: Source | None) -> LinkRepair:
    """None if the old selector is as good as any, or if nothing leads to the known pages."""
    best = follow_source(known, pages, rows)
    reached = reach(best, pages) if best else set()
    hits = len(reached & known)
    if not best or hits <= len(reach(old, pages) & known):
        return None
    enough = hits >= min(MIN_VALUES, len(known)) and hits >= MIN_SHARE * len(reached)
    return (best, f"{hits:,} of its {len(reached):,} links lead to known pages") if enough else None


def _mend_next(old: Source, known: set[str], pages: Pages, rows: Source | None) -> LinkRepair:
    """`known` holds the further pages that the last good crawl reached by `next`."""
    fetched = {identity(page.document.url) for page in pages}
    if not (missing := known - fetched) or reach(old, pages) & missing:
        return None
    marked = (next_link(page, matches(page, rows) if rows else ()) for page in pages)
    called, linked = next(filter(None, marked), None), follow_source(missing, pages, None)
    for source in filter(None, [called, linked]):
        reached = reach(source, pages)
        if reached & missing and (source is called or reached <= known | fetched):
            return source, f"leads again to {len(reached & missing):,} of the known further pages"
    if called and not reach(old, pages) and reach(called, pages) - fetched:
        return called, "the page marks this as its next one; the address is a new one"
    return None


def _mend_cursor(paging: Paging, known: set[str], page: ParsedPage) -> LinkRepair:
    if page.document.kind != "json" or not paging.cursor or matches(page, paging.cursor):
        return None
    queries = (parse_qs(urlsplit(url).query) for url in known)
    used = {value for query in queries for value in query.get(paging.param or "", ())}
    for leaf in leaves(page.document.root):
        if not leaf.positions and as_text(leaf.value) in used and len(as_text(leaf.value)) > 1:
            return Source(json=(leaf.path,)), "gives the known cursor of the second page"
    return None


def _mend_items(old: Source, rows: Source | None, page: ParsedPage) -> LinkRepair:
    if not rows or rows.table or rows.item or matches(page, old) or not matches(page, rows):
        return None
    return rows, "counts the same rows as `extract.rows`"
