"""Stored pages and a spec in, rows out. Pure: no network, database, clock or file.

Importing this package is cheap; the parsers load with the first call.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from pipeline.model.crawl import Page, Unreadable
from pipeline.model.record import Record
from pipeline.model.row import Row
from pipeline.model.spec import Problem, Spec

if TYPE_CHECKING:
    from pipeline.parse.document import Document

# Raise it whenever the same page and spec may give other rows, so that stored pages are read again.
EXTRACTOR_VERSION = 2


class Extraction(Record, frozen=True):
    rows: list[Row]
    unreadable: list[Unreadable]


def problems(spec: Spec) -> list[Problem]:
    """The selectors, patterns and schema of a spec that do not compile."""
    from pipeline.extract.checks import find_problems

    return find_problems(spec)


def stated_total(spec: Spec, page: Page, body: bytes) -> int | None:
    """The number of rows that the page claims, by `extract.total`. Raises PageError."""
    from pipeline.parse.document import read_document
    from pipeline.parse.selectors.fields import FieldReader
    from pipeline.parse.values import Context

    if spec.extract.total is None:
        return None
    document = read_document(body, page.content_type, page.address, encoding=spec.extract.encoding)
    context = Context(document.base_url, spec.extract.locale, page.first_seen)
    value = FieldReader(spec.extract.total, in_row=False).read(document.root, document, context)
    return value if isinstance(value, int) else None


def extract_rows(
    spec: Spec,
    pages: Sequence[Page],
    load: Callable[[str], bytes],
    *,
    parsed: "Mapping[str, Document] | None" = None,
    file_rows: int | None = None,
) -> Extraction:
    """The rows of a crawl's pages, in memory. `load` gives the body with a hash.

    `parsed` has the pages that need no parsing, by address. `file_rows` cuts each file short.
    """
    from io import BytesIO

    from pipeline.extract.assembly import assemble
    from pipeline.extract.plan import plan_for
    from pipeline.extract.reader import PageReader
    from pipeline.model.record import from_json

    plan = plan_for(spec, pages)
    reader, known = PageReader(plan.recipe, file_rows), parsed or {}
    readings = {j: reader.read(j, load(j.snapshot), known.get(j.address)) for j in plan.jobs}
    out = BytesIO()
    unreadable = assemble(plan, readings.__getitem__, out)
    out.seek(0)
    return Extraction([from_json(line, Row) for line in out], unreadable)
