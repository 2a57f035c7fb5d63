"""Checks for a field that has nothing to be compared with."""

from pipeline.quality import signs
from pipeline.quality.reading import Limit, Reading, declare, quoted
from pipeline.quality.roles import is_name
from pipeline.quality.views import FieldView

_EXPECTED_OF_AUTO = ("name", "price")
_MOST = Limit(0.15)
_NEARLY_ALL = Limit(0.8, exact=True)


def never_filled(field: FieldView) -> Reading | None:
    extract, stats = field.table.spec.extract, field.table.candidate.stats
    written = any(own.name == field.name for own in extract.fields + extract.detail)
    if field.name in field.drift.sparse or not (written or field.name in _EXPECTED_OF_AUTO):
        return None
    own = stats.fields.get(field.name)
    if own is None or own.nulls < stats.judged:
        return None
    advice = declare(field.name, "sparse")
    return Reading(field.cells, stats.judged, _NEARLY_ALL, "is empty", advice, rows=own.nulls)


def banner(field: FieldView) -> Reading | None:
    if field.name in field.drift.constant or not field.new_counts:
        return None
    text, rows = field.new_counts.most_common(1)[0]
    if signs.is_notice(text):
        limit = _MOST
    elif rows >= 3 and (signs.addresses_reader(text) or _is_no_name(field, text)):
        limit = _NEARLY_ALL
    else:
        return None
    hits = [cell for cell in field.cells if cell.new == text]
    what = f"reads like a banner, {quoted(text)},"
    return Reading(hits, len(field.cells), limit, what, declare(field.name, "constant"))


def _is_no_name(field: FieldView, text: str) -> bool:
    """Variants may share their product's name, but a name is not a sentence."""
    if not is_name(field.column) or field.table.spec.extract.auto == "offers":
        return False
    words = len(text.split())
    return words >= 8 or (words >= 4 and text.endswith((".", "!", "?"))) or signs.is_blank(text)
