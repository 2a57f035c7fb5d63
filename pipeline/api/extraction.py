"""Rows from one page, with no workspace and no request."""

import decimal
import re
from textwrap import dedent

from pipeline.api.values import Row, as_row
from pipeline.extract import extract_rows, problems
from pipeline.model.clock import Clock
from pipeline.model.crawl import Page
from pipeline.model.errors import BadValueError, PageError, SpecError
from pipeline.model.settings import Settings
from pipeline.model.wording import size
from pipeline.spec import parse_spec

MAX_PAGE_BYTES = Settings(user_agent="").page_max_bytes


def extract(
    spec: str,
    page: str | bytes,
    *,
    url: str = "",
    content_type: str | None = None,
    skip_invalid: bool = False,
) -> list[Row]:
    """The rows that a spec's text reads from a page. Links are relative to `url`.

    An invalid row raises BadValueError, unless `skip_invalid` leaves it out.
    """
    # A byte-order mark overrules whatever encoding a text still declares.
    body = page.lstrip("\ufeff").encode("utf-8-sig", "replace") if isinstance(page, str) else page
    if len(body) > MAX_PAGE_BYTES:
        raise PageError(f"the page is over the limit of {size(MAX_PAGE_BYTES)}")
    text = dedent(spec)
    if not re.search(r"""\bfetch["']?\s*:""", text):
        text += "\nfetch: {urls: none.txt}"  # required of a spec, and never looked at here
    with decimal.localcontext(decimal.Context()):  # not the caller's precision or traps
        parsed = parse_spec("spec", text, file="spec")
        if found := problems(parsed):
            raise SpecError("\n".join(map(parsed.locate, found)))
        level = len(parsed.fetch.follow) - bool(parsed.extract.detail)
        now = Clock().stamp()
        given = Page(url, level, "ok", snapshot="given", content_type=content_type, first_seen=now)
        read = extract_rows(parsed, [given], lambda snapshot: body)
    if read.unreadable:
        raise PageError(f"the page cannot be read: {read.unreadable[0].reason}")
    rows = []
    for number, row in enumerate(read.rows, 1):
        if row.valid or row.pending:  # which lacks only the fields of its detail page
            rows.append(as_row(row.data, parsed.extract.columns))
        elif not skip_invalid:
            reasons = "; ".join(f"{error.field or 'row'}: {error.message}" for error in row.errors)
            raise BadValueError(f"row {number}: {reasons}")
    return rows
