"""One stored page to its rows: the unit of work that is cached, and spread over processes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pipeline.extract.files import file_parts
from pipeline.extract.links import DetailLinks
from pipeline.extract.plan import PageJob, PageRows, Part, Recipe
from pipeline.extract.rows import RowMaker, encoded
from pipeline.extract.scopes import RowFinder
from pipeline.model.errors import PageError
from pipeline.model.record import to_json
from pipeline.model.spec import Field
from pipeline.parse.document import Document, read_document
from pipeline.parse.encoding import known_encoding
from pipeline.parse.markup.needs_scripts import is_script_shell, shell_error
from pipeline.parse.markup.not_found import says_not_found
from pipeline.parse.markup.text import leaving_out
from pipeline.parse.selectors.exclusion import excluded
from pipeline.parse.selectors.fields import FieldReader, read_fields
from pipeline.parse.structured.outline import where_to_look
from pipeline.parse.urls import identity
from pipeline.parse.values import Context

MAX_CHARS_A_PAGE = 100_000_000


class PageReader:
    """A recipe, compiled. A preview reads the first `file_rows` of a file. Raises SpecError."""

    def __init__(self, recipe: Recipe, file_rows: int | None = None) -> None:
        extract = recipe.extract
        in_row = extract.rows is not None
        self._recipe, self._file_rows = recipe, file_rows
        self._rows = RowFinder(extract)
        self._link = recipe.link and DetailLinks(recipe.link)
        exclude = extract.exclude
        self._fields = [FieldReader(one, in_row=in_row, exclude=exclude) for one in extract.fields]
        self._detail = [FieldReader(one, in_row=False, exclude=exclude) for one in extract.detail]
        self._maker = RowMaker(extract)

    def read(self, job: PageJob, body: bytes, document: Document | None = None) -> PageRows:
        """All of a page's rows or none of them. `document` is the body, if that is parsed."""
        try:
            parts = self._parts(job, body, document)
            if self._link:
                return PageRows(parts=to_json(list(parts)))
            return encoded(self._maker.row(part, job) for part in parts)
        except PageError as error:
            return PageRows(failure=str(error))
        except RecursionError:
            return PageRows(failure="its data is nested too deeply, or refers to itself")

    def _parts(self, job: PageJob, body: bytes, document: Document | None) -> Iterable[Part]:
        recipe = self._recipe
        if not body.strip():
            if recipe.paged and not job.is_detail:  # how some sites say "no more pages"
                return []
            raise PageError("it is empty")
        extract = recipe.extract
        if document is None or known_encoding(extract.encoding) not in (None, document.encoding):
            tables = extract.reads_tables and not job.is_detail
            document = read_document(
                body, job.content_type, job.address, tables=tables, encoding=extract.encoding
            )
        context = Context(document.base_url, extract.locale, job.seen_at, self._media_path)
        if document.file:
            rows = file_parts(document, extract, self._fields, context)
            return _bounded(islice(rows, self._file_rows))
        if (job.is_detail or not extract.rows) and says_not_found(document):
            if job.is_detail:
                raise PageError("it answers 200, but says that it was not found")
            return []  # as if it had answered 404
        if extract.rows and len(document.views) > 1 and not job.is_detail:
            parts = list(_bounded(self._in_views(job, document, context)))
        else:
            parts = self._in_view(job, document, context)
        is_empty = self._says_nothing(parts, job)
        if is_empty and is_script_shell(document) and not self._rows.is_hydrated(document):
            raise shell_error(recipe.rendered, where_to_look(document))
        return parts

    def _in_view(self, job: PageJob, document: Document, context: Context) -> list[Part]:
        extract = self._recipe.extract
        document = document if job.is_detail else self._rows.with_its_rows(document)
        with leaving_out(excluded(document, extract.exclude)):
            if job.is_detail:
                return [Part(*read_fields(self._detail, document.root, document, context))]
            if extract.auto:
                return self._products(document, context)
            return list(_bounded(self._listed(document, context)))

    def _in_views(self, job: PageJob, document: Document, context: Context) -> Iterator[Part]:
        """A row that stays on the screen while a rendered list scrolls is read once."""
        parts = (
            part for view in document.each_view() for part in self._in_view(job, view, context)
        )
        seen: set[bytes] = set()
        for part in parts:
            if (content := to_json(part)) not in seen:
                seen.add(content)
                yield part

    def _listed(self, document: Document, context: Context) -> Iterator[Part]:
        for scope in self._rows.scopes(document):
            data, errors = read_fields(self._fields, scope, document, context)
            yield Part(data, errors, self._link.of(scope, document) if self._link else ())

    def _products(self, document: Document, context: Context) -> list[Part]:
        from pipeline.extract.auto import read_products

        extract = self._recipe.extract
        blank = {column.name: None for column in extract.columns}
        data, errors = read_fields(self._fields, document.root, document, context)
        products = read_products(document, extract.auto or "product", context)
        return [Part(blank | product | data, errors) for product in products]

    def _media_path(self, url: str) -> str | None:
        return self._recipe.media.get(identity(url))

    def _says_nothing(self, parts: list[Part], job: PageJob) -> bool:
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
