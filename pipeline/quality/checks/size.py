"""Checks on how many rows the table would have, and its pages give."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice

from msgspec.structs import replace

from pipeline.model.quality import Example, Finding
from pipeline.model.row import Row
from pipeline.model.wording import count, printable
from pipeline.quality.limits import HEADROOM, Limit
from pipeline.quality.reading import EXAMPLES, percent
from pipeline.quality.thresholds import FEW_ROWS, SELDOM, SOME_ROWS
from pipeline.quality.views import TableView

WIDE_TOLERANCE = 0.5  # whoever allows so much expects pages and rows to come and go
_order = partial(re.compile(r"\d+").sub, lambda digits: digits[0].zfill(12))  # page 9 before 10
SHRINK = 1.5  # times the tolerance, over any number of runs
_ORDINARY_LOSS = Limit(0.03, spare=3)  # what any catalogue may lose on the day of a clear-out
_BEYOND = 0.05  # of the rows: so much more than usual is a loss of its own
_LOSSES_KNOWN = 2  # comparisons, before which no loss can be called unusual


def no_rows(table: TableView) -> Finding | None:
    effect, first = table.effect, table.baseline is None
    emptied = effect.before and not (effect.after and (table.present or not effect.emptied))
    if not (emptied or (first and not table.present)):
        return None
    had = f", where the table has {effect.before:,}" if effect.before else ""
    message = (
        f"The run has 0 {'valid ' * bool(table.present)}rows{had}. Look at its pages with "
        "`winnow try`; if the site really lists nothing, approve the run."
    )
    check, rows = "row_count" if effect.before else "no_rows", _gone(table.pairing.removed)
    before = count(effect.before, "row") if effect.before else None
    return Finding(None, check, message, before, "0 rows", "at least 1 row", rows, 1, "no_rows")


def row_count(table: TableView) -> Finding | None:
    """The table would shrink, the pages that were read give less, or the site lists far more."""
    effect, known, tolerance = table.effect, table.baseline, table.tolerance
    if not (known and effect.after and table.present):
        return None
    if _exceeds(table, effect.before, effect.after) and effect.after < effect.before:
        return _moved(table, "The row count", effect.before, effect.after)
    # A part of a site varies more than the whole, as rows move between its pages.
    if effect.unread and effect.expected - table.present > Limit(tolerance).rows(effect.expected):
        return _moved(table, "The row count of the pages read", effect.expected, table.present)
    before = max(effect.before, known.stats.rows)
    first_whole = known.complete_rows is None and not table.candidate.gaps
    comparable = table.candidate.complete and not (known.other_pages or first_whole)
    # A table that comes back to a size that it had lately has recovered, or was refilled.
    had = max((before, *table.history.sizes)) if before and table.stated is None else before
    if comparable and 0 < had < table.present and _exceeds(table, had, table.present):
        return _moved(table, "The row count", before, table.present)
    return None


def _exceeds(table: TableView, before: int, after: int) -> bool:
    """By default a small table may gain a row or two, and lose one."""
    if table.stated is None and -(before > FEW_ROWS) <= after - before <= 1 + (before > SOME_ROWS):
        return False
    return abs(after - before) > table.tolerance * before + 1e-9


def _moved(table: TableView, subject: str, before: int, after: int, how: str = "") -> Finding:
    rose, effect = after > before, table.effect
    if is_cut_off(table):
        what = "list nothing" if effect.emptied > effect.unlinked else "no longer lead to the next"
        how = f": pages that led to {count(effect.emptied + effect.unlinked, 'row')} {what}"
    message = (
        f"{subject} {'rose' if rose else 'fell'} from {before:,} to {after:,}, "
        f"by {percent(abs(after - before) / before)}{how}. "
        "If that is right, raise drift.row_count or approve the run."
    )
    added = tuple(Example(r.key, r.url, None, r.data) for r in table.pairing.added[:EXAMPLES])
    was, now, limit = count(before, "row"), count(after, "row"), percent(table.tolerance)
    rows, size = added if rose else _gone(table.pairing.removed), max(after, 1) / before
    return Finding(None, "row_count", message, was, now, f"{limit} either way", rows, size)


def factor(one: int, other: int) -> float:
    return max(one, other, 1) / max(min(one, other), 1)


def _gone(rows: Iterable[Row]) -> tuple[Example, ...]:
    return tuple(Example(row.key, row.url, row.data, None) for row in islice(rows, EXAMPLES))


def is_cut_off(table: TableView) -> bool:
    effect = table.effect
    return effect.emptied + effect.unlinked > max(table.tolerance * effect.before, FEW_ROWS)


def lost_link(table: TableView) -> Finding | None:
    """However much a list is known to swing, its pages do not go blank or lose their links."""
    before, lost = table.effect.before, table.effect.emptied + table.effect.unlinked
    if not (is_cut_off(table) and table.present):
        return None
    found = _moved(table, "The count of rows within reach", before, before - lost)
    return replace(found, check="lost_link", size=lost / before)


def lost_page(table: TableView) -> Finding | None:
    """A page amid a listing gives no rows, and its rows are nowhere else."""
    pairing, candidate = table.pairing, table.candidate
    waited_out = table.drift.row_count is not None or candidate.removal_waits
    if waited_out or table.tolerance >= WIDE_TOLERANCE or not pairing.identified:
        return None
    sampled = Counter(row.url for row in pairing.old)
    # A listing that shrinks loses its last pages, and that is for the row count to judge,
    # unless the site still links to them.
    last = max(map(_order, pairing.new_pages.keys() & pairing.old_pages.keys()), default="")
    lost = {
        url
        for url, rows in Counter(row.url for row in pairing.removed).items()
        if rows == sampled[url] and pairing.old_pages[url] >= SOME_ROWS
        if url not in pairing.new_pages and url not in candidate.gone
        if _order(url) < last or (table.spec.fetch.next and url in candidate.read)
    }
    if not lost or not pairing.new_pages:
        return None
    rows = sum(pairing.old_pages[url] for url in lost)
    return Finding(
        field=None,
        check="lost_page",
        message=f"{count(len(lost), 'page')} that had {count(rows, 'row')} gave none, such as "
        f"{printable(min(lost), 200)}, and those rows are on no other page. "
        "If that is right, set drift.row_count or approve the run.",
        before=count(rows, "row"),
        after="0 rows",
        limit=f"no page with {SOME_ROWS} rows or more",
        examples=_gone(row for row in pairing.removed if row.url in lost),
        size=rows / pairing.old_pages.total(),
    )


def shrunk(table: TableView, peak: int) -> Finding | None:
    after = table.effect.after
    allowed = max(SOME_ROWS - 1, SHRINK * table.tolerance * peak)
    if peak - after <= allowed or table.tolerance >= WIDE_TOLERANCE:
        return None
    found = _moved(table, "The row count", peak, after, " over several runs")
    limit = f"{percent(SHRINK * table.tolerance)} fewer"
    return replace(found, check="slow_decay", limit=limit, kind="row_count")


def is_unusual_loss(table: TableView) -> bool:
    """It is clearly beyond the recent losses, but for the largest tenth of those."""
    effect, losses = table.effect, sorted(table.history.losses, reverse=True)
    lost = effect.before - effect.after
    if len(losses) < _LOSSES_KNOWN or not effect.after:
        return lost > 0 and not effect.after
    usual = losses[int(SELDOM * len(losses))]
    share = max(min(usual * HEADROOM, usual + _BEYOND), _ORDINARY_LOSS.chance)
    return lost > max(_ORDINARY_LOSS.spare, share * effect.before)
