"""One measure of a whole table, by which its rows and its selectors are chosen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pipeline.learn.search.field_candidates import CellValue, read
from pipeline.learn.search.likeness import ALIKE, EMPTY, PLAUSIBLE, likeness
from pipeline.learn.search.names import classes, in_aside, lineage
from pipeline.learn.search.row_candidates import MIN_RESEMBLANCE, kind_of, relatives, resembling
from pipeline.learn.search.scopes import Pages, RowScope, as_rows, matches
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element, text_of

MIN_ROW = 0.8  # its cells' credit plus its markup's likeness: an advert has little of either
SAME_MARKUP = 0.9  # for an incomplete row that stands elsewhere, as a menu's entry does
MAX_LEFT_OUT = 200  # elements that are tried as further rows
MIN_LIST = 3  # complete rows, for a list to be meant rather than the page's subject
MIN_COVERAGE = 0.4  # of a page's text, for a list to be what the page is about
MIN_NAMING = 0.8  # a column names the rows if this share of its values occur once
MIN_BOILERPLATE, MIN_REPEATS = 0.25, 3  # a name that so many rows have, as "Details", is none


@dataclass(eq=False)
class DraftTable:
    """What some fields give on some rows. `models` are rows whose values are known to be right."""

    fields: Sequence[Field]
    rows: Sequence[RowScope]
    models: Sequence[RowScope]
    source: Source | None = None  # of the rows. None: each page is one
    rivals: Sequence[Field | None] = ()  # for each field, one that fits the models as well

    @cached_property
    def columns(self) -> list[list[CellValue]]:
        return [read(field, self.rows) for field in self.fields]

    def elements_beside(self, field: Field) -> frozenset[Element]:
        """Those that the other fields read."""
        others = (c for f, c in zip(self.fields, self.columns, strict=True) if f.name != field.name)
        return frozenset(c.element for cells in others for c in cells if c.element is not None)

    @cached_property
    def credits(self) -> list[list[float]]:
        """For each column, how like one of the models each cell is."""
        return [
            likeness(
                f, [m for m in read(f, self.models) if m.filled], cells, self.elements_beside(f)
            )
            for f, cells in zip(self.fields, self.columns, strict=True)
        ]

    @cached_property
    def completeness(self) -> dict[RowScope, float]:
        """A field from outside the rows, such as the page's heading, says nothing about them."""
        pairs = zip(self.credits, self.columns, strict=True)
        telling = [credits for credits, cells in pairs if not is_borrowed(cells)] or self.credits
        rows = zip(self.rows, *telling, strict=True)
        return {row: sum(max(c, EMPTY) for c in credits) / len(credits) for row, *credits in rows}

    @cached_property
    def strays(self) -> set[RowScope]:
        """What the selector finds that is no row: a header, an advert, a menu's entry."""
        nodes = [row for row in self.rows if isinstance(row.node, Element) and not row.is_page]
        lists = {_list_holder(row) for row in nodes if self.completeness[row] == ALIKE}
        each = zip(self.rows, *self.credits, strict=True)
        unlike = {row for row, *credits in each if any(EMPTY != c < PLAUSIBLE for c in credits)}

        def belongs(row: RowScope) -> bool:
            """One that has only sold out stands among complete rows, or has their class."""
            if (credit := self.completeness[row]) in (EMPTY, ALIKE):
                return credit == ALIKE
            named = set(classes(row.node)).intersection(classes(self.models[0].node))
            listed = named or _list_holder(row) in lists
            markup = max(resembling(model, row) for model in self.models)
            if listed:
                return markup >= max(MIN_RESEMBLANCE, MIN_ROW - credit)
            return markup >= SAME_MARKUP and row not in unlike

        found = {row for row in nodes if not belongs(row) and row not in self.models}
        # What is called like mostly strays is one too, though it happens to have the values.
        kinds = {row: kind_of(row.node) for row in nodes}
        every, stray = Counter(kinds.values()), Counter(kinds[row] for row in found)
        foreign = {k for k in stray if 2 * stray[k] > every[k]} - set(map(kinds.get, self.models))
        return found | {row for row in nodes if kinds[row] in foreign}

    @cached_property
    def worth(self) -> float:
        """Its complete, alike and distinct rows, less those that are none."""
        unnamed = self.strays | self._boilerplate()
        # Half a row is worth nothing, as it may be another part of the same card.
        credits = {row: max(2 * credit - 1, 0) for row, credit in self.completeness.items()}
        distinct = {self.texts[row]: credits[row] for row in self.rows if row not in unnamed}
        borrowed = sum(map(is_borrowed, self.columns))
        return (sum(distinct.values()) - len(unnamed) / 2) / (1 + borrowed) ** 2

    def left_out(self, pages: Pages) -> "DraftTable":
        """What is called or placed like a row, or holds a field's element, and gives a new row."""
        model = self.models[0]
        if model.is_page or not isinstance(model.node, Element):
            return DraftTable(self.fields, [], self.models)
        found = dict(relatives(model.node, pages))
        for field in self.fields:
            element, css = read(field, [model])[0].element, field.source.css
            if css and model.node in islice(lineage(element), 1, None):
                depth = len(list(lineage(element, model.node)))
                source = Source(css=(css[0].partition("::")[0],))
                hits = ((hit, page) for page in pages for hit in matches(page, source))
                found |= {
                    row: p for hit, p in hits for row in islice(lineage(hit), depth, depth + 1)
                }
        nodes = {row.node for row in self.rows}
        around = {holder for node in nodes for holder in lineage(node)}
        free = [
            (e, p) for e, p in found.items() if e not in around and nodes.isdisjoint(lineage(e))
        ]
        rows = as_rows(free[:MAX_LEFT_OUT], in_table=model.in_table)
        rows = [r for r in rows if resembling(model, r) >= MIN_RESEMBLANCE and not in_aside(r.node)]
        others, had = DraftTable(self.fields, rows, self.models), set(self.texts.values())
        new = [r for r in rows if others.completeness[r] > PLAUSIBLE and others.texts[r] not in had]
        # If most of a list is left out, the example may be the unusual row.
        home = _list_holder(model)
        listed = (r for r in rows if r.node.tag == model.node.tag and _list_holder(r) is home)
        partial = [row for row in listed if others.completeness[row] > EMPTY]
        most = partial if len(partial) > max(len(self.rows), len(new)) else new
        return DraftTable(self.fields, most, self.models)

    @cached_property
    def texts(self) -> dict[RowScope, tuple[str, ...]]:
        rows = zip(self.rows, *self.columns, strict=True)
        return {row: tuple(as_text(cell.value) for cell in cells) for row, *cells in rows}

    @property
    def coverage(self) -> float:
        """The share of its page's text that the first model's list has."""
        page = self.models[0].page
        parts = (e for row in self.rows if row.page is page for e in (row.node, *row.tail))
        return sum(len(text_of(e)) for e in parts) / max(len(text_of(page.document.root)), 1)

    def _boilerplate(self) -> set[RowScope]:
        texts = [c for f, c in zip(self.fields, self.columns, strict=True) if f.type == "text"]
        counted = [(Counter(as_text(c.value) for c in cells if c.filled), cells) for cells in texts]
        counts, cells = max(counted, key=lambda pair: len(pair[0]), default=(Counter(), []))
        if list(counts.values()).count(1) < MIN_NAMING * len(counts):
            return set()
        often = max(MIN_BOILERPLATE * len(cells), MIN_REPEATS)
        return {cell.row for cell in cells if counts[as_text(cell.value)] >= often}


def _list_holder(row: RowScope) -> Element | None:
    """Its parent, unless that only wraps it."""
    return next((holder for holder in row.node.iterancestors() if len(holder) > 1), None)


def is_borrowed(cells: Sequence[CellValue]) -> bool:
    """Whether a column is read from outside its rows, as a heading above them is."""
    filled = (cell for cell in cells if cell.filled)
    return all(c.element is not None and c.row.part_with(c.element) is None for c in filled)
