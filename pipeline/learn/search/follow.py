"""A selector for a known set of links."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pipeline.learn.search.css import paths
from pipeline.learn.search.data import leaves
from pipeline.learn.search.field_sources import IN_SCRIPT, Priced
from pipeline.learn.search.links import address_of, anchors_of, selectors_for, targets
from pipeline.learn.search.names import aside_of, lineage
from pipeline.learn.search.row_candidates import data_sources
from pipeline.learn.search.scopes import Pages, ParsedPage, matches, scopes_of, spread
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element
from pipeline.parse.urls import identity

MAX_SELECTORS = 120
MAX_SEEDS = 4  # links that selectors are derived from


def reach(source: Source, pages: Pages) -> set[str]:
    return {url for page in pages for url in targets(source, page)}


def follow_source(known: set[str], pages: Pages, rows: Source | None) -> Source | None:
    """The one that leads to most of the `known` pages, and to the fewest others."""
    anchors = [(a, p) for p in pages for a in anchors_of(p) if address_of(a, p) in known]
    main = [pair for pair in anchors if aside_of(pair[0]) is None] or anchors
    scopes = [s for s in scopes_of(rows, pages) if rows and isinstance(s.node, Element)]
    priced = dict(_in_rows([a for a, _ in main], rows, {s.node for s in scopes}))
    priced = sources_to(known, pages[0], [a for a, _ in main]) | priced
    linked = {address_of(*pair) for pair in main} or known
    # A link that is not known may be a new product's, if it stands in a row that has no known one.
    each = ({address_of(a, scope.page) for a in scope.node.iter("a")} for scope in scopes)
    allowed = known.union(*(links for links in each if known.isdisjoint(links)))

    def worth(source: Source) -> float:
        found = reach(source, pages)
        return len(found & linked) - len(found - allowed) / 2

    return max(sorted(priced, key=priced.__getitem__)[:MAX_SELECTORS], key=worth, default=None)


def sources_to(
    known: set[str], page: ParsedPage, anchors: Sequence[Element]
) -> dict[Source, float]:
    """What selects some of these anchors, or the same addresses in the page's data."""
    in_markup = (one for anchor in spread(anchors, MAX_SEEDS) for one in selectors_for(anchor))
    return dict(in_markup) | dict(_in_data(known, page))


def _in_rows(
    anchors: Sequence[Element], rows: Source | None, nodes: set[Element]
) -> Iterator[Priced]:
    """The rows' own selector, and then the way from a row to its link."""
    written = rows.css + rows.plain if rows else ()
    for anchor in spread(anchors, MAX_SEEDS) if len(written) == 1 and "," not in written[0] else ():
        if (row := next((e for e in lineage(anchor) if e in nodes), None)) is anchor:
            yield Source(css=written), 0
        elif row is not None:
            for path in paths(anchor, row):
                yield Source(css=(f"{written[0]} {path.css}",)), path.cost / 2


def _in_data(known: set[str], page: ParsedPage) -> Iterator[Priced]:
    def leads(value: object) -> bool:
        return isinstance(value, str) and identity(page.document.resolve(value) or "") in known

    for source in data_sources(page):
        key = "hydration" if source.hydration else "json"
        for path in getattr(source, key):
            members = path + ("" if path.endswith(("[]", "*")) else "[]")
            for leaf in (leaf for one in matches(page, source)[:MAX_SEEDS] for leaf in leaves(one)):
                if leads(leaf.value):
                    yield (
                        replace(source, **{key: (f"{members}.{leaf.path}",)}),
                        IN_SCRIPT + path.count("."),
                    )
    outer = leaves(page.document.root) if page.document.kind == "json" else ()
    yield from ((Source(json=(o.path,)), 1) for o in outer if not o.positions and leads(o.value))
