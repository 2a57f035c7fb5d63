"""From a row's place on a page to its typed values."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pipeline.model.errors import BadValueError
from pipeline.model.row import Data, FieldError, Value, clipped
from pipeline.model.spec import Field
from pipeline.parse.document import Document
from pipeline.parse.markup.number_text import current_price_of, figure_of, is_former_price, price_of
from pipeline.parse.markup.text import Element, leaving_out
from pipeline.parse.selectors.direct import direct_search
from pipeline.parse.selectors.exclusion import excluded, not_excluded
from pipeline.parse.selectors.matches import (
    Node,
    View,
    html_of,
    link_text_of,
    moment_of,
    url_of,
    value_of,
)
from pipeline.parse.selectors.sources import compile_source, table_of
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.microdata import shown_texts
from pipeline.parse.tabular.sheets import SheetRow
from pipeline.parse.values import Context, converter

# What a type wants of a match, where that is more than its text.
_VIEWS: dict[str, View] = {
    "html": html_of,
    "url": url_of,
    "media": url_of,
    "date": moment_of,
    "datetime": moment_of,
}
_FIGURES: dict[str, View] = {"integer": figure_of, "number": figure_of, "money": price_of}
_TWO_READINGS = re.compile(r"\d[.,]\d{3}(?![\d.,])")
_LINK_ATTRIBUTE = re.compile(r"(?:::attr\(\W?(?:href|src)\W?\)|@(?:href|src))\s*$")
_MACHINE_ATTRIBUTE = re.compile(r"(?:::attr\(\W?content\W?\)|@content)\s*$|^meta\b")


class FieldReader:
    """One field, compiled. `exclude` is what the caller leaves out of all. Raises SpecError."""

    def __init__(self, field: Field, *, in_row: bool, exclude: tuple[str, ...] = ()) -> None:
        source = field.source
        selectors = source.plain + source.css + source.xpath
        self._exclude = exclude
        self._excludes = bool(exclude or field.exclude)
        self.field = field
        self._convert = converter(field)
        self._view = _VIEWS.get(field.type)
        if field.type in ("date", "datetime") and (field.pattern or field.map or field.null_if):
            self._view = None  # those were written for the text that a reader sees
        if field.type in _FIGURES and not field.pattern:
            self._view = _FIGURES[field.type]
        if self._view is price_of and field.current:
            self._view = current_price_of
        if field.type == "text" and any(map(_LINK_ATTRIBUTE.search, selectors)):
            self._view = link_text_of
        is_image = self._view is url_of and any("src" in selector for selector in selectors)
        self._find = compile_source(
            source,
            in_row=in_row,
            view=self._view or (lambda node, _: value_of(node)),
            traced=self._view is url_of or self._excludes,
            single=not field.all,
        )
        self._first_only = not (field.all or field.pattern)
        self._machine = bool(source.item) or source.const is not None
        self._machine |= bool(selectors) and all(map(_MACHINE_ATTRIBUTE.search, selectors))
        simple = in_row and self._first_only and len(selectors) == 1
        simple &= not field.current and not (
            source.json or source.xpath or source.hydration or is_image or self._excludes
        )
        self._direct = direct_search(selectors[0]) if simple else None

    def read(self, scope: Node, document: Document, context: Context) -> Value | FieldError:
        if not self.field.exclude:
            return self._read(scope, document, context)
        with leaving_out(excluded(document, self._exclude + self.field.exclude)):
            return self._read(scope, document, context)

    def _matches(self, scope: Node, document: Document) -> Sequence[Node]:
        nodes = self._find(scope, document)
        if self.field.current:
            nodes = [node for node in nodes if not is_former_price(node)]
        return not_excluded(nodes, excluded(document, self._exclude)) if self._excludes else nodes

    def _read(self, scope: Node, document: Document, context: Context) -> Value | FieldError:
        view = self._view
        if self._direct and document.kind == "html" and isinstance(scope, Element):
            node = self._direct(scope)
            raw = [] if node is None else [view(node, document) if view else value_of(node)]
        elif nodes := self._matches(scope, document):
            nodes = nodes[:1] if self._first_only and nodes[0] is not None else nodes
            raw = [view(node, document) for node in nodes] if view else list(map(value_of, nodes))
        elif self.field.source.column and (missing := self._missing_column(scope, document)):
            return missing
        else:
            raw = []
        if (self._machine or type(scope) is Item) and self._for_programs(raw, document, context):
            context = replace(context, machine=True)
        try:
            return self._convert(raw, context)
        except BadValueError as error:
            return FieldError(self.field.name, str(error), self._culprit(raw, context))

    def _for_programs(self, raw: list[Value], document: Document, context: Context) -> bool:
        """Microdata may take a value from text that people read, which the locale wrote."""
        if document.kind != "html":
            return True
        if not (context.locale or self.field.locale or _TWO_READINGS.search(str(raw))):
            return True
        if not self._machine and (self.field.source.css or self.field.source.xpath):
            return False
        shown = document.once(shown_texts, document)
        return not any(isinstance(text, str) and text in shown for text in raw)

    def _culprit(self, raw: list[Value], context: Context) -> str:
        """The text that failed, out of several."""
        for value in raw if len(raw) > 1 else ():
            try:
                self._convert([value], context)
            except BadValueError:
                return clipped(value)
        return clipped(raw[0] if raw else self.field.default)

    def _missing_column(self, scope: Node, document: Document) -> FieldError | None:
        names = self.field.source.column
        table = scope.table if type(scope) is SheetRow else table_of(scope, document)
        if self.field.default is not None or (table and table.column(names) is not None):
            return None
        found = f"its headers are {table.describe()}" if table else "the row is not in a table"
        wanted = " or ".join(map(repr, names))
        several = table and any(len(table.fitting(name)) > 1 for name in names)
        problem = "more than one column" if several else "no column"
        return FieldError(self.field.name, f"the table has {problem} {wanted}; {found}", None)


def read_fields(
    readers: Sequence[FieldReader], scope: Node, document: Document, context: Context
) -> tuple[Data, tuple[FieldError, ...]]:
    """A value that fails is null, and has an error that keeps its text."""
    data: Data = {}
    errors: tuple[FieldError, ...] = ()
    for reader in readers:
        value = reader.read(scope, document, context)
        if type(value) is FieldError:
            errors, value = (*errors, value), None
        data[reader.field.name] = value
    return data, errors
