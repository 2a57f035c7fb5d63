"""Whether one field is broken, and what mends it."""

from collections.abc import Sequence

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_SHARE, MIN_VALUES, Agreement
from pipeline.learn.repair.scoring import CHANGED, UNLIKE, WRONG, FieldScorer
from pipeline.learn.search.field_candidates import (
    FieldCandidate,
    choose,
    options_from,
    read,
    tried,
    with_placeholders,
)
from pipeline.learn.search.names import words
from pipeline.learn.search.scopes import RowScope, spread
from pipeline.model.record import Record, to_json
from pipeline.model.row import Row
from pipeline.model.spec import Field

MAX_SEEDS = 6
MAX_ROUNDS = 3
MAX_LOST = 0.3
MAX_UNLIKE = 0.02

_STRAYS = "in some rows it reads a neighbour's value or a former price"
_SYNTAX = words(
    "css plain json xpath label attr data class item column span div nth type text last"
)


class Diagnosis(Record, frozen=True):
    """With neither a new field nor a refusal, the field is sound."""

    new: Field | None = None
    evidence: Agreement | None = None
    refusal: str | None = None


def diagnose(
    field: Field, scopes: Sequence[RowScope], rows: Sequence[Row | None], *, suspect: bool
) -> Diagnosis:
    """`suspect` says that other values than the known ones are not simply the day's news."""
    scorer = FieldScorer(field, scopes, rows)
    old = read(field, scopes)
    before, credits = scorer.evidence(old), scorer.credits(old)
    faults = [
        i
        for i, credit in enumerate(credits)
        if credit < -0.5 or (credit <= 0 and scorer.wanted[i] not in (None, []))
    ]
    changed = credits.count(CHANGED)
    if not faults and not (suspect and changed):
        return Diagnosis()
    best = _best(scorer, faults)
    if best and scorer(best.cells) >= sum(credits) + 0.9:
        after = scorer.evidence(best.cells)
        weakness = _objection(scorer.credits(best.cells))
        if not weakness and not _is_corroborated(field, best, after, scopes):
            weakness = after.weakness
        if not weakness:
            return Diagnosis(with_placeholders(best.field, best.cells), after)
        if after.share > before.share < MIN_SHARE:
            return Diagnosis(refusal=f"the evidence is weak. At best {after}, and {weakness}")
    return Diagnosis(refusal=_loss(before, WRONG in credits, suspect))


def _objection(credits: list[float]) -> str | None:
    """However many values a field reproduces, it must not make others up."""
    if WRONG in credits:
        return _STRAYS
    if credits.count(UNLIKE) > MAX_UNLIKE * len(credits):
        return "in some rows it reads another kind of value, or one that the page contradicts"
    return None


def _loss(before: Agreement, strays: bool, suspect: bool) -> str | None:
    """What to say of a field that nothing mends. None if it needs no mending."""
    if before.empty > MAX_LOST * before.known and (suspect or before.share < MIN_SHARE):
        return f"the value has left the page, or has changed as well as moved ({before})"
    if strays and suspect:
        return f"{_STRAYS}, and no selector avoids that"
    if suspect and before.known and before.share < 0.5:
        return f"the known values are gone ({before}). If they have really changed, approve the run"
    return None


def _best(scorer: FieldScorer, faults: list[int]) -> FieldCandidate | None:
    """Selectors come from a few rows, and then from rows that the best so far gets wrong."""
    scopes = scorer.scopes
    pool: list[FieldCandidate] = []
    used: set[int] = set()
    best = None
    waiting = spread(faults, 4 * MAX_SEEDS) + spread(range(len(scopes)), 2 * MAX_SEEDS)
    for _ in range(MAX_ROUNDS):
        fresh = (index for index in dict.fromkeys(waiting) if index not in used)
        seeds = [i for i in fresh if scorer.located(i) or scorer.sale_price(i)]
        if not (seeds := spread(seeds, 2 if scopes[0].is_page else MAX_SEEDS)):
            break
        used.update(seeds)
        for index in seeds:
            pool += options_from(scorer.located(index) or scorer.sale_price(index), scopes[index])
        if pool := tried((_priced(option, scorer.field) for option in pool), scopes):
            best = choose(pool, scorer)
            credits = scorer.credits(best.cells)
            waiting = spread([i for i, credit in enumerate(credits) if credit <= 0], 4 * MAX_SEEDS)
    return best


def _priced(option: FieldCandidate, old: Field) -> FieldCandidate:
    """The less of a field is touched, the better."""
    if option.cells or replace(option.field, source=old.source) == old:
        return option
    return FieldCandidate(option.field, option.cost + 0.5)


def _is_corroborated(
    old: Field, new: FieldCandidate, evidence: Agreement, scopes: Sequence[RowScope]
) -> bool:
    """A value that hardly varies proves nothing by itself. The name of its new place may."""
    if evidence.reproduced < max(MIN_VALUES, 0.8 * evidence.known):
        return False
    if not evidence.constant and not evidence.bits:
        return False  # it gives the commonest value, and misses every row that differs
    before = {*words(old.name), *words(to_json(old.source).decode())} - set(_SYNTAX)
    after = set(words(to_json(new.field.source).decode()))
    if any(len(word) > 2 for word in before & after - {"product", "main", "content"}):
        return True
    if old.type == "currency":
        return True
    # Each row of a list says this very text, and it is no bare number.
    worded = all(any(map(str.isalpha, o.text)) for o in new.cells if o.filled)
    return worded and not new.field.pattern and not scopes[0].is_page
