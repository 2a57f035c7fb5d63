"""The words that introduce a value: a label beside it, or the header above it."""

import re
from itertools import islice

from lxml import etree

from pipeline.learn.search.names import lineage, naming
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.tabular.columns import Columns
from pipeline.parse.tabular.tables import Table

MAX_LABEL = 60
COLONS = (":", "：")

_LABEL_NAME = re.compile(r"\b(?:label|lbl|key|term|caption)\b")


def label_before(element: Element) -> str | None:
    """The text before this element, if that is marked up as a label."""
    for holder in islice(lineage(element), 2):
        if (label := previous(holder)) is not None:
            return text_of(label) if is_label(label) else None
    return None


def is_label(element: Element) -> bool:
    if element.tag in ("th", "dt", "label") or _LABEL_NAME.search(naming(element)):
        return True
    return len(element) < 3 and text_of(element).endswith(COLONS)


def may_be_label(text: str) -> bool:
    return len(text) <= MAX_LABEL and any(map(str.isalpha, text))


def previous(element: Element) -> Element | None:
    return next(element.itersiblings(etree.Element, preceding=True), None)


def headers(table: Columns) -> list[str]:
    """Each column's header, with as many rows of it as tell it from the others, or its number."""
    names = []
    for column, path in enumerate(table.headers):
        spellings = (" ".join(path[start:]) for start in reversed(range(len(path))))
        names.append(next((s for s in spellings if table.column((s,)) == column), f"#{column + 1}"))
    return names


def cells_of(table: Table, row: Element) -> list[Element | None]:
    """With those that span down into the row."""
    return [table.cell(row, column) for column in range(max(len(table.headers), len(row)))]
