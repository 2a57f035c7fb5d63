"""Where on a page its rows are, by `extract.rows`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from pipeline.extract.plan import plan_for
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError, SnapshotError
from pipeline.model.spec import Extract, Source, Spec
from pipeline.parse.document import Document, read_document
from pipeline.parse.markup.embedded import with_commented_tables
from pipeline.parse.markup.needs_scripts import is_script_shell
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.exclusion import not_excluded
from pipeline.parse.selectors.matches import Node
from pipeline.parse.selectors.sources import compile_source, table_of
from pipeline.parse.structured.hydration import hydration_answers, hydration_data
from pipeline.parse.structured.jmes import JsonPath
from pipeline.parse.structured.outline import where_to_look
from pipeline.parse.tabular.tables import Table

MAX_ROWS_A_PAGE = 200_000


def where_else(spec: Spec, pages: Iterable[Page], load: Callable[[str], bytes]) -> str | None:
    """For a spec that found nothing: where the first of its pages keeps data, if anywhere.

    A script shell fails with that advice as its reason.
    """
    for job in plan_for(spec, pages).sources[:1]:
        with suppress(PageError, SnapshotError):
            document = read_document(load(job.snapshot), job.content_type, job.address)
            if not is_script_shell(document) and (advice := where_to_look(document)):
                return f"nothing was found on the page. {advice}"
    return None


class RowFinder:
    """Raises SpecError."""

    def __init__(self, extract: Extract) -> None:
        self._source = extract.rows or Source()
        self._find = extract.rows and compile_source(extract.rows)
        self._columns = [field.source.column for field in extract.fields if field.source.column]

    def scopes(self, document: Document) -> Sequence[Node]:
        """What each row's fields are looked for in. Raises PageError."""
        if not self._find:
            return [document.root]
        self._check_kind(document)
        scopes = [scope for scope in self._find(document.root, document) if scope is not None]
        if len(scopes) > MAX_ROWS_A_PAGE:
            raise PageError(f"it has {len(scopes):,} rows, and the limit is {MAX_ROWS_A_PAGE:,}")
        return self._data_rows(not_excluded(scopes), document)

    def with_its_rows(self, document: Document) -> Document:
        """A table in a comment counts only where the page shows none that will do."""
        fuller = with_commented_tables(document) if self._find else None
        if fuller is None or self._has_rows(document) or not self._has_rows(fuller):
            return document
        return fuller

    def is_hydrated(self, document: Document) -> bool:
        """Whether the list that `rows` names is in the framework's data, even if it is empty."""
        paths = map(JsonPath, self._source.hydration)
        return any(hydration_answers(hydration_data(document), path) for path in paths)

    def _has_rows(self, document: Document) -> bool:
        scopes = self.scopes(document)
        return bool(self._wanted_tables(scopes, document) if self._columns else scopes)

    def _check_kind(self, document: Document) -> None:
        """An error page in place of an API's answer is not an answer without rows."""
        rows = self._source
        markup = rows.css or rows.xpath or rows.table
        if document.kind == "json" and markup and not (rows.json or rows.hydration):
            problem = "it is JSON, but `extract.rows` reads markup"
        elif document.kind != "json" and rows.json and not (markup or rows.item):
            problem = f"it is {document.kind.upper()}, but `extract.rows` reads JSON"
        else:
            return
        raise PageError(". ".join(filter(None, [problem, where_to_look(document)])))

    def _data_rows(self, scopes: Sequence[Node], document: Document) -> Sequence[Node]:
        """Not header rows, nor the rows of other tables that the selector also matches."""
        wanted = self._wanted_tables(scopes, document) if self._columns else []
        if not wanted:
            return scopes  # each will report the columns that it lacks
        data = {row for table in wanted for row in table.rows}
        return [scope for scope in scopes if isinstance(scope, Element) and scope in data]

    def _wanted_tables(self, scopes: Sequence[Node], document: Document) -> list[Table]:
        tables = filter(None, {table_of(scope, document) for scope in scopes})
        return [t for t in tables if any(t.column(names) is not None for names in self._columns)]
