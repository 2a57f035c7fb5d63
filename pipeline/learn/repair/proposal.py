"""Mending a whole spec: its rows, its fields and its links."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_VALUES, Agreement
from pipeline.learn.repair.fields import diagnose
from pipeline.learn.repair.known import KnownRows, Matches, is_selected
from pipeline.learn.repair.links import LinkRepair, mend_cursor, mend_follow, mend_next
from pipeline.learn.repair.rows import MatchedRows, lists, matched, misfits, without
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.follow import reach
from pipeline.learn.search.scopes import (
    ParsedPage,
    RowScope,
    matches,
    parse_page,
    scopes_of,
    spread,
)
from pipeline.learn.teach.examples import groupings
from pipeline.learn.teach.fields import learn_field
from pipeline.learn.teach.tables import best_table, home_of
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.row import Row, as_text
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
    refusals: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # the names in those refusals
    notes: list[str] = field(default_factory=list)
    links_first: bool = False  # the fields are left broken until there are pages to prove them on

    def refuse(self, name: str, reason: str) -> None:
        self.missing.append(name)
        self.refusals.append(f"{name}: {reason}")

    def add(self, other: "Proposal") -> None:
        self.changes += other.changes
        self.refusals += other.refusals
        self.missing += other.missing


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
        self._examples = groupings(case.examples)[0]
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
                pages.append(parse_page(page, self._case.load(page.snapshot or ""), self._extract))
        return pages

    def _mend_list(self, old: Source, known: KnownRows, pages: list[ParsedPage]) -> None:
        attempts: list[tuple[MatchedRows, Proposal]] = []
        for rows in lists(old, known, pages):
            # Narrower rows would only hide what spoke against the repair.
            if not any(rows.lies_within(refused) for refused, _ in attempts):
                attempts.append(self._try_rows(rows, known, pages))
                if not attempts[-1][1].refusals:
                    break
        unproved = all("rows" in outcome.missing for _, outcome in attempts)
        if (
            unproved
            and self._examples
            and (taught := best_table(self._examples, pages))
            and taught.rows
        ):
            attempts = [
                self._try_rows(matched(taught.rows, known, pages), known, pages, taught=True)
            ]
        if not attempts:
            self._proposal.refuse("rows", "no list on the pages holds the known values")
            return
        rows, outcome = min(attempts, key=lambda attempt: len(attempt[1].refusals))
        self._rows = rows.source
        self._proposal.add(outcome)

    def _try_rows(
        self,
        rows: MatchedRows,
        known: KnownRows,
        pages: list[ParsedPage],
        *,
        taught: bool = False,
        adjusted: bool = False,
    ) -> tuple[MatchedRows, Proposal]:
        old, said = self._extract.rows, f"{rows.found:,} known rows found"
        assert old
        outcome = self._try_fields(
            ("extract", "fields"), self._extract.fields, rows.known, rows.source != old
        )
        here = {page.document.url for page in pages}
        expected = sum(row.url in here for row in known.rows)
        if rows.source != old:
            on_json = pages[0].document.kind == "json"
            outcome.changes.insert(
                0, SpecEdit(("extract", "rows"), old, rows.source, said, on_json)
            )
            if rows.found < MIN_VALUES and not taught:
                outcome.refuse("rows", f"the evidence is weak, with only {said}")
            elif rows.is_a_sample_of(expected) and not taught:
                outcome.refuse("rows", f"only {said}, on pages that had {expected:,}")
        mended = {edit.name: edit.new for edit in outcome.changes if isinstance(edit.new, Field)}
        fields = [mended.get(f.name, f) for f in known.fields if f.name not in outcome.missing]
        strays, lost = misfits(rows, fields, known, pages) if fields and not taught else ([], [])
        if (strays or lost) and not adjusted:
            better = matched(without(rows, strays, lost, pages), known, pages)
            return self._try_rows(
                better if better.found >= rows.found else rows, known, pages, adjusted=True
            )
        if strays or lost:
            outcome.refuse(
                "rows",
                f"at best {len(strays):,} are no rows, and {len(lost):,} are left out",
            )
        return rows, outcome

    def _mend_pages(
        self, path: Path, fields: Sequence[Field], pages: list[ParsedPage], *, detail: bool
    ) -> None:
        extract = self._extract
        known = KnownRows(self._case.accepted, extract.fields + extract.detail, extract.key)
        found = known.on_pages(scopes_of(None, pages), detail=detail)
        self._proposal.add(self._try_fields(path, fields, found, False))

    def _try_fields(
        self, path: Path, fields: Sequence[Field], known: Matches, moved: bool
    ) -> Proposal:
        outcome, scopes = Proposal(), list(known)
        recognised = sum(row is not None for row in known.values())
        self._recognised = max(self._recognised, recognised)
        on_json = isinstance(scopes[0].node, dict | list)
        for old in filter(is_selected, fields):
            if any(old.name in example for example in self._examples):
                if (new := self._taught(old, fields, scopes)) is None:
                    outcome.refuse(old.name, "no selector gives the example in one of the rows")
                elif new != old:
                    outcome.changes.append(
                        SpecEdit((*path, old.name), old, new, "from the example", on_json)
                    )
                continue
            steady = (
                moved or old.type == "text"
            ) and old.name not in self._case.spec.drift.volatile
            found = diagnose(old, known, suspect=steady or old.name in self._case.suspects)
            if found.new and found.evidence:
                outcome.changes.append(
                    SpecEdit((*path, old.name), old, found.new, found.evidence, on_json)
                )
            elif found.refusal:
                outcome.refuse(old.name, found.refusal)
            elif moved and not recognised:
                outcome.refuse(old.name, "no known row is left to prove it on")
        return outcome

    def _taught(self, old: Field, beside: Sequence[Field], scopes: list[RowScope]) -> Field | None:
        names = {one.name for one in beside}
        rows = ({n: text for n, text in row.items() if n in names} for row in self._examples)
        given = [(home_of(row, scopes), row[old.name]) for row in rows if old.name in row]
        homes = {home: text for home, text in given if home}
        if len(homes) < len(given):
            return None
        if all(
            as_text(read(old, [home])[0].value) == text for home, text in homes.items()
        ) and not any(homes.values()):
            return old
        learned = learn_field(old, homes, scopes)
        return replace(learned.field, type=old.type) if learned else None

    def _mend_follow(self, level: int, old: Source) -> None:
        known = self._addresses(level + 1)
        if not (pages := self._pages(level)) or not known:
            return
        rows = self._rows if level == self._level else None
        mended = mend_follow(old, known, pages, rows)
        self._link(("fetch", "follow", level), old, mended, pages[0])
        if mended and not self._pages(level + 1):
            self._proposal.notes.append(
                "The pages behind `follow` were not fetched, so their fields were not tried. "
                "If the next run is quarantined too, repair again."
            )
        elif not mended and not reach(old, pages):
            self._proposal.refusals.append("follow: no link on the pages leads to the known ones")

    def _mend_paging(self) -> None:
        fetch = self._fetch
        starts = {identity(url) for url in fetch.start}
        further = self._addresses(0) - starts
        if not (pages := self._pages(0)):
            return
        rows = self._rows if self._level == 0 else None
        first, paging = pages[0], fetch.paging
        if fetch.next:
            self._link(
                ("fetch", "next"), fetch.next, mend_next(fetch.next, further, pages, rows), first
            )
        if paging and paging.cursor:
            mended = mend_cursor(paging, further, first)
            self._link(("fetch", "paging", "cursor"), paging.cursor, mended, first)
        countable = rows and not (rows.table or rows.item) and matches(first, rows)
        if paging and paging.items and rows and countable and not matches(first, paging.items):
            mended = rows, "counts the same rows as `extract.rows`"
            self._link(("fetch", "paging", "items"), paging.items, mended, first)

    def _link(self, path: Path, old: Source, mended: LinkRepair, page: ParsedPage) -> None:
        if mended:
            on_json = page.document.kind == "json"
            self._proposal.changes.append(SpecEdit(path, old, *mended, on_json))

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
