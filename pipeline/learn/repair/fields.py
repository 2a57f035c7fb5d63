"""Whether one field is broken, and what mends it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_VALUES, Agreement
from pipeline.learn.repair.scoring import CHANGED, RESPELT, UNLIKE, WRONG, FieldScorer
from pipeline.learn.search.field_candidates import (
    FEW_CANDIDATES,
    CellValue,
    FieldCandidate,
    candidates_from,
    choose,
    read,
    tried,
    with_placeholders,
)
from pipeline.learn.search.names import words
from pipeline.learn.search.scopes import RowScope, spread, varied
from pipeline.learn.teach.examples import Example
from pipeline.learn.teach.fields import learn_field
from pipeline.learn.teach.tables import home_of
from pipeline.model.record import to_json
from pipeline.model.row import Row, as_text
from pipeline.model.spec import Field
from pipeline.model.wording import count, printable

MAX_SEEDS = 3  # rows that selectors are derived from, in each round
MAX_ROUNDS = 3
MAX_SAMPLE = 60  # rows that each candidate is tried on. The best is then tried on all
MIN_GAIN = 0.9  # about one more right row, for an edit to be worth making
MAX_LOST = 0.3  # of the known values: more have not simply sold out
MAX_UNLIKE = 0.02  # of the rows
MIN_UNCHANGED = 0.5  # of the known values, in a field that the gate suspects
MIN_CONSTANT_SHARE = 0.8  # for a value that hardly varies
NEW_MODIFIER = 0.5  # the cost of touching more of a field than its source

_STRAYS = "in some rows it reads a neighbour's value or a former price"
_SAY_NOTHING = words(
    "css plain json xpath label attr data class item column span div nth type text last "
    "product main content"
)


class Diagnosis(NamedTuple):
    """A new field and its evidence, or why there is none. With neither, the field is sound."""

    new: Field | None = None
    why: Agreement | str = ""


def taught(old: Field, examples: Sequence[Example], rows: Sequence[RowScope]) -> Diagnosis:
    given = [(home_of(row, rows), row[old.name]) for row in examples if old.name in row]
    homes = {home: text for home, text in given if home}
    if len(homes) < len(given) or not (learned := learn_field(old, homes, rows)):
        return Diagnosis(why="no selector gives the example in one of the rows")
    new = replace(learned.field, type=old.type, current=old.current)
    same = [c.value for c in read(new, rows)] == [c.value for c in read(old, rows)]
    return Diagnosis() if same else Diagnosis(new, "from the example")


def diagnose(field: Field, known: dict[RowScope, Row | None], *, suspect: bool) -> Diagnosis:
    """`suspect` says that other values than the known ones are not simply the day's news."""
    if not any(known.values()) and not any(cell.filled for cell in read(field, list(known))):
        return Diagnosis(why="it finds nothing, and no known row is left to look for")
    scorer = FieldScorer(field, known)
    old = read(field, scorer.rows)
    before, credits = scorer.evidence(old), scorer.credits(old)
    faults = _faults(scorer, old)
    if not faults and not (suspect and CHANGED in credits):
        return Diagnosis()
    best = _best(scorer, faults)
    if best and scorer(best.cells) >= sum(credits) + MIN_GAIN:
        after = scorer.evidence(best.cells)
        weakness = _objection(scorer, best.cells)
        if not weakness and not _is_corroborated(field, best, after):
            weakness = after.weakness
        if not weakness:
            return Diagnosis(with_placeholders(best.field, best.cells), after)
        if after.share > before.share and not before.is_enough:
            return Diagnosis(why=f"the evidence is weak. At best {after}, and {weakness}")
    return Diagnosis(why=_loss(before, WRONG in credits, suspect) or _missed(scorer, old) or "")


def _faults(scorer: FieldScorer, cells: Sequence[CellValue]) -> list[RowScope]:
    return [
        cell.row
        for cell, credit in zip(cells, scorer.credits(cells), strict=True)
        if credit in (WRONG, UNLIKE, RESPELT)
        or (credit <= 0 and scorer.wanted[cell.row] not in (None, []))
    ]


