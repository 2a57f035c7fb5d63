"""From values to a row: validated, keyed and encoded."""

from collections.abc import Iterable

from pipeline.extract.duplicates import mark_of
from pipeline.extract.lines import LinePacker
from pipeline.extract.plan import PageJob, PageRows, Part
from pipeline.extract.shaping import Shaper
from pipeline.model.record import digest_of, to_json
from pipeline.model.row import Data, DetailPage, FieldError, Row, clipped, key_of
from pipeline.model.spec import Extract
from pipeline.parse.urls import without_session


class Filtered(Row, frozen=True):
    """A row that is on the site, and that `extract.where` keeps out of the table."""


class RowMaker:
    def __init__(self, extract: Extract) -> None:
        self._key = extract.key_fields
        self._one_a_page = extract.rows is None
        self._detail_names = [field.name for field in extract.detail]
        self._shaper = Shaper(extract)
        self._schema = None
        if extract.schema:
            from pipeline.extract.schema import RowSchema

            self._schema = RowSchema(extract.schema)

    def row(self, part: Part, job: PageJob, detail: DetailPage | None = None) -> Row:
        shaped = self._shaper.shape(part.data, part.errors, job)
        data, errors = shaped.data, shaped.errors
        if self._schema and (broken := self._schema.errors(data)):
            errors += tuple(error for error in broken if error.field not in shaped.unknown)
        key = self._key_of(data, part.errors, job)
        if key is None and not (
            shaped.unknown.intersection(self._key) or any(e.field in self._key for e in errors)
        ):
            errors += (FieldError(self._key[0], "is the key, but the page gave no value", None),)
        kind = Row if shaped.kept else Filtered
        place = job.address, job.snapshot
        return kind(key, data, not errors, errors, *place, detail, notes=shaped.notes)

    def joined(self, part: Part, job: PageJob, more: Part | None, detail: DetailPage | None) -> Row:
        """With the values of its detail page, which are null if there is no such page."""
        more = more or Part(dict.fromkeys(self._detail_names))
        return self.row(Part(part.data | more.data, part.errors + more.errors), job, detail)

    def pending(self, part: Part, job: PageJob, link: str, reason: str) -> Row:
        """A row whose detail page exists, but was not read. Half a key would be another's."""
        unread = dict.fromkeys(self._detail_names)
        shaped = self._shaper.shape(part.data | unread, part.errors, job, unread)
        known = shaped.unknown.isdisjoint(self._key) if self._key else self._one_a_page
        key = self._key_of(shaped.data, (), job) if known else None
        error = FieldError(None, f"its detail page {reason}", clipped(link))
        kind = Row if shaped.kept else Filtered
        return kind(key, shaped.data, False, (error,), job.address, job.snapshot, pending=True)

    def _key_of(self, data: Data, errors: tuple[FieldError, ...], job: PageJob) -> str | None:
        if self._key:
            return key_of(data, self._key)
        if self._one_a_page:
            return without_session(job.address)
        values = sorted((name, value) for name, value in data.items() if value is not None)
        return digest_of(values, [error.raw for error in errors])[:16]


def encoded(rows: Iterable[Row]) -> PageRows:
    lines, marks, filtered = LinePacker(), bytearray(), LinePacker()
    for row in rows:
        if type(row) is Filtered:
            filtered.add(to_json(row))
        else:
            lines.add(to_json(row))
            marks += mark_of(row.key)
    return PageRows(lines.lines(), bytes(marks), filtered=filtered.lines())
