"""Whether one field is broken, and what mends it."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.learn.repair.evidence import (
    CHANGED,
    MIN_VALUES,
    RESPELT,
    UNLIKE,
    WRONG,
    Agreement,
    FieldScorer,
    agree,
)
from pipeline.learn.repair.known import Matches
from pipeline.learn.search.css import POSITIONAL
from pipeline.learn.search.field_candidates import (
    MAX_SAMPLE,
    MAX_SEEDS,
    CellValue,
    FieldCandidate,
    best_fields,
    past_pictures,
    read,
    rivals,
    values_of,
    with_placeholders,
)
from pipeline.learn.search.names import words
from pipeline.learn.search.scopes import RowScope, varied
from pipeline.learn.teach.examples import Example
from pipeline.learn.teach.fields import learn_field
from pipeline.learn.teach.tables import home_of
from pipeline.model.record import to_json
from pipeline.model.row import as_text
from pipeline.model.spec import Field
from pipeline.model.wording import count, printable

MIN_GAIN = 0.9  # about one more right row, for an edit to be worth making
MAX_LOST = 0.3  # of the known values: more have not simply sold out
MAX_UNLIKE = 0.02  # of the rows
MIN_UNCHANGED = 0.5  # of the known values, in a field that the gate suspects
MIN_CONSTANT_SHARE = 0.8  # for a value that hardly varies

_STRAYS = "in some rows it reads a neighbour's value or a former price"
_SAY_NOTHING = words(
    "css plain json xpath label attr data class item column span div nth type text last "
    "product main content"
)


class Diagnosis(NamedTuple):
    """A new field and its evidence, or why there is none. With neither, the field is sound."""

    new: Field | None = None
    why: Agreement | str = ""
    doubt: str | None = None


def taught(old: Field, examples: Sequence[Example], rows: Sequence[RowScope]) -> Diagnosis:
    given = [(home_of(row, rows), row[old.name]) for row in examples if old.name in row]
    homes = {home: text for home, text in given if home}
    if len(homes) < len(given) or not (learned := learn_field(old, homes, rows)):
        return Diagnosis(why="no selector gives the example in one of the rows")
    new = replace(learned.field, type=old.type, current=old.current)
    same = values_of(read(new, rows)) == values_of(read(old, rows))
    return Diagnosis() if same else Diagnosis(new, "from the example")


def diagnose(field: Field, known: Matches, *, suspect: bool) -> Diagnosis:
    """`suspect` says that other values than the known ones are not simply the day's news."""
    scorer, rows = FieldScorer(field, known), list(known)
    old = read(field, rows)
    if not any(known.values()) and not any(cell.filled for cell in old):
        return Diagnosis(why="it finds nothing, and no known row is left to look for")
    before, credits = scorer.evidence(old), scorer(old)
    faults = [
        row
        for row, credit in zip(rows, credits, strict=True)
        if credit in (WRONG, UNLIKE, RESPELT)
        or (credit <= 0 and scorer.wanted[row] not in (None, []))
    ]
    ranked = []
    if faults or (suspect and CHANGED in credits):
        located = (row for row in varied(faults, MAX_SAMPLE) + rows if scorer.locate(row))
        ranked = best_fields(
            list(dict.fromkeys(islice(located, MAX_SEEDS))), rows, scorer.locate, scorer
        )
    for new in (one.field for one in ranked[:1]):
        cells = read(new, rows)
        after = scorer.evidence(cells)
        if sum(scorer(cells)) < sum(credits) + MIN_GAIN:
            break
        weakness = None if _is_corroborated(field, new, cells, after) else after.weakness
        doubt = _undecided(ranked, scorer)
        if ranked[0].cost >= POSITIONAL:  # which fits the known rows more easily by chance
            weakness = weakness or doubt
        if not (weakness := _objection(scorer, cells) or weakness):
            return Diagnosis(with_placeholders(past_pictures(new, rows), rows), after, doubt)
        if after.share > before.share and not before.is_enough:
            return Diagnosis(why=f"the evidence is weak. At best {after}, and {weakness}")
    if why := faults and (_loss(before, WRONG in credits, suspect) or _missed(scorer, old)):
        return Diagnosis(why=why)
    new = past_pictures(field, rows)
    return Diagnosis() if new == field else Diagnosis(new, "it now reads on past a picture")


def _objection(scorer: FieldScorer, cells: Sequence[CellValue]) -> str | None:
    """However many values a field reproduces, it must not make others up, or lose any."""
    credits = scorer(cells)
    if WRONG in credits:
        return _STRAYS
    if credits.count(UNLIKE) > MAX_UNLIKE * len(credits):
        return "in some rows it reads another kind of value, or one that the page contradicts"
    return _missed(scorer, cells) if scorer.evidence(cells).is_enough else None


def _undecided(ranked: Sequence[FieldCandidate], scorer: FieldScorer) -> str | None:
    """In a new or changed row, no known value says which of two places is meant."""
    for rival in rivals(ranked, scorer):
        for ours, theirs in zip(ranked[0].cells, rival.cells, strict=True):
            if ours.filled and theirs.filled and not agree(ours.value, theirs.value):
                one, other = (printable(as_text(cell.value), 60) for cell in (ours, theirs))
                return f'one row gives "{one}", where another place that fits has "{other}"'
    return None


def _missed(scorer: FieldScorer, cells: Sequence[CellValue]) -> str | None:
    """No row may lose a value that it still shows, or a part of one."""
    short = filter(scorer.is_cut_short, cells)
    if not (rows := [cell.row for cell in short if cell.several or scorer.still_has(cell.row)]):
        return None
    value, url = printable(as_text(scorer.wanted[rows[0]]), 60), rows[0].document.url
    said = f"it is empty or cut short in {count(len(rows), 'row')}"
    return f'{said}, although {url} still shows "{value}"'


def _loss(before: Agreement, strays: bool, suspect: bool) -> str | None:
    """What to say of a field that nothing mends. None if it needs no mending."""
    if before.empty > MAX_LOST * before.known and (suspect or not before.is_enough):
        return f"the value has left the page, or has changed as well as moved ({before})"
    if strays and suspect:
        return f"{_STRAYS}, and no selector avoids that"
    if suspect and before.known and before.share < MIN_UNCHANGED and not before.is_enough:
        return f"the known values are gone ({before}). If they have really changed, approve the run"
    return None


def _is_corroborated(old: Field, new: Field, cells: list[CellValue], evidence: Agreement) -> bool:
    """A value that hardly varies proves nothing by itself. The name of its new place may."""
    if evidence.reproduced < max(MIN_VALUES, MIN_CONSTANT_SHARE * evidence.known):
        return False
    if not evidence.constant and not evidence.bits:
        return False  # it gives the commonest value, and misses every row that differs
    before = {*words(old.name), *words(to_json(old.source).decode())}.difference(_SAY_NOTHING)
    named = any(len(word) > 2 for word in before & set(words(to_json(new.source).decode())))
    # Each row of a list says this very text, and it is no bare number.
    worded = all(any(map(str.isalpha, cell.text)) for cell in cells if cell.filled)
    listed = worded and not new.pattern and not cells[0].row.is_page
    return named or listed or old.type == "currency"
