"""Checks on whole rows: whether they are valid, and whether their keys hold."""

from collections import Counter
from collections.abc import Iterator

from pipeline.model.quality import Finding, Stats
from pipeline.model.row import Row, as_text
from pipeline.model.wording import printable
from pipeline.quality.limits import HEADROOM, RARE, STRICT, UNUSUAL, Limit
from pipeline.quality.reading import Reading
from pipeline.quality.roles import is_moving, is_offer
from pipeline.quality.statistics import collides
from pipeline.quality.thresholds import FEW_ROWS, NEARLY_ALL, SOME_ROWS
from pipeline.quality.views import Cell, TableView

# With nothing to compare, a site's own flaws must pass, so it takes this much to blame the spec.
_FIRST_INVALID = 0.5
_FIRST_COLLIDING = 0.2


def key_collision(table: TableView) -> Finding | None:
    stats, known = table.candidate.stats, table.baseline
    before = known.stats if known and not known.rekeyed and known.stats.judged else None
    if before is None:
        share = _FIRST_COLLIDING if stats.conflicts >= SOME_ROWS else _FIRST_INVALID
        limit, was = Limit(share, exact=True).unless(table.drift.invalid_rate), None
    else:
        was = before.conflicts / before.judged
        limit = _rise(was, stats, table.drift.invalid_rate, RARE)
    hits = [Cell("", "", old, row) for old, row in table.pairing.invalid if collides(row)]
    advice = "choose an extract.key that tells the rows apart"
    reading = Reading(hits, stats.judged, limit, "has colliding keys", advice, rows=stats.conflicts)
    return reading.finding(_key_name(table), "key_collision", was)


def invalid_rate(table: TableView) -> Finding | None:
    stats, known = table.candidate.stats, table.baseline
    failing = Counter({name: own.failures for name, own in stats.fields.items() if own.failures})
    field = failing.most_common(1)[0][0] if failing else None
    if not known or not known.stats.judged or known.rekeyed or (field and not table.knows(field)):
        limit, was = Limit(max(_FIRST_INVALID, table.drift.invalid_rate or 0), exact=True), None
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
    allowed = round(was * stats.judged) + default.unless(declared).rows(stats.judged)
    if declared is None and was < 1:
        allowed = min(allowed, stats.judged - 1)
    return Limit(allowed / stats.judged, exact=True)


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
    return Reading(hits, of, STRICT, what, "set drift.null_rate").finding(None, "blank_row", 0)


def _is_blanked(table: TableView, old: Row, new: Row) -> bool:
    if None not in new.data.values() or (old.detail and not new.detail):
        return False
    had = [
        column
        for column in table.spec.judged_columns
        if old.data.get(column.name) is not None and table.knows(column.name)
        if column.name not in table.drift.sparse and not is_offer(column)
    ]
    lost = [column for column in had if new.data.get(column.name) is None]
    # A product that sells out may lose its price and its stock, but keeps its words.
    words = any(column.type == "text" and not is_moving(column) for column in lost)
    return words and len(lost) >= max(2, len(had) / 2)


def key_change(table: TableView) -> Finding | None:
    """Rows that are otherwise the same came back under other keys."""
    pairing = table.pairing
    if _is_keyed_by_time(table):
        return None
    hits = [Cell("", "", old, new) for old, new in pairing.rekeyed]
    limit = RARE.unless(table.drift.key_turnover)
    what = "gave a known row another key"
    advice = "choose an extract.key that lasts"
    of = len(pairing.kept) + len(hits) + min(len(pairing.added), len(pairing.removed))
    reading = Reading(hits, of, limit, what, advice).or_strict(lambda c: _is_same_row(table, c))
    return reading.finding(_key_name(table), "key_change", 0)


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
    usual = table.history.usual("key_turnover", at_once=True)
    return reading.finding(_key_name(table), "key_turnover", usual) if reading else None


def turnover(table: TableView) -> Reading | None:
    """Rows that went while as many others came."""
    pairing, known = table.pairing, table.baseline
    if not known or known.rekeyed or known.same_crawl:
        return None
    if not (table.candidate.complete and pairing.identified):
        return None
    if table.drift.key_turnover is None and (_is_keyed_by_time(table) or _moves_on(table)):
        return None
    hits = [Cell("", "", *pair) for pair in zip(pairing.removed, pairing.added, strict=False)]
    of = len(pairing.kept) + len(pairing.rekeyed) + len(hits)
    usual = table.history.usual("key_turnover", at_once=True)
    # Where `key_change` can recognise a row without its key, these rows really are others.
    allowed = min(
        max(FEW_ROWS, int(NEARLY_ALL * of) if pairing.recognisable else (of - 1) // 2), of - 1
    )
    limit = Limit(max(allowed / max(of, 1), min(HEADROOM * usual, 1)), exact=True)
    what = "has a new key in place of one that went"
    limit = limit.unless(table.drift.key_turnover)
    return Reading(hits, of, limit, what, "raise drift.key_turnover")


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
