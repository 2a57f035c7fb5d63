"""One stored page to its rows: the unit of work that is cached, and spread over processes."""

from collections.abc import Iterable, Iterator, Sequence

from pipeline.extract.files import file_parts
from pipeline.extract.links import DetailLinks
from pipeline.extract.plan import Job, Part, Reading, Recipe
from pipeline.extract.rows import RowMaker, encoded
from pipeline.model.errors import PageError
from pipeline.model.record import to_json
from pipeline.model.spec import Field, Source
from pipeline.parse.document import Document, read_document
from pipeline.parse.markup.needs_scripts import is_script_shell, shell_error
from pipeline.parse.selectors.fields import FieldReader, read_fields
from pipeline.parse.selectors.matches import Node
from pipeline.parse.selectors.sources import compile_source, table_of
from pipeline.parse.urls import identity
from pipeline.parse.values import Context

MAX_ROWS_A_PAGE = 200_000
MAX_CHARS_A_PAGE = 100_000_000


class PageReader:
    """A recipe, compiled. Raises SpecError."""

    def __init__(self, recipe: Recipe) -> None:
        extract = recipe.extract
        in_row = extract.rows is not None
        self._recipe = recipe
        self._rows = extract.rows and compile_source(extract.rows)
        self._link = recipe.link and DetailLinks(recipe.link)
        self._fields = [FieldReader(field, in_row=in_row) for field in extract.fields]
        self._detail = [FieldReader(field, in_row=False) for field in extract.detail]
        self._columns = [field.source.column for field in extract.fields if field.source.column]
        self._maker = RowMaker(extract)

    def read(self, job: Job, body: bytes, document: Document | None = None) -> Reading:
        """All of a page's rows or none of them. `document` is the body, if that is parsed."""
        try:
            parts = self._parts(job, body, document)
            if self._link:
                return Reading(parts=to_json(list(parts)))
            return encoded(self._maker.row(part, job) for part in parts)
        except PageError as error:
            return Reading(failure=str(error))
        except RecursionError:
            return Reading(failure="its data is nested too deeply, or refers to itself")

    def _parts(self, job: Job, body: bytes, document: Document | None) -> Iterable[Part]:
        recipe = self._recipe
        if not body.strip():
            if recipe.paged and not job.is_detail:  # how some sites say "no more pages"
                return []
            raise PageError("it is empty")
        tables = recipe.extract.reads_tables and not job.is_detail
        document = document or read_document(body, job.content_type, job.address, tables=tables)
        context = Context(document.base_url, recipe.extract.locale, job.seen_at, self._media_path)
        if document.file:
            return _bounded(file_parts(document, recipe.extract, self._fields, context))
        if job.is_detail:
            parts = [Part(*read_fields(self._detail, document.root, document, context))]
        elif recipe.extract.auto:
            parts = self._products(document, context)
        else:
            parts = list(_bounded(self._in_views(document, context)))
        if self._says_nothing(parts, job) and is_script_shell(document):
            raise shell_error(recipe.rendered)
        return parts

    def _in_views(self, document: Document, context: Context) -> Iterator[Part]:
        """A row that stays on the screen while a rendered list scrolls is read once."""
        if not self._rows or len(document.views) < 2:
            yield from self._listed(document, context)
            return
        parts = (part for view in document.each_view() for part in self._listed(view, context))
        seen: set[bytes] = set()
        for part in parts:
            if (content := to_json(part)) not in seen:
                seen.add(content)
                yield part

    def _listed(self, document: Document, context: Context) -> Iterator[Part]:
        for scope in self._scopes(document):
            data, errors = read_fields(self._fields, scope, document, context)
            yield Part(data, errors, self._link.of(scope, document) if self._link else ())

    def _products(self, document: Document, context: Context) -> list[Part]:
        from pipeline.extract.auto import read_products

        extract = self._recipe.extract
        blank = {column.name: None for column in extract.columns}
        data, errors = read_fields(self._fields, document.root, document, context)
        products = read_products(document, extract.auto or "product", context)
        return [Part(blank | product | data, errors) for product in products]

    def _scopes(self, document: Document) -> Sequence[Node]:
        if not self._rows:
            return [document.root]
        self._check_kind(document)
        scopes = [scope for scope in self._rows(document.root, document) if scope is not None]
        if len(scopes) > MAX_ROWS_A_PAGE:
            raise PageError(f"it has {len(scopes):,} rows, and the limit is {MAX_ROWS_A_PAGE:,}")
        return self._data_rows(scopes, document) if self._columns else scopes

    def _check_kind(self, document: Document) -> None:
        """An error page in place of an API's answer is not an answer without rows."""
        rows = self._recipe.extract.rows or Source()
        wants_markup = bool(rows.css or rows.xpath or rows.table)
        wants_json = bool(rows.json) and not (wants_markup or rows.item)
        if wants_markup if document.kind == "json" else wants_json:
            wanted = "JSON" if wants_json else "markup"
            raise PageError(f"it is {document.kind.upper()}, but `extract.rows` reads {wanted}")

    def _data_rows(self, scopes: list[Node], document: Document) -> list[Node]:
        """Not header rows, nor the rows of other tables that the selector also matches."""
        tables = [table_of(scope, document) for scope in scopes]
        wanted = {
            table
            for table in set(tables)
            if table and any(table.column(names) is not None for names in self._columns)
        }
        if not wanted:
            return scopes  # each will report the columns that it lacks
        data = {row for table in wanted for row in table.rows}
        return [
            scope for scope, table in zip(scopes, tables, strict=True) if table and scope in data
        ]

    def _media_path(self, url: str) -> str | None:
        return self._recipe.media.get(identity(url))

    def _says_nothing(self, parts: list[Part], job: Job) -> bool:
        if len(parts) != 1:
            return not parts
        fields = (reader.field for reader in (self._detail if job.is_detail else self._fields))
        fixed = {f.name for f in fields if _needs_no_page(f)}
        values = (value for name, value in parts[0].data.items() if name not in fixed)
        return all(value in (None, []) for value in values) and not parts[0].links


def _needs_no_page(field: Field) -> bool:
    return bool(field.source.page) or field.source.const is not None or field.default is not None


def _bounded(parts: Iterator[Part]) -> Iterator[Part]:
    """Rows that nest, or that each repeat much of the page, can outgrow it a thousandfold."""
    size = 0
    for part in parts:
        size += len(to_json(part.data))
        if size > MAX_CHARS_A_PAGE:
            raise PageError(f"its rows hold more than {MAX_CHARS_A_PAGE:,} characters")
        yield part