def _objection(scorer: FieldScorer, cells: Sequence[CellValue]) -> str | None:
    """However many values a field reproduces, it must not make others up, or lose any."""
    credits = scorer.credits(cells)
    if WRONG in credits:
        return _STRAYS
    if credits.count(UNLIKE) > MAX_UNLIKE * len(credits):
        return "in some rows it reads another kind of value, or one that the page contradicts"
    return _missed(scorer, cells) if scorer.evidence(cells).is_enough else None


def _missed(scorer: FieldScorer, cells: Sequence[CellValue]) -> str | None:
    if not (missed := scorer.missed(cells)):
        return None
    value, url = printable(as_text(scorer.wanted[missed[0].row]), 60), missed[0].row.document.url
    return f'it is empty in {count(len(missed), "row")}, although {url} still shows "{value}"'


def _loss(before: Agreement, strays: bool, suspect: bool) -> str | None:
    """What to say of a field that nothing mends. None if it needs no mending."""
    if before.empty > MAX_LOST * before.known and (suspect or not before.is_enough):
        return f"the value has left the page, or has changed as well as moved ({before})"
    if strays and suspect:
        return f"{_STRAYS}, and no selector avoids that"
    if suspect and before.known and before.share < MIN_UNCHANGED and not before.is_enough:
        return f"the known values are gone ({before}). If they have really changed, approve the run"
    return None


def _best(scorer: FieldScorer, faults: list[RowScope]) -> FieldCandidate | None:
    """Selectors come from a few rows, and then from rows that the best so far gets wrong."""
    pool: list[FieldCandidate] = []
    used: set[RowScope] = set()
    rows = list(dict.fromkeys([*varied(faults, MAX_SAMPLE // 2), *spread(scorer.rows, MAX_SAMPLE)]))
    best, waiting = None, [row for row in rows if row in faults] or rows
    for turn in range(MAX_ROUNDS):
        fresh = [row for row in waiting if row not in used]
        seeds = [r for r in fresh if scorer.located(r) or scorer.sale_price(r)]
        if not (
            seeds := varied(seeds or [r for r in rows if not used and scorer.located(r)], MAX_SEEDS)
        ):
            break
        used.update(seeds)
        for row in seeds:
            found = scorer.located(row) or scorer.sale_price(row)
            pool += candidates_from(found, row, FEW_CANDIDATES * (1 + turn))
        if pool := tried((_priced(one, scorer.field) for one in pool), rows):
            best = choose(pool, scorer)
            doubtful = zip(best.cells, scorer.credits(best.cells), strict=True)
            waiting = [
                c.row for c, credit in doubtful if credit <= 0 or (credit != CHANGED and not turn)
            ]
    return best and FieldCandidate(best.field, best.cost, read(best.field, scorer.rows))


def _priced(one: FieldCandidate, old: Field) -> FieldCandidate:
    if one.cells or replace(one.field, source=old.source) == old:
        return one
    return FieldCandidate(one.field, one.cost + NEW_MODIFIER)


def _is_corroborated(old: Field, new: FieldCandidate, evidence: Agreement) -> bool:
    """A value that hardly varies proves nothing by itself. The name of its new place may."""
    if evidence.reproduced < max(MIN_VALUES, MIN_CONSTANT_SHARE * evidence.known):
        return False
    if not evidence.constant and not evidence.bits:
        return False  # it gives the commonest value, and misses every row that differs
    before = {*words(old.name), *words(to_json(old.source).decode())}.difference(_SAY_NOTHING)
    named = any(len(word) > 2 for word in before & set(words(to_json(new.field.source).decode())))
    # Each row of a list says this very text, and it is no bare number.
    worded = all(any(map(str.isalpha, cell.text)) for cell in new.cells if cell.filled)
    listed = worded and not new.field.pattern and not new.cells[0].row.is_page
    return named or listed or old.type == "currency"
