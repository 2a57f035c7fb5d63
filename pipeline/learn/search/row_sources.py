"""A selector for a known set of rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, takewhile

from lxml import etree

from pipeline.learn.search.css import (
    ANY_TAG,
    POSITION,
    POSITIONAL,
    SLIGHT,
    CssPath,
    css_tag,
    paths,
    steps,
)
from pipeline.learn.search.names import children, classes, fragility, naming, previous
from pipeline.learn.search.scopes import Pages, RowScope, matches, spread
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of

MAX_SELECTORS = 45
MAX_CONDITIONS = 2
MAX_PARTS = 12  # of a row, that a condition may name

_EVERY = Source(css=("*",))
_JOINED = re.compile(r'([^,"]*[^,">+])( > | )([^ ,"]+)')  # its last step, unless a text is quoted


def rows_source(rows: Sequence[RowScope], pages: Pages) -> Source:
    """The cheapest source that comes closest to these rows, built from the first."""
    row, members = rows[0].node, [one.node for one in rows]
    if table := _as_table(rows[0], members, pages):
        return table
    search = _Search(members, pages)
    best = search.best(_selectors(row))
    if missed := [element for element in members if element not in search.found(best.css)]:
        rest = _Search(missed, pages, members).best(_selectors(missed[0]))
        best = min(best, CssPath(f"{best.css}, {rest.css}", best.cost + rest.cost), key=search.rank)
    return Source(css=(best.css,))


class _Search:
    def __init__(
        self, wanted: Sequence[Element], pages: Pages, harmless: Iterable[Element] = ()
    ) -> None:
        self._wanted, self._allowed, self._pages = set(wanted), {*wanted, *harmless}, pages
        self._smallest = min(wanted, key=len)
        self._found: dict[str, set[Element]] = {}
        self._related = cache(self._below)

    def found(self, css: str) -> set[Element]:
        """The many selectors share a few steps, so only those are sought on the pages."""
        if css not in self._found:
            if joined := _JOINED.fullmatch(css):
                above, combinator, step = joined.groups()
                self._found[css] = self._related(above, combinator) & self.found(step)
            else:
                source = Source(css=(css,))
                self._found[css] = {e for page in self._pages for e in matches(page, source)}
        return self._found[css]

    def _below(self, css: str, combinator: str) -> set[Element]:
        if combinator == " > ":
            return {child for holder in self.found(css) for child in holder}
        inside: set[Element] = set()
        for holder in self.found(css):
            inside.update(() if holder in inside else holder.iterdescendants())
        return inside

    def _holding(self, css: str) -> set[Element]:
        """What `:has()` matches, in a fraction of XPath's time."""
        inner = self.found(css.lstrip("> "))
        holders: set[Element] = set()
        for element in inner:
            above = islice(element.iterancestors(), 1 if css.startswith(">") else None)
            holders.update(takewhile(lambda holder: holder not in holders, above))
        return holders

    def errors(self, path: CssPath) -> int:
        found = self.found(path.css)
        return len(self._wanted - found) + len(found - self._allowed)

    def rank(self, path: CssPath) -> tuple[int, float]:
        return self.errors(path), path.cost

    def best(self, candidates: Sequence[CssPath]) -> CssPath:
        ordered = sorted(candidates, key=lambda path: path.cost)
        positional = [path for path in ordered if path.cost >= POSITIONAL]
        named = ordered[: min(len(ordered) - len(positional), MAX_SELECTORS)]
        if exact := next((path for path in named if not self.errors(path)), None):
            return exact
        ordered = named + positional[: MAX_SELECTORS // 3] + positional[-1:]
        wide = [path for path in ordered if self._wanted <= self.found(path.css)]
        closest = dict.fromkeys(sorted(wide, key=self.errors)[:1] + wide[:1])
        narrowed = [one for path in closest for one in self._narrowed(path, MAX_CONDITIONS)]
        return min(ordered + narrowed, key=self.rank)

    def _narrowed(self, path: CssPath, depth: int) -> list[CssPath]:
        """With a condition that the rows meet and the other matches do not."""
        base, found = self.found(path.css), []
        others = base - self._allowed
        if not others or not depth:
            return []
        first = (e for page in self._pages for e in matches(page, _EVERY) if e in others)

        def add(condition: str, cost: float, kept: set[Element]) -> None:
            found.append(CssPath(path.css + condition, path.cost + cost))
            self._found[path.css + condition] = kept

        for name in dict.fromkeys(n for e in islice(first, MAX_PARTS) for n in classes(e)):
            add(f":not(.{name})", fragility(name) / 2, {e for e in base if name not in classes(e)})
        for part in _parts(self._smallest):
            add(f":has({part.css})", (part.cost + 1) / 2, base & self._holding(part.css))
        for word in re.findall(r"^[^\W\d]{3,}", text_of(self._smallest)):  # as in "Version 1.2"
            add(f':contains("{word}")', ANY_TAG, {e for e in base if word in "".join(e.itertext())})
        add(":not(:first-child)", POSITION, {e for e in base if previous(e) is not None})
        best = min(found, key=self.rank)
        return [best, *self._narrowed(best, depth - 1)] if self.errors(best) < len(others) else []


def _selectors(row: Element) -> list[CssPath]:
    """`li.product` reads better than `.product`, and a bare tag will match more one day."""
    tag = css_tag(row)

    def bias(css: str) -> float:
        return ANY_TAG if css == tag else -2 * SLIGHT * (css.startswith(f"{tag}.") and tag != "div")

    found = paths(row, row.getroottree().getroot(), placed=False)
    return [CssPath(path.css, path.cost + bias(path.css)) for path in found]


def _parts(row: Element) -> Iterator[CssPath]:
    """A row that has sold out lacks its price, so that is the last thing to know a row by."""
    for inner in islice(row.iterdescendants(etree.Element), MAX_PARTS):
        name = steps(inner)[0]
        yield CssPath(name.css, name.cost + POSITION * ("price" in naming(inner)))
        if inner.getparent() is row:
            number = list(children(row)).index(inner) + 1
            yield CssPath(f"> {css_tag(inner)}:nth-child({number})", POSITION)


def _as_table(first: RowScope, members: Sequence[Element], pages: Pages) -> Source | None:
    """`{table: ...}`, if that gives these rows and they have headers to name columns by."""
    row = first.node
    table = table_of(row, first.document) if row.tag == "tr" else None
    if table is None or row not in table.rows or not any(table.headers):
        return None
    tables = [table for member in members for table in islice(member.iterancestors("table"), 1)]
    selectors = [*paths(tables[0], row.getroottree().getroot()), CssPath("table", ANY_TAG - 1)]
    source = Source(table=_Search(tables, pages).best(selectors).css)
    found = {node for one in pages for node in matches(one, source)}
    usual = [_traits(member) for member in (row, *spread(members, MAX_PARTS)) if member in found]
    if any(_traits(lost) in usual for lost in set(members) - found):
        return None
    spanned = any(cell.get("rowspan") for cell in tables[0].iter("td", "th"))
    return source if spanned or found <= set(members) else None


def _traits(row: Element) -> list[object]:
    """A table without `th` takes its first row for a header, although it may be like the others."""
    return [
        (any(map(str.isdigit, text_of(cell))), [c.tag for c in cell[:1]]) for cell in children(row)
    ]
