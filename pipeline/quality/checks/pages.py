"""Checks for a page that answered with something else, such as a challenge or an error."""

import re
from collections import Counter

from pipeline.model.quality import Finding
from pipeline.model.row import Row
from pipeline.model.wording import count, printable
from pipeline.quality.checks.table import MOSTLY, gone
from pipeline.quality.reading import DAMNING, UNUSUAL, Reading
from pipeline.quality.roles import is_moving, is_offer
from pipeline.quality.views import Cell, TableView

PAGE_ROWS = 5


def lost_page(table: TableView) -> Finding | None:
    """A page amid a listing gives no rows, and its rows are nowhere else."""
    pairing, candidate = table.pairing, table.candidate
    if not candidate.complete or candidate.withheld or not pairing.new_pages:
        return None
    if table.drift.row_count is not None or table.tolerance >= MOSTLY or not pairing.identified:
        return None
    sampled = Counter(row.url for row in pairing.old)
    silent = [
        url
        for url, rows in Counter(row.url for row in pairing.removed).items()
        if rows == sampled[url] and pairing.old_pages[url] >= PAGE_ROWS
        if url not in pairing.new_pages and url not in candidate.gone
    ]
    if not silent:
        return None
    # A listing that shrinks loses its last pages, and that is for the row count to judge,
    # unless the site still links to them.
    last = max(map(_order, pairing.new_pages.keys() & pairing.old_pages.keys()), default="")
    linked = candidate.read if table.spec.fetch.next else frozenset()
    lost = {url for url in silent if _order(url) < last or url in linked}
    rows = sum(pairing.old_pages[url] for url in lost)
    # The accepted table may still hold rows whose loss was approved in the last run.
    before = table.baseline.complete_rows if table.baseline else None
    if not lost or not before or 2 * (before - table.present) < rows:
        return None
    return Finding(
        field=None,
        check="lost_page",
        message=f"{count(len(lost), 'page')} that had {count(rows, 'row')} gave none, such as "
        f"{printable(min(lost), 200)}, and those rows are on no other page. "
        "If that is right, set drift.row_count or approve the run.",
        before=count(rows, "row"),
        after="0 rows",
        limit=f"no page with {PAGE_ROWS} rows or more",
        examples=gone(row for row in pairing.removed if row.url in lost),
    )


def _order(url: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), url)


def blank_row(table: TableView) -> Finding | None:
    """Rows lost most of their values at once, which no edit of a product does."""
    known, pairing, stats = table.baseline, table.pairing, table.candidate.stats
    if not known or table.drift.null_rate is not None or table.drift.invalid_rate is not None:
        return None
    alone = {row.url: row for row in pairing.removed if pairing.old_pages[row.url] == 1}
    invalid = [(old or alone.get(new.url), new) for old, new in pairing.invalid]
    hits = [Cell("", "", old, new) for old, new in invalid if old and _is_blanked(table, old, new)]
    # The accepted table still holds the last values of rows that were invalid in the last run.
    del hits[max(stats.invalid - known.stats.invalid, 0) :]
    hits += [Cell("", "", old, new) for old, new in pairing.kept if _is_blanked(table, old, new)]
    of = len(pairing.kept) + len(invalid)
    if len(hits) > UNUSUAL.rows(of):
        return None  # `null_rate` or `invalid_rate` names the fields
    what = "lost most of a row's values, as on an error page,"
    return Reading(hits, of, DAMNING, what, "set drift.null_rate").finding(None, "blank_row", 0)


def _is_blanked(table: TableView, old: Row, new: Row) -> bool:
    if None not in new.data.values() or (old.detail and not new.detail):
        return False
    had = [
        column
        for column in table.spec.extract.columns
        if old.data.get(column.name) is not None and table.knows(column.name)
        if column.name not in table.drift.sparse and not is_offer(column)
    ]
    lost = [column for column in had if new.data.get(column.name) is None]
    # A product that sells out may lose its price and its stock, but keeps its words.
    words = any(column.type == "text" and not is_moving(column) for column in lost)
    return words and len(lost) >= max(2, len(had) / 2)
