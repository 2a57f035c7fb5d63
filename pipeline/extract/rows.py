"""From values to a row: validated, keyed and encoded."""

from collections.abc import Iterable
from io import BytesIO

from pipeline.extract.duplicates import mark_of
from pipeline.extract.plan import Job, Part, Reading
from pipeline.model.record import digest_of, to_json
from pipeline.model.row import Data, Evidence, FieldError, Row, clipped, key_of
from pipeline.model.spec import Extract


class RowMaker:
    def __init__(self, extract: Extract) -> None:
        self._key = extract.key_fields
        self._one_a_page = extract.rows is None
        self._detail_names = [field.name for field in extract.detail]
        self._schema = None
        if extract.schema:
            from pipeline.extract.schema import RowSchema

            self._schema = RowSchema(extract.schema)

    def row(self, part: Part, job: Job, detail: Evidence | None = None) -> Row:
        data, errors = part.data, part.errors
        if self._schema and (broken := self._schema.errors(data)):
            failed = {error.field for error in errors}
            errors += tuple(error for error in broken if error.field not in failed)
        key = self._key_of(data, part.errors, job)
        if key is None and not any(error.field in self._key for error in errors):
            errors += (FieldError(self._key[0], "is the key, but the page gave no value", None),)
        return Row(key, data, not errors, errors, job.address, job.snapshot, detail)

    def joined(self, part: Part, job: Job, more: Part | None, detail: Evidence | None) -> Row:
        """With the values of its detail page, which are null if there is no such page."""
        more = more or Part(dict.fromkeys(self._detail_names))
        return self.row(Part(part.data | more.data, part.errors + more.errors), job, detail)

    def pending(self, part: Part, job: Job, link: str, reason: str) -> Row:
        """A row whose detail page exists, but was not read. Half a key would be another's."""
        data = part.data | dict.fromkeys(self._detail_names)
        known = set(self._key).isdisjoint(self._detail_names) if self._key else self._one_a_page
        key = self._key_of(data, (), job) if known else None
        error = FieldError(None, f"its detail page {reason}", clipped(link))
        return Row(key, data, False, (error,), job.address, job.snapshot, pending=True)

    def _key_of(self, data: Data, errors: tuple[FieldError, ...], job: Job) -> str | None:
        if self._key:
            return key_of(data, self._key)
        if self._one_a_page:
            return job.address
        values = sorted((name, value) for name, value in data.items() if value is not None)
        return digest_of(values, [error.raw for error in errors])[:16]


def encoded(rows: Iterable[Row]) -> Reading:
    lines, marks = BytesIO(), BytesIO()
    for row in rows:
        lines.write(to_json(row) + b"\n")
        marks.write(mark_of(row.key))
    return Reading(lines.getvalue(), marks.getvalue())
