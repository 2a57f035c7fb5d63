"""Checks for values that have no earlier self: those of a first run, a new field or a feed."""

import re
from collections.abc import Callable, Iterator
from statistics import quantiles

from pipeline.quality import signs
from pipeline.quality.limits import Limit
from pipeline.quality.reading import Reading, declare, quoted
from pipeline.quality.roles import is_name
from pipeline.quality.thresholds import FEW_ROWS, MOST, SELDOM
from pipeline.quality.views import FieldView
from pipeline.quality.vocabulary import ENOUGH_TEXTS

_EXPECTED_OF_AUTO = ("name", "price")
_KNOWN_NOTICE = Limit(0.15)  # a site may list a few pages that are about cookies
_MOST = Limit(MOST, exact=True)
_MOST_NEW = Limit(0.7, exact=True)  # a fault may spare a few of a feed's new rows
_FEED = 0.25  # the share of new rows from which they can be compared with the old
_LENGTH = 1.5  # the factor by which a text must leave the range of the old lengths
_SENTENCE = 8  # words; half as many if they end in a full stop
_LABELLED = re.compile(r"\w[\w ]{0,20}: ")


def never_filled(field: FieldView) -> Reading | None:
    extract, stats = field.table.spec.extract, field.table.candidate.stats
    written = any(own.name == field.name for own in extract.fields + extract.detail)
    if field.name in field.drift.sparse or not (written or field.name in _EXPECTED_OF_AUTO):
        return None
    own = stats.fields.get(field.name)
    if own is None or own.nulls < stats.judged:
        return None
    advice = declare(field.name, "sparse")
    return Reading(field.cells, stats.judged, _MOST, "is empty", advice, rows=own.nulls)


def banner(field: FieldView) -> Reading | None:
    if field.name in field.drift.constant or not field.new_counts:
        return None
    text, rows = field.new_counts.most_common(1)[0]
    if signs.is_notice(text):
        limit = _KNOWN_NOTICE
    elif rows > FEW_ROWS and (signs.addresses_reader(text) or _is_no_name(field, text)):
        limit = _MOST
    else:
        return None
    hits = [cell for cell in field.cells if cell.new == text]
    what = f"reads like a banner, {quoted(text)},"
    return Reading(hits, len(field.cells), limit, what, declare(field.name, "constant"))


def _is_no_name(field: FieldView, text: str) -> bool:
    """Variants may share their product's name, but a name is not a sentence."""
    if not is_name(field.column) or field.table.spec.extract.auto == "offers":
        return False
    words = len(text.split()) * (2 if text.endswith((".", "!", "?")) else 1)
    return words >= _SENTENCE or signs.is_blank(text)


def unlike_the_old(field: FieldView) -> Reading | None:
    """Most new rows have a trait that next to no accepted row had."""
    fresh, old = [cell for cell in field.added if cell.new], list(field.old_counts)
    if min(len(fresh), len(old)) < ENOUGH_TEXTS or len(fresh) < _FEED * len(field.cells):
        return None
    rare = [
        (trait, test) for trait, test in _traits(old) if sum(map(test, old)) <= SELDOM * len(old)
    ]
    found = [(trait, [cell for cell in fresh if test(cell.new)]) for trait, test in rare]
    trait, hits = max(found, key=lambda pair: len(pair[1]), default=("", []))
    if not (hits and field.table.candidate.complete):
        return None
    what, usual = f"is {trait} than it was, counting new rows only,", f"like {quoted(old[0])}"
    detail = f": {quoted(hits[0].new)} where values were {usual}"
    advice = declare(field.name, "volatile")
    return Reading(hits, len(fresh), _MOST_NEW, what, advice, usual, detail=detail)


def _traits(old: list[str]) -> Iterator[tuple[str, Callable[[str], bool]]]:
    short, *_, long = quantiles(map(len, old), n=round(1 / SELDOM), method="inclusive")
    yield "more often cut short", signs.trails_off
    yield "more often labelled", lambda text: bool(_LABELLED.match(text))
    yield "more often a number", lambda text: signs.number_in(text) is not None
    yield "far shorter", lambda text: len(text) < short / _LENGTH
    yield "far longer", lambda text: len(text) > long * _LENGTH
