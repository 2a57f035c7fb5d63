"""Whether a cell holds the same kind of value as one that is known to be right."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from lxml import etree

from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.labels import COLONS, label_before
from pipeline.learn.search.names import children, classes, lineage, meaningful
from pipeline.learn.search.occurrences import NUMERIC
from pipeline.learn.search.prices import is_other_amount
from pipeline.learn.search.scopes import RowScope
from pipeline.model.spec import Field
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.values import find_currencies

# A cell's credit. Only the order matters, and that a wrong value is worse than none.
ALIKE = 1.0
PLAUSIBLE = 0.6  # in other markup, with a badge in it, or not shown to the reader
MISREAD = 0.5  # in the right place, with digits, but not of the type
DOUBTFUL = 0.2  # of another shape, or cut short
EMPTY = 0.0
MISPLACED = -1.0  # it is another field's, or another row's

ELLIPSIS = re.compile(r" ?(?:\.\.\.|…)$")


class Likeness:
    """Of the cells of a column to its `model`. `others` are the elements of the other fields."""

    def __init__(self, field: Field, others: frozenset[Element] = frozenset()) -> None:
        self._field, self._others = field, others
        self._credits: dict[tuple[CellValue, CellValue], float] = {}

    def __call__(self, model: CellValue, cells: Sequence[CellValue]) -> list[float]:
        for cell in cells:
            if (model, cell) not in self._credits:
                self._credits[model, cell] = self._credit(model, cell)
        strangers = under_other_labels(model, cells)
        return [MISPLACED if cell in strangers else self._credits[model, cell] for cell in cells]

    def _credit(self, model: CellValue, cell: CellValue) -> float:
        if not (cell.filled or cell.failed):
            return EMPTY
        credit, named = ALIKE, share_a_name(model, cell)
        if model.element is not None and cell.element is not None:
            if other_role(model, cell) or self._swallowed(cell) > self._swallowed(model):
                return MISPLACED
            credit = ALIKE if named or role(model) == role(cell) else PLAUSIBLE
        if cell.failed:
            return MISREAD * credit if any(map(str.isdigit, cell.text)) else DOUBTFUL / 2 * named
        if self._field.type == "text":
            if ELLIPSIS.search(cell.value) and not ELLIPSIS.search(str(model.value)):
                return DOUBTFUL
            if _badges(cell) - _badges(model) or (is_shown(model) and not is_shown(cell)):
                credit = PLAUSIBLE
        ours, theirs = shape(model.text), shape(cell.text)
        worded = self._field.type not in NUMERIC and ("a" in ours) == ("a" in theirs)
        if cell.element is None or ours == theirs or worded:
            return credit
        if lacks_currency(model, cell) and (self._field.pattern or not named):
            return MISPLACED
        return credit if named else DOUBTFUL

    def _swallowed(self, cell: CellValue) -> bool:
        assert cell.element is not None
        inside = self._others.intersection(cell.element.iter()) if self._others else ()
        return any((text := text_of(e)) and text in as_shown(cell) for e in inside)


def as_shown(cell: CellValue) -> str:
    return cell.value if isinstance(cell.value, str) else cell.text


@lru_cache(maxsize=4096)
def shape(text: str) -> str:
    """`£1,200.50` and `£3` as `£9`: the kind of text, without its digits and its words."""
    numbers = re.sub(r"\d(?:[\d.,'’ ]*\d)?", "9", text)
    return re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", numbers).replace(" ", "")


def lacks_currency(model: CellValue, cell: CellValue) -> bool:
    """Then it is some other number, in a row that has no price."""
    unpriced = not any(find_currencies(cell.text)) or is_other_amount(cell.text)
    return unpriced and any(find_currencies(model.text))


def share_a_name(one: CellValue, other: CellValue) -> bool:
    if one.element is None or other.element is None:
        return False
    return bool(meaningful(one.element) & meaningful(other.element))


def role(cell: CellValue) -> object:
    return None if cell.element is None else role_of(cell.element, cell.row)


def role_of(element: Element, row: RowScope) -> object:
    """What an element is called or, if it has no class, what its parent is."""
    parent, names = element.getparent(), frozenset(classes(element))
    if element is row.node or element in row.tail:
        return element.tag, element is row.node
    if names or parent is None or parent is row.node:
        return element.tag, names
    return element.tag, parent.tag, frozenset(meaningful(parent))


def roles_in(row: RowScope) -> dict[object, list[Element]]:
    return row.document.once(_roles, row)


def other_role(model: CellValue, cell: CellValue) -> bool:
    """Whether they certainly differ: one of the rows has both kinds, or the cell lies outside."""
    if model.element is None or cell.element is None:
        return False
    if cell.row.part_with(cell.element) is None:
        spans = cell.row.in_table  # down from a row above
        return not spans and model.row.part_with(model.element) is not None
    if role(model) == role(cell) or share_a_name(model, cell):
        return False
    return _has_beside(model, role(cell)) or _has_beside(cell, role(model))


def _has_beside(cell: CellValue, kind: object) -> bool:
    own = cell.element
    assert own is not None
    alike = roles_in(cell.row).get(kind, ())
    return any(e not in lineage(own) and own not in lineage(e) and text_of(e) for e in alike)


def under_other_labels(model: CellValue, cells: Sequence[CellValue]) -> set[CellValue]:
    """A label has a colon, or recurs in most rows. Any other text is the row's own."""
    if (ours := _label(model)) is None:
        return set()
    labels = {cell: _label(cell) for cell in cells if cell.element is not None}
    if not ours.endswith(COLONS) and 2 * Counter(labels.values())[ours] <= len(labels):
        return set()
    differing = (cell for cell, label in labels.items() if label not in (None, ours))
    return {cell for cell in differing if cell.several or not share_a_name(model, cell)}


def is_shown(cell: CellValue) -> bool:
    """Whether the reader sees this text, wherever it was read from."""
    if cell.element is not None and cell.text in cell.row.document.once(text_of, cell.element):
        return True
    row, document = cell.row, cell.row.document
    holder = row.node if isinstance(row.node, Element) else document.root
    return not isinstance(holder, Element) or cell.text in document.once(text_of, holder)


def _label(cell: CellValue) -> str | None:
    return None if cell.element is None else cell.row.document.once(label_before, cell.element)


def _badges(cell: CellValue) -> set[str]:
    """The classes of the parts that add words to it."""
    parts = () if cell.element is None else children(cell.element)
    said = ((part, text_of(part)) for part in parts if part.get("class"))
    return {n for p, text in said if text and text in cell.value != text for n in classes(p)}


def _roles(row: RowScope) -> dict[object, list[Element]]:
    found: dict[object, list[Element]] = {}
    for part in (row.node, *row.tail) if isinstance(row.node, Element) else ():
        for element in part.iter(etree.Element):
            found.setdefault(role_of(element, row), []).append(element)
    return found
