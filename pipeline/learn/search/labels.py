"""The words that introduce a value: a label beside it, or the header above it."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from lxml import etree

from pipeline.learn.search.names import lineage, naming, resembles
from pipeline.learn.search.places import Place, cells_of
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.tabular.tables import Table

MAX_LABEL = 60

_LABEL_NAME = re.compile(r"\b(?:label|lbl|key|term|caption)\b")


def labels_of(place: Place, field: str) -> Iterator[tuple[str, float]]:
    """Each text that may be the place's label, with its cost."""
    element = place.element
    if element is None:
        return
    name, colon, _ = place.text.partition(":")
    if colon and place.is_shown and _is_short(name):
        yield name.strip(), 1.5
    before = [_previous(holder) for holder in islice(lineage(element), 3)]
    before += element[:1] if place.is_shown else []
    before += [
        c for c in element if place.own_text and place.text in " ".join((c.tail or "").split())
    ]
    for label in before:
        if label is not None and isinstance(label.tag, str) and _is_short(text := text_of(label)):
            sure = is_label(label) or resembles(text, field)
            yield (
                text.rstrip(":： "),
                1.2 if sure else 7 if label.tag in ("b", "strong", "td") else 12,
            )


def label_before(element: Element) -> str | None:
    """The text of what is certainly a label for this element."""
    for holder in islice(lineage(element), 2):
        if (label := _previous(holder)) is not None:
            return text_of(label) if is_label(label) else None
    return None


def is_label(element: Element) -> bool:
    if element.tag in ("th", "dt", "label") or _LABEL_NAME.search(naming(element)):
        return True
    return text_of(element).endswith((":", "："))


def headers(table: Table) -> list[str]:
    """Each column's header, with as many rows of it as tell it from the others."""
    if not table.rows:
        return []
    first = table.rows[0]
    above = takewhile(lambda row: row is not first, next(first.iterancestors("table")).iter("tr"))
    rows = [cells_of(table, row) for row in islice(above, 5)]
    names = []
    for column in range(max(map(len, rows), default=0)):
        cells = dict.fromkeys(row[column] for row in rows if column < len(row))
        path = [text for cell in cells if cell is not None and (text := text_of(cell))]
        spellings = (" ".join(path[start:]) for start in reversed(range(len(path))))
        names.append(next((name for name in spellings if table.column((name,)) == column), ""))
    return names


def _previous(element: Element) -> Element | None:
    return next(element.itersiblings(etree.Element, preceding=True), None)


def _is_short(text: str) -> bool:
    return len(text) <= MAX_LABEL and any(character.isalpha() for character in text)
