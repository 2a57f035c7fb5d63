"""Checks on the table as a whole: how many rows it has, and whether their keys hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from pipeline.model.quality import Example, Finding, Stats
from pipeline.model.row import Row, as_text
from pipeline.model.wording import count, printable
from pipeline.quality.reading import EXAMPLES, SUSPECT, UNUSUAL, Limit, Reading, percent
from pipeline.quality.statistics import collides
from pipeline.quality.views import Cell, TableView

MOSTLY = 0.5
USUAL_TOLERANCE = 0.2
RENEWAL = 0.9
_COLLIDING = 0.2


def no_rows(table: TableView) -> Finding | None:
    before = table.baseline.complete_rows if table.baseline else None
    if table.present or before == 0 or (table.baseline and not table.candidate.complete):
        return None
    had = "" if before is None else f", where the last complete run had {before:,}"
    return Finding(
        field=None,
        check="no_rows" if before is None else "row_count",
        message=f"The run has 0 rows{had}. Look at its pages with `winnow try`; "
        "if the site really lists nothing, approve the run.",
        before=None if before is None else count(before, "row"),
        after="0 rows",
        limit="at least 1 row",
        examples=gone(table.pairing.removed),
    )


def row_count(table: TableView) -> Finding | None:
    before = table.baseline.complete_rows if table.baseline else None
    if not before or not table.present or not table.candidate.complete:
        return None
    change = table.present - before
    if abs(change) <= table.tolerance * before + 1e-9:
        return None
    by_default = table.drift.row_count is None and table.tolerance >= USUAL_TOLERANCE
    if by_default and (-1 if before > 2 else 0) <= change <= (2 if before > 5 else 1):
        return None
    added = tuple(Example(r.key, r.url, None, r.data) for r in table.pairing.added[:EXAMPLES])
    return Finding(
        field=None,
        check="row_count",
        message=f"The row count {'rose' if change > 0 else 'fell'} from {before:,} to "
        f"{table.present:,}, by {percent(abs(change) / before)}. "
        "If that is right, raise drift.row_count or approve the run.",
        before=count(before, "row"),
        after=count(table.present, "row"),
        limit=f"{percent(table.tolerance)} either way",
        examples=added if change > 0 else gone(table.pairing.removed),
    )


def gone(rows: Iterable[Row]) -> tuple[Example, ...]:
    return tuple(Example(row.key, row.url, row.data, None) for row in islice(rows, EXAMPLES))


def key_collision(table: TableView) -> Finding | None:
    stats, known = table.candidate.stats, table.baseline
    before = known.stats if known and not known.rekeyed and known.stats.judged else None
    if before is None:
        share = _COLLIDING if stats.conflicts > 4 else MOSTLY
        limit, was = Limit(share, exact=True).unless(table.drift.invalid_rate), None
    else:
        was = before.conflicts / before.judged
        limit = _rise(was, stats, table.drift.invalid_rate, SUSPECT)
    hits = [Cell("", "", old, row) for old, row in table.pairing.invalid if collides(row)]
    advice = "choose an extract.key that tells the rows apart"
    reading = Reading(hits, stats.judged, limit, "has colliding keys", advice, rows=stats.conflicts)
    return reading.finding(_key_name(table), "key_collision", was)


def invalid_rate(table: TableView) -> Finding | None:
    stats, known = table.candidate.stats, table.baseline
    failing = Counter({name: own.failures for name, own in stats.fields.items() if own.failures})
    field = failing.most_common(1)[0][0] if failing else None
    if (
        known is None
        or not known.stats.judged
        or known.rekeyed
        or (field and not table.knows(field))
    ):
        limit, was = Limit(max(MOSTLY, table.drift.invalid_rate or 0), exact=True), None
    else:
        was = known.stats.invalid / known.stats.judged
        limit = _rise(was, stats, table.drift.invalid_rate, UNUSUAL)
    hits = [Cell("", "", old, row) for old, row in table.pairing.invalid]
    errors = (e for cell in hits for e in cell.row.errors if field in (None, e.field))
    reason = next((f": {printable(error.message, 160).rstrip('.')}" for error in errors), "")
    others = [name for name, rows in failing.items() if name != field and 2 * rows > stats.invalid]
    also = f" (so does {', '.join(others)})" if others else ""
    what = f"fails validation{also}, which leaves the row invalid," if field else "is invalid"
    advice = "raise drift.invalid_rate"
    reading = Reading(hits, stats.judged, limit, what, advice, detail=reason, rows=stats.invalid)
    return reading.finding(field, "invalid_rate", was)


def _rise(was: float, stats: Stats, declared: float | None, default: Limit) -> Limit:
    """The share that there was, and so much more."""
    if not stats.judged:
        return default
    more = default.unless(declared).rows(stats.judged)
    allowed = round(was * stats.judged) + more
    if declared is None and was < 1:
        allowed = min(allowed, stats.judged - 1)
    return Limit(allowed / stats.judged, exact=True)


def key_change(table: TableView) -> Finding | None:
    """Rows that are otherwise the same came back under other keys."""
    pairing = table.pairing
    if _is_keyed_by_time(table):
        return None
    hits = [Cell("", "", old, new) for old, new in pairing.rekeyed]
    limit = SUSPECT.unless(table.drift.key_turnover)
    what = "gave a known row another key"
    advice = "choose an extract.key that lasts"
    of = len(pairing.kept) + len(hits) + min(len(pairing.added), len(pairing.removed))
    reading = Reading(hits, of, limit, what, advice).or_damning(lambda c: _is_same_row(table, c))
    usual = table.habits.usual("key_change")
    return reading.finding(_key_name(table), "key_change", usual)


def _is_same_row(table: TableView, cell: Cell) -> bool:
    """It has a page to itself, as before, and little but its key changed."""
    old, new = cell.old_row, cell.row
    if old is None or old.url != new.url or table.pairing.old_pages[old.url] != 1:
        return False
    beside_key = new.data.keys() - set(table.spec.extract.key_fields)
    changed = sum(old.data.get(name) != new.data[name] for name in beside_key)
    return 3 * changed <= len(beside_key)


def key_turnover(table: TableView) -> Finding | None:
    reading = turnover(table)
    usual = table.habits.usual("key_turnover", at_once=True)
    return reading.finding(_key_name(table), "key_turnover", usual) if reading else None


def turnover(table: TableView) -> Reading | None:
    """Rows that went while as many others came."""
    pairing = table.pairing
    if not table.baseline or not table.candidate.complete or not pairing.identified:
        return None
    if table.baseline.rekeyed or table.baseline.same_crawl:
        return None
    if table.drift.key_turnover is None and (_is_keyed_by_time(table) or _moves_on(table)):
        return None
    hits = [
        Cell("", "", old, new) for old, new in zip(pairing.removed, pairing.added, strict=False)
    ]
    of = len(pairing.kept) + len(pairing.rekeyed) + len(hits)
    usual = table.habits.usual("key_turnover", at_once=True)
    # Where `key_change` can recognise a row without its key, these rows really are others.
    allowed = min(max(2, int(RENEWAL * of) if pairing.recognisable else (of - 1) // 2), of - 1)
    limit = Limit(max(allowed / max(of, 1), min(1.5 * usual, 1)), exact=True)
    what = "has a new key in place of one that went"
    return Reading(
        hits, of, limit.unless(table.drift.key_turnover), what, "raise drift.key_turnover"
    )


def _dates(table: TableView) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each date field, with its values in order: of the rows that went, and of those that came."""
    pairing = table.pairing
    went = pairing.removed + [old for old, _ in pairing.rekeyed]
    came = pairing.added + [new for _, new in pairing.rekeyed]
    for column in table.spec.extract.columns:
        if column.type in ("date", "datetime"):
            old, new = (
                sorted(filter(None, (as_text(row.data.get(column.name)) for row in rows)))
                for rows in (went, came)
            )
            if old and new:
                yield column.name, old, new


def _is_keyed_by_time(table: TableView) -> bool:
    """As a rate is by its day: tomorrow's rows have other keys by design."""
    key = table.spec.extract.key_fields
    return any(name in key and went[-1] < came[0] for name, went, came in _dates(table))


def _moves_on(table: TableView) -> bool:
    """As a feed does: the rows that came are dated after those that went."""
    # One date in all rows is the page's own, and says nothing of them.
    return any(
        went[0] < went[-1] <= came[len(came) // 4] and went[-1] < came[-1]
        for _, went, came in _dates(table)
    )


def _key_name(table: TableView) -> str | None:
    key = table.spec.extract.key_fields
    return key[0] if len(key) == 1 else None
