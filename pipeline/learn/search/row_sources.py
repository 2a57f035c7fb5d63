"""A selector for a known set of rows."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lxml import etree

from pipeline.learn.search.css import CssPath, css_tag, paths, positions, steps
from pipeline.learn.search.labels import headers
from pipeline.learn.search.names import classes, fragility, lineage
from pipeline.learn.search.scopes import ParsedPage, matches
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.sources import table_of

MAX_SELECTORS = 150


def rows_source(
    row: Element, siblings: Sequence[Element], page: ParsedPage, pages: Sequence[ParsedPage]
) -> tuple[Source, float]:
    """The cheapest of the sources that come closest to `siblings`, and its cost."""
    search = _Search(set(siblings), pages)
    best = search.best(_selectors(row))
    if missed := [element for element in siblings if element not in search.found(best.css)]:
        rest = _Search(set(missed), pages, harmless=set(siblings)).best(_selectors(missed[0]))
        whole = search.best(_selectors(missed[0]))
        best = search.best([best, whole, CssPath(f"{best.css}, {rest.css}", best.cost + rest.cost)])
    if table := _as_table(row, siblings, page, pages):
        return table, 0
    return Source(css=(best.css,)), best.cost


class _Search:
    def __init__(
        self,
        wanted: set[Element],
        pages: Sequence[ParsedPage],
        harmless: set[Element] | None = None,
    ) -> None:
        self._wanted = wanted
        self._allowed = harmless or wanted
        self._pages = pages
        self._found: dict[str, set[Element]] = {}

    def found(self, css: str) -> set[Element]:
        if css not in self._found:
            source = Source(css=(css,))
            self._found[css] = {node for page in self._pages for node in matches(page, source)}
        return self._found[css]

    def errors(self, step: CssPath) -> int:
        found = self.found(step.css)
        return len(self._wanted - found) + len(found - self._allowed)

    def best(self, candidates: Sequence[CssPath]) -> CssPath:
        ordered = sorted(candidates, key=lambda step: step.cost)
        ordered = ordered[:MAX_SELECTORS] + ordered[MAX_SELECTORS:][-1:]
        exact = next((step for step in ordered if not self.errors(step)), None)
        if exact and exact.cost < 6:
            return exact
        wide = [
            step for step in ordered if self._wanted <= self.found(step.css) and "," not in step.css
        ]
        narrowed = [
            one
            for step in sorted(wide, key=self.errors)[:2] + wide[:2]
            for one in self._narrowed(step)
        ]
        return min(ordered + narrowed, key=lambda step: (self.errors(step), step.cost))

    def _narrowed(self, step: CssPath, depth: int = 2) -> list[CssPath]:
        """With a condition that the rows meet and the other matches do not."""
        others = sorted(self.found(step.css) - self._allowed, key=lambda e: e.sourceline or 0)
        if not others or not depth:
            return []
        model = min(self._wanted, key=lambda element: (len(element), element.sourceline or 0))
        conditions = [
            *(CssPath(f":not(.{n})", fragility(n) / 2) for e in others[:5] for n in classes(e)),
            *(CssPath(f":has({inner.css})", inner.cost / 2 + 0.5) for inner in _inner_steps(model)),
            *(CssPath(f":not(:has({i.css}))", i.cost / 2 + 2) for i in _inner_steps(others[0])),
            CssPath(":not([class])", 3),
            CssPath(":not(:first-child)", 5),
        ]
        found = [CssPath(step.css + c.css, step.cost + c.cost) for c in dict.fromkeys(conditions)]
        best = min(found, key=lambda one: (self.errors(one), one.cost))
        return [best, *self._narrowed(best, depth - 1)] if self.errors(best) < len(others) else []


def _selectors(row: Element) -> list[CssPath]:
    """`li.product` reads better than `.product`, and an attribute of the row's data is no name."""
    tag = css_tag(row)
    found = paths(row, row.getroottree().getroot(), placed=False)
    return [
        CssPath(
            s.css,
            s.cost - 0.2 * (s.css.startswith(f"{tag}.") and tag != "div") + 4 * (s.css == tag),
        )
        for s in found
    ]


def _inner_steps(row: Element) -> Iterator[CssPath]:
    for inner in islice(row.iterdescendants(etree.Element), 12):
        yield from steps(inner)[:1]
        if inner.getparent() is row:
            yield CssPath(f"> {positions(inner)[0].css}", 7)


def _as_table(
    row: Element, siblings: Sequence[Element], page: ParsedPage, pages: Sequence[ParsedPage]
) -> Source | None:
    """`{table: ...}`, if that gives these rows and they have headers to name columns by."""
    table = table_of(row, page.document) if row.tag == "tr" else None
    if table is None or row not in table.rows or not any(headers(table)):
        return None
    tables = [
        next(e for e in lineage(member) if e.tag == "table")
        for member in (row, *siblings)
        if table_of(member, page.document)
    ]
    selectors = [*paths(tables[0], row.getroottree().getroot()), CssPath("table", 3)]
    source = Source(table=_Search(set(tables), pages).best(selectors).css)
    found = {node for one in pages for node in matches(one, source)}
    if any(_looks_like(lost, row) for lost in set(siblings) - found):
        return None
    spanned = any(cell.get("rowspan") for cell in tables[0].iter("td", "th"))
    return source if spanned or found <= set(siblings) else None


def _looks_like(first: Element, row: Element) -> bool:
    """Whether a table's first row is data, although a table without `th` takes it for a header."""

    def traits(one: Element) -> list[tuple[bool, list[object]]]:
        return [
            (any(map(str.isdigit, "".join(cell.itertext()))), [c.tag for c in cell]) for cell in one
        ]

    return first is row or traits(first) == traits(row)
