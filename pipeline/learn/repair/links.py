"""New selectors for links, from the addresses that the last good crawl went to."""

from urllib.parse import parse_qs, urlsplit

from pipeline.learn.repair.evidence import MIN_SHARE, MIN_VALUES
from pipeline.learn.search.data import leaves
from pipeline.learn.search.follow import MAX_SELECTORS, follow_source, reach, sources_to
from pipeline.learn.search.links import address_of, anchors_of, next_link
from pipeline.learn.search.scopes import Pages, ParsedPage, matches
from pipeline.model.row import as_text
from pipeline.model.spec import Paging, Source
from pipeline.parse.urls import identity

LinkRepair = tuple[Source, str] | None  # with its evidence


def mend_follow(old: Source, known: set[str], pages: Pages, rows: Source | None) -> LinkRepair:
    """None if the old selector is as good as any, or if nothing leads to the known pages."""
    best = follow_source(known, pages, rows)
    reached = reach(best, pages) if best else set()
    hits = len(reached & known)
    if not best or hits <= len(reach(old, pages) & known):
        return None
    enough = hits >= min(MIN_VALUES, len(known)) and hits >= MIN_SHARE * len(reached)
    return (best, f"{hits:,} of its {len(reached):,} links lead to known pages") if enough else None


def mend_next(old: Source, known: set[str], pages: Pages, rows: Source | None) -> LinkRepair:
    """`known` holds the further pages that the last good crawl reached by `next`."""
    fetched = {identity(page.document.url) for page in pages}
    if not (missing := known - fetched) or reach(old, pages) & missing:
        return None
    for page in pages:
        called = next_link(page, matches(page, rows) if rows else ())
        priced = sources_to(
            missing, page, [a for a in anchors_of(page) if address_of(a, page) in missing]
        )
        cheapest = sorted(priced, key=priced.__getitem__)[:MAX_SELECTORS]
        for source in filter(None, [called, *cheapest]):
            staying = source is called or reach(source, [page]) <= known | fetched
            if staying and (hits := len(reach(source, pages) & missing)):
                return source, f"leads again to {hits:,} of the known further pages"
        if called and not reach(old, pages) and reach(called, [page]) - fetched:
            return called, "the page marks this as its next one; the address is a new one"
    return None


def mend_cursor(paging: Paging, known: set[str], page: ParsedPage) -> LinkRepair:
    if page.document.kind != "json" or not paging.cursor or matches(page, paging.cursor):
        return None
    queries = (parse_qs(urlsplit(url).query) for url in known)
    used = {value for query in queries for value in query.get(paging.param or "", ())}
    for leaf in leaves(page.document.root):
        if not leaf.positions and as_text(leaf.value) in used and len(as_text(leaf.value)) > 1:
            return Source(json=(leaf.path,)), "gives the known cursor of the second page"
    return None


def mend_items(old: Source, rows: Source | None, page: ParsedPage) -> LinkRepair:
    if not rows or rows.table or rows.item or matches(page, old) or not matches(page, rows):
        return None
    return rows, "counts the same rows as `extract.rows`"
