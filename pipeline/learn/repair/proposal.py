"""Mending a whole spec: its rows, its fields and its links."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from pipeline.learn.repair.evidence import MIN_VALUES, Agreement
from pipeline.learn.repair.fields import Diagnosis, diagnose
from pipeline.learn.repair.known import KnownRows, is_selected
from pipeline.learn.repair.links import LinkRepair, is_lost, mend_cursor, mend_follow, mend_next
from pipeline.learn.repair.rows import MAX_ROWS, MatchedRows, listings
from pipeline.learn.search.scopes import (
    ParsedPage,
    RowScope,
    matches,
    parse_page,
    scopes_of,
    spread,
)
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.row import Row
from pipeline.model.spec import Field, Source, Spec
from pipeline.parse.urls import identity

MAX_LIST_PAGES = 25
MAX_ROW_PAGES = 60

_TOO_FEW_PAGES = (
    "Fields broke too, but the broken link left too few pages to prove a repair on. "
    "The next run will fetch the others and be quarantined: then repair again."
)

Path = tuple[str | int, ...]  # keys and list indexes, from the top of the spec


@dataclass(frozen=True)
class RepairCase:
    spec: Spec
    accepted: Sequence[Row]
    before: Sequence[Page]  # the crawl that the baseline came from, if it is still stored
    pages: Sequence[Page]  # the crawl that broke
    load: Callable[[str], bytes]
    suspects: frozenset[str] = frozenset()  # the fields that the gate named


@dataclass(frozen=True)
class SpecEdit:
    path: Path
    old: Field | Source
    new: Field | Source
    evidence: Agreement | str  # from the sample
    on_json: bool  # a bare selector there is JMESPath


@dataclass
class Proposal:
    changes: list[SpecEdit] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    links_first: bool = False  # the fields are left broken until there are pages to prove them on


def propose(case: RepairCase) -> Proposal:
    """Derived from a sample of the pages. `proof` tries it on all of them."""
    return _Repair(case).run()


class _Repair:
    def __init__(self, case: RepairCase) -> None:
        self._case = case
        self._fetch, self._extract = case.spec.fetch, case.spec.extract
        self._level = len(self._fetch.follow) - bool(self._extract.detail)
        self._pages = cache(self._read_level)
        self._rows = self._extract.rows
        self._proposal = Proposal()
        self._recognised = 0  # accepted rows found on the pages

    def run(self) -> Proposal:
        extract, proposal = self._extract, self._proposal
        if pages := self._pages(self._level):
            known = KnownRows(self._case.accepted, extract.fields, extract.key)
            if extract.rows:
                self._mend_list(extract.rows, known, pages)
            else:
                self._mend_pages(("extract", "fields"), extract.fields, pages, detail=False)
        if extract.detail and (details := self._pages(self._level + 1)):
            self._mend_pages(("extract", "detail", "fields"), extract.detail, details, detail=True)
        for level, source in enumerate(self._fetch.follow):
            self._mend_follow(level, source)
        self._mend_paging()
        if not pages and not proposal.changes and not proposal.refusals:
            proposal.refusals.append("the crawl has no readable page that rows come from")
        links = [change for change in proposal.changes if change.path[0] == "fetch"]
        if proposal.refusals and links and 0 < self._recognised < MIN_VALUES:
            return Proposal(links, notes=[_TOO_FEW_PAGES], links_first=True)
        return proposal

    def _read_level(self, level: int) -> list[ParsedPage]:
        stored = [
            p
            for p in self._case.pages
            if (p.level, p.kind) == (level, "page") and p.snapshot and p.outcome == "ok"
        ]
        one_row_each = level > self._level or (level == self._level and not self._extract.rows)
        pages = []
        for page in spread(stored, MAX_ROW_PAGES if one_row_each else MAX_LIST_PAGES):
            with suppress(PageError):
                pages.append(
                    parse_page(page, self._case.load(page.snapshot or ""), self._extract.locale)
                )
        return pages

    def _mend_list(self, old: Source, known: KnownRows, pages: list[ParsedPage]) -> None:
        here = {page.document.url for page in pages}
        expected = sum(row.url in here for row in known.rows)
        attempts: list[tuple[MatchedRows, Proposal]] = []
        for listing in listings(old, known, pages):
            if any(listing.lies_within(refused) for refused, _ in attempts):
                continue  # narrower rows would only hide what spoke against the repair
            attempts.append((listing, outcome := self._try_listing(listing, old, expected)))
            if not outcome.refusals:
                break
        if not attempts:
            self._proposal.refusals.append("rows: no list on the pages holds the known values")
            return
        listing, outcome = min(attempts, key=lambda attempt: len(attempt[1].refusals))
        self._rows = listing.source
        self._proposal.changes += outcome.changes
        self._proposal.refusals += outcome.refusals

    def _try_listing(self, listing: MatchedRows, old: Source, expected: int) -> Proposal:
        pairs = spread(list(zip(listing.scopes, listing.rows, strict=True)), MAX_ROWS)
        scopes, rows = [scope for scope, _ in pairs], [row for _, row in pairs]
        moved = listing.source != old
        outcome = self._try_fields(("extract", "fields"), self._extract.fields, scopes, rows, moved)
        if moved:
            said = f"{listing.found:,} known rows found"
            on_json = scopes[0].document.kind == "json"
            outcome.changes.insert(
                0, SpecEdit(("extract", "rows"), old, listing.source, said, on_json)
            )
            if listing.found < MIN_VALUES:
                outcome.refusals.append(f"rows: the evidence is weak, with only {said}")
            elif listing.is_a_sample_of(expected):
                outcome.refusals.append(f"rows: only {said}, on pages that had {expected:,}")
        return outcome

    def _mend_pages(
        self, path: Path, fields: Sequence[Field], pages: list[ParsedPage], *, detail: bool
    ) -> None:
        scopes = [page.whole for page in pages]
        known = KnownRows(
            self._case.accepted, self._extract.fields + self._extract.detail, self._extract.key
        )
        outcome = self._try_fields(
            path, fields, scopes, known.on_pages(scopes, detail=detail), False
        )
        self._proposal.changes += outcome.changes
        self._proposal.refusals += outcome.refusals

    def _try_fields(
        self,
        path: Path,
        fields: Sequence[Field],
        scopes: list[RowScope],
        rows: list[Row | None],
        moved: bool,
    ) -> Proposal:
        outcome = Proposal()
        self._recognised = max(self._recognised, sum(row is not None for row in rows))
        on_json = isinstance(scopes[0].node, dict | list)
        for old in filter(is_selected, fields):
            suspect = old.name in self._case.suspects or (
                moved and old.name not in self._case.spec.drift.volatile
            )
            found: Diagnosis = diagnose(old, scopes, rows, suspect=suspect)
            if found.new and found.evidence:
                outcome.changes.append(
                    SpecEdit((*path, old.name), old, found.new, found.evidence, on_json)
                )
            elif found.refusal:
                outcome.refusals.append(f"{old.name}: {found.refusal}")
        return outcome

    def _mend_follow(self, level: int, old: Source) -> None:
        known = self._addresses(level + 1)
        if not (pages := self._pages(level)) or not known:
            return
        rows = self._rows if level == self._level else None
        mended = mend_follow(old, known, pages, rows, scopes_of(rows, pages) if rows else [])
        self._link(("fetch", "follow", level), old, mended, pages[0])
        if mended and not self._pages(level + 1):
            self._proposal.notes.append(
                "The pages behind `follow` were not fetched, so their fields were not tried. "
                "If the next run is quarantined too, repair again."
            )
        elif not mended and is_lost(old, pages):
            self._proposal.refusals.append("follow: no link on the pages leads to the known ones")

    def _mend_paging(self) -> None:
        fetch = self._fetch
        starts = {identity(url) for url in fetch.start}
        further = self._addresses(0) - starts
        if not (pages := self._pages(0)):
            return
        rows = self._rows if self._level == 0 else None
        if fetch.next:
            self._link(
                ("fetch", "next"),
                fetch.next,
                mend_next(fetch.next, further, pages, rows),
                pages[0],
            )
        if (paging := fetch.paging) and paging.cursor:
            mended = mend_cursor(paging, further, pages[0])
            self._link(("fetch", "paging", "cursor"), paging.cursor, mended, pages[0])
        if (
            paging
            and paging.items
            and rows
            and not matches(pages[0], paging.items)
            and matches(pages[0], rows)
        ):
            mended = LinkRepair(rows, "counts the same rows as `extract.rows`")
            self._link(
                ("fetch", "paging", "items"),
                paging.items,
                None if rows.table or rows.item else mended,
                pages[0],
            )

    def _link(self, path: Path, old: Source, mended: LinkRepair | None, page: ParsedPage) -> None:
        if mended:
            on_json = page.document.kind == "json"
            self._proposal.changes.append(
                SpecEdit(path, old, mended.source, mended.evidence, on_json)
            )

    def _addresses(self, level: int) -> set[str]:
        """The pages that the last good crawl read on a level."""
        case = self._case
        urls = {
            u
            for p in case.before
            if (p.level, p.kind, p.outcome) == (level, "page", "ok")
            for u in (p.url, p.address)
        }
        if not case.before and level == self._level:
            urls = {row.url for row in case.accepted}
        elif not case.before and level == self._level + 1:
            urls = {row.detail.url for row in case.accepted if row.detail}
        return set(map(identity, urls))
