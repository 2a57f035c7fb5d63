"""Whether a cell holds the same kind of value as one that is known to be right."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from lxml import etree

from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.names import (
    COLONS,
    GENERATED_NAME,
    classes,
    fragility,
    label_before,
    lineage,
    meaningful,
    resembles,
)
from pipeline.learn.search.occurrences import NUMERIC
from pipeline.learn.search.places import places_in
from pipeline.learn.search.prices import is_other_amount, is_priced, sales_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.spec import Field
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.matches import hrefs_of
from pipeline.parse.values import is_former_name

# A cell's credit. Only the order matters, and that a wrong value is worse than none.
ALIKE = 1.0
PLAUSIBLE = 0.6  # in other markup, with a badge in it, or not shown to the reader
MISREAD = 0.5  # in the right place, with digits, but not of the type
DOUBTFUL = 0.2  # of another shape, or cut short
EMPTY = 0.0
UNRELATED = -0.2  # of another shape, in other markup
MISPLACED = -1.0  # it is another field's, or another row's

MAX_LINK_WORDS = 3  # more are a title, which has the field's name by chance

ELLIPSIS = re.compile(r" ?(?:\.\.\.|…)$")


def likeness(
    field: Field,
    models: Sequence[CellValue],
    cells: Sequence[CellValue],
    others: frozenset[Element] = frozenset(),
) -> list[float]:
    """Of each cell to the model that it is most like. `others` are the other fields' elements."""
    kinds: dict[object, CellValue] = {}
    typical = [kinds.setdefault(_kind(cell), cell) for cell in cells]
    each = [] if models else [[EMPTY] * len(cells)]
    for model in models:
        once, strangers = model.row.document.once, _under_other_labels(model, cells, others)
        way = (field.type, bool(field.pattern))
        credits = {cell: once(_credit, model, cell, *way) for cell in kinds.values()}
        if others and not _swallows(model, others):
            credits |= {c: MISPLACED for c in credits if _swallows(c, others)}
        if field.type == "money" and is_former_name(field.name) and _is_reduced(model, field):
            strangers |= {c for c in cells if c.text and not _is_reduced(c, field)}
        most = dict.fromkeys(strangers, MISPLACED)
        if field.type == "url" and getattr(model.element, "tag", None) == "a":
            most = _among_links(model, cells, field.name) | most
        pairs = zip(cells, typical, strict=True)
        each.append([min(credits[like], most.get(cell, ALIKE)) for cell, like in pairs])
    return [max(credits) for credits in zip(*each, strict=True)]


def _kind(cell: CellValue) -> object:
    """Equal for cells that earn the same credit, of which a long list has few kinds."""
    said = (shape(cell.text), cell.filled, cell.failed)
    return (cell.row.build, len(cell.row.tail), role(cell), said) if cell.whole else cell


def _credit(model: CellValue, cell: CellValue, kind: str, partial: bool) -> float:
    if not (cell.filled or cell.failed):
        return EMPTY
    if other_role(model, cell) or (kind == "url" and _is_link(model) > _is_link(cell)):
        return MISPLACED
    named = _share_a_name(model, cell)
    credit = ALIKE if named or _same_markup(model, cell) else PLAUSIBLE
    if cell.failed:
        if any(map(str.isdigit, cell.text)):
            return MISREAD if credit == ALIKE else UNRELATED
        return DOUBTFUL / 2 * named
    if isinstance(cell.value, str) and kind == "text":
        if credit < ALIKE and is_priced(cell.text) > is_priced(model.text):
            return MISPLACED
        if _badges(cell) - _badges(model) or (_is_shown_whole(model) and not _is_shown_whole(cell)):
            credit = PLAUSIBLE
        texts = (cell.value, *(text_of(part) for part in _parts(cell) if part.tag == "a"))
        if any(map(ELLIPSIS.search, texts)) and not ELLIPSIS.search(str(model.value)):
            return DOUBTFUL * credit
    ours, theirs = shape(model.text), shape(cell.text)
    worded = kind not in NUMERIC and ("a" in ours) == ("a" in theirs)
    if cell.element is None or ours == theirs or worded:
        return credit
    unpriced = not is_priced(cell.text) or is_other_amount(cell.text)
    if unpriced and is_priced(model.text) and (partial or not named):
        return MISPLACED  # some other number, in a row that has no price
    if named or (not unpriced and ours.count("9") == theirs.count("9")):
        return credit if named else PLAUSIBLE
    return DOUBTFUL if credit == ALIKE else UNRELATED


def _is_reduced(cell: CellValue, field: Field) -> bool:
    """Whether its row shows it as a former price, with today's beside it."""
    return cell.filled and not field.all and cell.value in sales_in(cell.row, field.locale)


def _among_links(model: CellValue, cells: Sequence[CellValue], name: str) -> dict[CellValue, float]:
    """The most credit for what may be another of its row's links, as to the basket."""
    once = model.row.document.once
    ours, said = once(_link_marks, model.element), once(text_of, model.element)
    links = once(_links_in, model.row)
    others = (link for href, each in links.items() for link in each if href != model.text)
    theirs = {mark for link in others for mark in once(_link_marks, link)}
    labelled = resembles(said, name) and len(said.split()) <= MAX_LINK_WORDS
    repeated, found = len(links.get(model.text, ())) > 1, {}
    for cell in (cell for cell in cells if cell.element is not None):
        if not (own := once(_link_marks, cell.element)) & ours and (labelled or own & theirs):
            found[cell] = MISPLACED
        elif repeated and len(once(_links_in, cell.row).get(cell.text, ())) == 1:
            found[cell] = PLAUSIBLE  # a card's picture and its title lead to the same page
    return found


