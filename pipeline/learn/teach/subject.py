"""Whether examples are a row of a list, or facts about the one thing that their page is for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.likeness import ALIKE, shape
from pipeline.learn.search.names import in_aside, label_before, lineage
from pipeline.learn.search.occurrences import Occurrence
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches
from pipeline.learn.search.tables import MIN_COVERAGE, MIN_LIST, DraftTable, is_borrowed
from pipeline.model.spec import Source
from pipeline.parse.markup.text import HEADINGS, Element

MIN_SAME_SHAPE = 0.7  # of a labelled column, or else its rows are the facts about one thing
MAX_HEADLINES = 5  # more are the titles of a list
MIN_OF_TITLE = 1 / 3  # the rest is the site's name and its slogan

Seen = Mapping[str, list[Occurrence]]


def is_about_one_thing(table: DraftTable, seen: Seen, page: ParsedPage) -> bool:
    """Whether the list that has the examples is only a part of a page about them."""
    model, size = table.models[0], len(table.rows)
    if page.document.kind == "json":
        filed_by_id = table.source is not None and "*" in table.source.json[0]
        return all(any(map(is_outer, found)) for found in seen.values()) and not filed_by_id
    columns = zip(table.fields, table.columns, strict=True)
    varying = [(f, c) for f, c in columns if 2 * max(Counter(x.text for x in c).values()) <= size]
    found = [one for field, _ in varying for one in seen.get(field.name, ())]
    # A related item may share its brand with the page's product, but not all of its values.
    outside = {one for one in chain(*seen.values()) if is_outer(one) or is_beside(one, model)}
    everywhere = all(outside.intersection(each) for each in seen.values())
    if everywhere and any(_is_subject(one, page) for one in found if one in outside):
        return True
    if len(varying) == 1 and _lists_facts(varying[0][1], table.rows.index(model)):
        return True
    if not isinstance(model.node, Element):
        return False
    own = (one for one in found if everywhere or one not in outside)
    titled = any(is_title(one, page) for one in own) or (everywhere and in_aside(model.node))
    complete = {table.texts[row] for row, credit in table.completeness.items() if credit == ALIKE}
    if titled or any(map(is_borrowed, table.columns)):
        return len(complete) < MIN_LIST or table.coverage * len(varying) ** 2 < MIN_COVERAGE
    few = len(complete) < MIN_LIST and size < 2 * MIN_LIST  # boxes that are alike by chance
    slight = (len(varying) < 2 or len(complete) < size) and table.coverage < MIN_COVERAGE
    return few and (slight or not varying)


def _lists_facts(cells: Sequence[CellValue], model: int) -> bool:
    """Whether a labelled column has values of many kinds."""
    alike = sum(shape(cell.text) == shape(cells[model].text) for cell in cells)
    return bool(label_before(cells[model].element)) and alike < MIN_SAME_SHAPE * len(cells)


def is_outer(one: Occurrence) -> bool:
    return bool(one.place.leaf and "[" not in one.place.leaf.path and not one.place.holder.table)


def _is_subject(one: Occurrence, page: ParsedPage) -> bool:
    """In the `h1`, or in the data of the page's one product."""
    if one.place.element is None:
        holder = one.place.holder
        return is_outer(one) and holder.item == "Product" and len(matches(page, holder)) == 1
    headline = one.place.is_shown and any(e.tag == "h1" for e in lineage(one.place.element))
    return headline and len(matches(page, Source(css=("h1",)))) <= MAX_HEADLINES


def is_title(one: Occurrence, page: ParsedPage) -> bool:
    """Whether the page is named after it: as its subject, or as a heading or much of its title."""
    if not one.place.is_shown or getattr(one.place.element, "tag", None) == "title":
        return _is_subject(one, page)
    title, text = page.document.root.findtext("head/title") or "", one.place.text
    headed = any(holder.tag in HEADINGS for holder in lineage(one.place.element))
    named = text in title and (headed or MIN_OF_TITLE * len(title) < len(text))
    return named or _is_subject(one, page)


def is_beside(one: Occurrence, row: RowScope) -> bool:
    return one.place.element is not None and row.node not in lineage(one.place.element)
