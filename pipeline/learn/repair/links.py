"""New selectors for links, from the addresses that the last good crawl went to."""

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qs, urlsplit

from pipeline.learn.repair.evidence import MIN_SHARE, MIN_VALUES
from pipeline.learn.search.css import paths
from pipeline.learn.search.data import leaves
from pipeline.learn.search.links import address_of, anchors_of, next_link, selectors_for, targets
from pipeline.learn.search.names import aside_of, lineage
from pipeline.learn.search.row_candidates import data_sources
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, spread
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.model.spec import Paging, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.urls import identity

MAX_SELECTORS = 120


class LinkRepair(Record, frozen=True):
    source: Source
    evidence: str


def mend_follow(
    old: Source,
    known: set[str],
    pages: Sequence[ParsedPage],
    rows: Source | None,
    scopes: Sequence[RowScope],
) -> LinkRepair | None:
    """None if the old selector is as good as any, or if nothing leads to the known pages."""
    anchors = [(a, s) for s in pages for a in anchors_of(s) if address_of(a, s) in known]
    main = [pair for pair in anchors if aside_of(pair[0]) is None] or anchors
    priced = dict(_in_rows(main, rows, scopes)) | dict(_in_data(known, pages[0]))
    for anchor, _ in spread(main, 4):
        priced = dict(selectors_for(anchor)) | priced
    candidates = sorted(priced, key=priced.__getitem__)[:MAX_SELECTORS]
    reached = {source: _reach(source, pages) for source in (old, *candidates)}
    linked = {address_of(anchor, page) for anchor, page in main} or set().union(
        *reached.values()
    ) & known
    # A link that is not known may be a new product's, if it stands in a row that has no known one.
    fresh = {
        address_of(anchor, scope.page)
        for scope in scopes
        if isinstance(scope.node, Element) and not scope.is_page
        if known.isdisjoint(address_of(a, scope.page) for a in scope.node.iter("a"))
        for anchor in scope.node.iter("a")
    }

    def worth(source: Source) -> float:
        return len(reached[source] & linked) - 0.5 * len(reached[source] - known - fresh)

    best = max(candidates, key=worth, default=None)
    if best is None or len(reached[old] & linked) >= len(reached[best] & linked):
        return None
    hits = len(reached[best] & known)
    if hits < min(MIN_VALUES, len(known)) or hits < MIN_SHARE * len(reached[best]):
        return None
    return LinkRepair(
        best, f"{hits:,} of {len(linked):,} known links on the stored pages reproduced"
    )


def is_lost(source: Source, pages: Sequence[ParsedPage]) -> bool:
    return not _reach(source, pages)


def mend_next(
    old: Source, known: set[str], pages: Sequence[ParsedPage], rows: Source | None
) -> LinkRepair | None:
    """`known` holds the further pages that the last good crawl reached by `next`."""
    fetched = {identity(page.document.url) for page in pages}
    if not (missing := known - fetched) or _reach(old, pages) & missing:
        return None
    for page in pages:
        called = next_link(page, matches(page, rows) if rows else ())
        for source in filter(None, [called, *_leading_to(missing, known | fetched, page)]):
            if hits := len(_reach(source, pages) & missing):
                return LinkRepair(source, f"leads again to {hits:,} of the known further pages")
        if called and is_lost(old, pages) and set(targets(called, page)) - fetched:
            return LinkRepair(
                called, "the page marks this as its next one; the address is a new one"
            )
    return None


def mend_cursor(paging: Paging, known: set[str], page: ParsedPage) -> LinkRepair | None:
    if page.document.kind != "json" or not paging.cursor or matches(page, paging.cursor):
        return None
    used = {
        value
        for url in known
        for value in parse_qs(urlsplit(url).query).get(paging.param or "", ())
    }
    for leaf in leaves(page.document.root):
        if not leaf.positions and as_text(leaf.value) in used and len(as_text(leaf.value)) > 1:
            return LinkRepair(
                Source(json=(leaf.path,)), "gives the known cursor of the second page"
            )
    return None


def _reach(source: Source, pages: Sequence[ParsedPage]) -> set[str]:
    return {url for page in pages for url in targets(source, page)}


def _leading_to(missing: set[str], allowed: set[str], page: ParsedPage) -> Iterator[Source]:
    """Selectors whose links all stay among the known pages of the list."""
    priced = dict(_in_data(missing, page))
    for anchor in [a for a in anchors_of(page) if address_of(a, page) in missing][:4]:
        priced |= dict(selectors_for(anchor))
    for source in sorted(priced, key=priced.__getitem__)[:MAX_SELECTORS]:
        if set(targets(source, page)) <= allowed:
            yield source


def _in_rows(
    anchors: Sequence[tuple[Element, ParsedPage]], rows: Source | None, scopes: Sequence[RowScope]
) -> Iterator[tuple[Source, float]]:
    """The rows' own selector, and then the way from a row to its link."""
    written = rows.css + rows.plain if rows else ()
    nodes = {scope.node for scope in scopes if isinstance(scope.node, Element)}
    for anchor, _ in spread(anchors, 4) if len(written) == 1 and "," not in written[0] else ():
        if (row := next((e for e in lineage(anchor) if e in nodes), None)) is anchor:
            yield Source(css=written), 0.5
        elif row is not None:
            for step in paths(anchor, row):
                yield Source(css=(f"{written[0]} {step.css}",)), step.cost / 2


def _in_data(known: set[str], page: ParsedPage) -> Iterator[tuple[Source, float]]:
    def leads(value: object) -> bool:
        return isinstance(value, str) and identity(page.document.resolve(value) or "") in known

    for source, cost in data_sources(page):
        for member in matches(page, source)[:5] if source.json else ():
            path = source.json[0] + ("" if source.json[0].endswith(("[]", "*")) else "[]")
            for leaf in leaves(member):
                if leads(leaf.value):
                    yield Source(css=source.css, json=(f"{path}.{leaf.path}",)), 3 + cost
    if page.document.kind == "json":
        outer = (leaf for leaf in leaves(page.document.root) if not leaf.positions)
        yield from ((Source(json=(leaf.path,)), 1) for leaf in outer if leads(leaf.value))