def _links_in(row: RowScope) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    for link in row.node.iter("a") if isinstance(row.node, Element) and not row.is_page else ():
        found.setdefault(link.get("href", ""), []).append(link)
    return found


def _link_marks(link: Element) -> set[str]:
    """What a link says, and its address without the numbers and the query."""
    return {text_of(link), re.sub(r"\d+|\?.*", "", link.get("href", ""))} - {""}


def _is_link(cell: CellValue) -> bool:
    """As a URL, an element without a link gives its text."""
    return not cell.whole or bool(hrefs_of(cell.element, cell.row.document))


def _parts(cell: CellValue) -> Iterator[Element]:
    """The elements whose texts make its own: none for an attribute or a text between them."""
    if cell.whole and cell.element is not None:
        yield from cell.element.iter(etree.Element)


def _swallows(cell: CellValue, others: frozenset[Element]) -> bool:
    shown = cell.value if isinstance(cell.value, str) else cell.text
    return any((text := text_of(e)) and text in shown for e in others.intersection(_parts(cell)))


@lru_cache(maxsize=4096)
def shape(text: str) -> str:
    """`£1,200.50` and `£3` as `£9`: the kind of text, without its digits and its words."""
    numbers = re.sub(r"\d(?:[\d.,'’ ]*\d)?", "9", text)
    return re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", numbers).replace(" ", "")


def _share_a_name(one: CellValue, other: CellValue) -> bool:
    if one.element is None or other.element is None:
        return False
    return bool(meaningful(one.element) & meaningful(other.element))


def _same_markup(one: CellValue, other: CellValue) -> bool:
    """Further classes may be the row's own, such as its number."""
    if one.element is None or other.element is None or role(one) == role(other):
        return True
    ours, theirs = (classes(element)[:1] for element in (one.element, other.element))
    return ours == theirs != () and fragility(ours[0]) == GENERATED_NAME


def role(cell: CellValue) -> object:
    return None if cell.element is None else role_of(cell.element, cell.row)


def role_of(element: Element, row: RowScope) -> object:
    """What an element is called or, if it has no class, what its parent is."""
    parent, names = element.getparent(), frozenset(classes(element))
    if element is row.node or element in row.tail:
        return element.tag, element is row.node
    if names or parent is None or parent is row.node or (row.in_table and parent.tag == "tr"):
        return element.tag, names
    return element.tag, parent.tag, frozenset(meaningful(parent))


def roles_in(row: RowScope) -> dict[object, list[Element]]:
    """Its elements that have a text."""
    found: dict[object, list[Element]] = {}
    for place in places_in(row, tail=True):
        if place.element is not None and place.is_element:
            found.setdefault(role_of(place.element, row), []).append(place.element)
    return found


def other_role(model: CellValue, cell: CellValue) -> bool:
    """Whether they certainly differ: one of the rows has both kinds, or the cell lies outside."""
    if model.element is None or cell.element is None:
        return False
    if cell.row.part_with(cell.element) is None:
        spans = cell.row.in_table  # down from a row above
        return not spans and model.row.part_with(model.element) is not None
    if role(model) == role(cell) or _share_a_name(model, cell):
        return False
    return any(
        element not in lineage(one.element) and one.element not in set(lineage(element))
        for one, other in ((model, cell), (cell, model))
        for element in one.row.document.once(roles_in, one.row).get(role(other), ())
    )


def _under_other_labels(
    model: CellValue, cells: Sequence[CellValue], others: frozenset[Element]
) -> set[CellValue]:
    """A label has a colon, or recurs in most rows. Any other text is the row's own."""
    once = model.row.document.once
    if (ours := once(label_before, model.element)) is None or ours in map(text_of, others):
        return set()
    labels = {cell: once(label_before, cell.element) for cell in cells if cell.element is not None}
    if not ours.endswith(COLONS) and 2 * Counter(labels.values())[ours] <= len(labels):
        return set()
    differing = (cell for cell, label in labels.items() if label not in (None, ours))
    return {cell for cell in differing if cell.several or not _share_a_name(model, cell)}


def is_shown(cell: CellValue) -> bool:
    """Whether the reader sees this text, wherever it was read from."""
    document = cell.row.document
    holders = [e for e in (cell.element, cell.row.node, document.root) if isinstance(e, Element)]
    holders = holders[: 1 + (cell.element is not None)]
    return not holders or any(cell.text in document.once(text_of, e) for e in holders)


def _is_shown_whole(cell: CellValue) -> bool:
    """An image's `alt` may be only the start of the name beside it."""
    if cell.element is None or cell.whole:
        return is_shown(cell)
    shown = (place.text for place in places_in(cell.row, tail=True) if place.is_shown)
    return cell.text in shown


def _badges(cell: CellValue) -> set[str]:
    """The classes of the parts that add words to it."""
    parts = (part for part in _parts(cell) if part.getparent() is cell.element)
    said = ((part, text_of(part)) for part in parts if part.get("class"))
    return {n for p, text in said if text and text in cell.value != text for n in classes(p)}
